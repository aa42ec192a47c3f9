"""Extreme input gets an answer within 2 GiB. Work that grew with the square of these sizes would time out."""

import gzip
import os
import resource
import string
import unittest

from programs import CLEAN, ProgramTest, block, npy

MANY = 100_000
IS_SANITIZED = bool(os.environ.get("PTXKIT_SANITIZED"))
RUN = ("run", "k.ptx", "--device", "cpu", "--entry", "k", "--grid", "1", "--block")
LAUNCH = "launch { block 1 }"


def each(pattern, count=MANY, between="\n"):
    """The pattern with each number in place of #, and the next one in place of ^."""
    return between.join(pattern.replace("#", str(at)).replace("^", str(at + 1)) for at in range(count))


def kernel(body="", before="", parameters=""):
    return f""".version 8.0
.target sm_90
.address_size 64
{before}
.visible .entry k({parameters})
{{
    .reg .u32 %x, %r<{MANY}>;
    .reg .u64 %a;
    .reg .pred %p;
    mov.u32 %x, %tid.x;
    setp.eq.u32 %p, %x, 77;
    {body}
}}
"""


def chain(link="", last="", before="", count=MANY):
    return kernel(
        f"call f{count};", f"{before}\n.func f0() {{ {last} }}\n" + each(f".func f^() {{ {link} call f#; }}", count)
    )


def doubling_name():
    """Each parameter is a template of two of the one before, so that it demangles to hundreds of gigabytes."""
    return "_Z1f1AIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in string.digits + string.ascii_uppercase)


def bomb(start, filler, mib):
    """A gzip file may be several in a row, which saves compressing it all."""
    return gzip.compress(start) + gzip.compress(filler * (1 << 20)) * mib


class LimitTest(ProgramTest):
    def ptxkit(self, *arguments, status):
        result = self.run_program("ptxkit", *arguments, status=status)
        return result.stdout + result.stderr

    def lint(self, text, status):
        return self.ptxlint("-W", "all", "--format", "short", self.write("k.ptx", text), status=status).stdout

    def assert_exceeds(self, report, limit):
        self.assertRegex(report, f"limit-exceeded.*{limit}")


class Modules(LimitTest):
    def test_past_a_limit_of_the_language_each_command_says_so(self):
        jumps = f"T: .branchtargets {each('L#', 2000, ',')};" + each("L#: brx.idx %x, T;", 2000)
        for text, limit in [
            (kernel("{" * MANY + "}" * MANY), "blocks are nested more than 256"),
            (kernel(f"mov.u32 %x, {'(' * MANY}1{')' * MANY};"), "brackets are nested more than 256"),
            (kernel(f"mov.u32 %x, {'1+' * MANY}1;"), "more than 1024 operators"),
            (kernel("mov ,;\n" * MANY), "more than 100 errors"),
            (kernel("wrong;\n" * MANY), "more than 100 errors"),
            (kernel(each("L#: bra nowhere_#_;")), "more than 100 errors"),
            (kernel(".reg .b32 %q<2000000000>;"), "at most 16777216 names"),
            (kernel(before=f".global .u8 g{'[1]' * MANY};"), "more than 256 dimensions"),
            (kernel(before=".global .u64 g[4294967296][4294967296];"), "smaller than 1 TiB"),
            (kernel(before=".global .u64 g[][0x2000000000000000] = {{1, 2}};"), "smaller than 1 TiB"),
            (kernel(jumps), "more than 1048576 targets"),
        ]:
            with self.subTest(limit):
                self.assert_exceeds(self.lint(block(LAUNCH, "input {}") + text, 1), limit)
                for command in [
                    ("dump", "k.ptx", "--format", "cfg"),
                    ("split", "k.ptx", "--out", "parts"),
                    ("test", "k.ptx", "--device", "cpu"),
                    (*RUN, "1"),
                ]:
                    self.assert_exceeds(self.ptxkit(*command, status=1), limit)

    def test_a_file_past_the_largest_size(self):
        self.write("k.ptx", CLEAN)
        os.truncate(self.folder / "k.ptx", 3 << 30)
        self.assert_exceeds(self.ptxlint("k.ptx", status=1).stdout, "larger than 1024 MiB")

    @unittest.skipIf(IS_SANITIZED, "memory is not limited")
    def test_input_without_an_end(self):
        self.assert_exceeds(self.ptxlint("/dev/zero", status=1).stdout, "not enough memory")

    def test_many_basic_blocks(self):
        self.assertIn("'k' (estimate)", self.lint(kernel(each("@%p bra L#; add.u32 %x, %x, 1; L#:")), 0))
        self.ptxkit(*RUN, "128", status=0)

    def test_a_long_chain_of_calls(self):
        report = self.lint(chain(last="st.shared.u32 [s], 1;", before=".shared .u32 s;"), 0)
        self.assertEqual(report.count("4 bytes shared"), MANY + 2)
        self.assertIn("the stack overflows", self.ptxkit(*RUN, "1", status=1))

    def test_a_finding_at_each_link_of_a_chain(self):
        report = self.lint(chain("call f^;"), 0)
        start = "k -> f100000 -> f99999 -> f99998 -> f99997 -> f99996"
        self.assertIn(f"call chain: {start} -> ... -> f5 -> f4 -> f3 -> f2 -> f1 -> f1\n", report)

    def test_variables_at_each_link_of_a_chain(self):
        text = chain("st.shared.u32 [s], 1;", before=".shared .u32 s;", count=20_000)
        self.assert_exceeds(self.lint(text, 1), "follows more than 100000000 references")

    def test_many_ranges_of_which_one_name_is_used(self):
        text = kernel(each(".reg .u32 %q#_<262144>; add.u32 %q#_262143, %x, 1; mov.u32 %x, %q#_262143;", 10_000))
        self.assertIn("'k' (estimate)", self.lint(text, 0))

    def test_constant_expressions_wrap_around(self):
        least = "(-9223372036854775807 - 1)"
        store = f"ld.param.u64 %a, [to]; st.u64 [%a], {least} / -1 + {least} + 0x7FFFFFFFFFFFFFFF * 0x7FFFFFFFFFFFFFFF;"
        self.lint(kernel(store, parameters=".param .u64 to"), 0)
        self.assertIn("[1]u64 = [1]", self.ptxkit(*RUN, "1", "--", "out [1]u64", status=0))

    def test_a_name_that_demangles_without_end_stays_as_it_is(self):
        self.assertIn("'_Z1f1AIiiES_IS0_S0_E", self.lint(kernel(before=f".func {doubling_name()}() {{ ret; }}"), 0))

    def test_many_findings_with_a_long_name(self):
        text = kernel(each("mov.u32 %r#, 1;", 10_000)).replace(".entry k", ".entry " + "k" * 1_000_000)
        self.assert_exceeds(self.lint(text, 1), "more than 128 MiB of text")

    def test_a_split_that_would_fill_the_disk(self):
        shared = f'.func f() {{ .pragma "{"x" * 1_000_000}"; }}\n'
        for before, limit in [
            (each(".entry k#() { ret; }", 10_000), "at most 10000 parts"),
            (shared + each(".entry k#() { call f; }", 5000), "more than 4 GiB"),
        ]:
            self.write("k.ptx", kernel(before=before))
            self.assert_exceeds(self.ptxkit("split", "k.ptx", "--out", "parts", status=1), limit)
        self.assertFalse((self.folder / "parts").exists())


class Emulator(LimitTest):
    def test_the_memory_of_a_module_and_of_its_threads(self):
        for text, limit in [
            (kernel("st.global.u8 [g], 1;", before=".global .u8 g[100000000000];"), "no room for 100000000000 bytes"),
            (kernel(".local .u8 big[500000]; st.local.u8 [big], 1;"), "local memory of its block past 512 MiB"),
            (kernel(f".reg .u64 %w<{MANY}>;" + each("not.b64 %w#, %w#;")), "local memory of its block past 512 MiB"),
            (kernel(each(".shared .u8 s#; st.shared.u8 [s#], 1;", 2000)), "need more than 2 MiB"),
        ]:
            with self.subTest(limit):
                self.write("k.ptx", text)
                self.assert_exceeds(self.ptxkit(*RUN, "1024", status=1), limit)

    def test_the_memory_of_blocks_that_wait_for_each_other(self):
        wait = "st.local.u8 [big], 1; again: ld.volatile.global.u32 %x, [flag]; setp.eq.u32 %p, %x, 0; @%p bra again;"
        self.write(
            "k.ptx", kernel(wait, ".global .u32 flag;").replace(".reg .pred", ".local .u8 big[99999]; .reg .pred")
        )
        report = self.ptxkit("run", "k.ptx", "--device", "cpu", "-j", "1", "--grid", "999", "--block", "32", status=1)
        self.assert_exceeds(report, "more than 1 GiB together")


class Data(LimitTest):
    def setUp(self):
        super().setUp()
        self.text = kernel(parameters=".param .u64 data")
        self.write("k.ptx", self.text)

    def run_with(self, *values, status=1):
        return self.ptxkit(*RUN, "1", "--", *values, status=status)

    def run_tests(self, comments):
        return self.ptxkit("test", "--device", "cpu", self.write("k.ptx", comments + self.text), status=1)

    def test_values(self):
        self.assert_exceeds(self.run_with("[4294967296][4294967296]f32"), "at most 16 GiB")
        self.assert_exceeds(self.run_with("[3000000000]u8", "out [3000000000]u8"), "at most 4 GiB on the emulator")
        self.assert_exceeds(self.run_with("[" * MANY), "at most 32 dimensions")
        self.assert_exceeds(self.run_with("[1]" * 33 + "u8"), "at most 32 dimensions")

    @unittest.skipIf(IS_SANITIZED, "memory is not limited")
    def test_a_host_without_enough_memory(self):
        self.assert_exceeds(self.run_with("out [3000000000]u8"), "not enough memory")
        self.assert_exceeds(self.run_tests(block(LAUNCH, "input { out [3000000000]u8 }")), "not enough memory")

    def test_an_npy_file_is_read_only_as_far_as_its_header_and_size_allow(self):
        self.write("x.npy", bomb(npy("|u1", (3 << 30,), b""), b"\0", 3 << 10))
        self.assert_exceeds(self.run_with("@x.npy"), "unpacks to more than 1 GiB")
        self.write("x.npy", bomb(npy("|u1", (4,), b""), b"\0", 3 << 10))
        self.assertIn("more than 4 bytes of data", self.run_with("@x.npy", status=2))
        self.write("x.npy", npy("|u1", (15 << 30,), b"12"))
        self.assertIn("it has 2 bytes of data", self.run_with("@x.npy", status=2))

    def test_data_files(self):
        self.write("spaces.gz", bomb(b"", b" ", 3 << 10))
        self.assert_exceeds(self.run_tests(block(LAUNCH, "input @ spaces.gz")), "more than 256 MiB of text")
        self.write("scalars", "1u8 " * MANY)
        self.assert_exceeds(self.run_tests(block(LAUNCH, "input @ scalars")), "at most 32768 values")

    def test_blocks(self):
        for comments, limit in [
            (block(LAUNCH, *["input {}"] * MANY), "at most 10000 tests"),
            (block(LAUNCH, "entry:" + " k" * MANY, "input {}"), "at most 10000 tests"),
            ((block("wrong") + "\n") * MANY, "more than 100 mistakes"),
            (block(r"warning: \pL{1000}"), "regular expression is too large"),
        ]:
            self.assert_exceeds(self.run_tests(comments), limit)
        report = self.run_tests(block(LAUNCH, "input { inout [1u8] } output { [4000000000]f32 }"))
        self.assertIn("output 0 is [1]u8, but [4000000000]f32 is expected", report)


if __name__ == "__main__":
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    unittest.main()
