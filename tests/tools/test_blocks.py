"""The format of test blocks: each feature passes, and fails when it is falsified."""

import gzip
import shutil
import struct
import unittest

from programs import CLEAN, HEADER, INVALID, SCALE, WARNS, ProgramTest, block, npy

LAUNCH = "launch { grid 1 block 32 }"
INPUT = "input { [1f32, 2f32] out [2]f32 3f32 2u32 }"
KEEP = HEADER + ".visible .entry keep(.param .u64 x) { ret; }\n"


class BlockTest(ProgramTest):
    def run_file(self, text, status):
        self.write("sub dir/k.ptx", text)
        return self.run_program("ptxkit", "test", "--device", "cpu", "sub dir/k.ptx", status=status).stdout

    def check(self, text, right, wrong, complaint, passed=1):
        self.assertEqual(self.run_file(text, 0), f"{passed} passed, 0 failed, 0 skipped\n")
        self.assertIn(right, text)
        self.assertIn(complaint, self.run_file(text.replace(right, wrong, 1), 1))


class Cases(BlockTest):
    def test_a_mismatch_shows_the_array_the_index_both_values_and_the_count(self):
        text = "// Scales.\n" + block(LAUNCH, INPUT + " output { [3f32, 6f32] }") + SCALE
        self.check(text, "6f32", "7f32", "k.ptx:4: scale: #1 ([1f32, 2f32] out [2]f32 3f32 2u32)\n")
        self.check(
            text, "6f32", "7f32", "output 0 (argument 1) differs in 1 of 2 elements, first at [1]: expected 7, got 6"
        )
        self.check(text, "[3f32, 6f32]", "[[3f32, 6f32]]", "wrong shape: expected [1][2]f32, got [2]f32")
        self.check(text, "[3f32, 6f32]", "[3f64, 6f64]", "wrong type: expected [2]f64, got [2]f32")
        self.check(text, "[3f32, 6f32]", "", "'output' has 0 values, but the input marks 1 array")
        self.check(text, "block 32", "block 1", "as if never written")
        self.check(text, "2u32", "2u64", "the arguments do not match")
        self.check(text.replace("\n", "\r\n"), "6f32", "7f32", "expected 7, got 6")

    def test_every_number_type_in_any_rank(self):
        integers = [f"{kind}{bits}" for kind in "usb" for bits in (8, 16, 32, 64)]
        for type in [*integers, "f16", "bf16", "tf32", "f32", "f64", "e4m3", "e5m2"]:
            array = f"[[[1{type}, 2]],\n// [[3, 4]]]"
            text = block(LAUNCH, f"input {{ inout {array} }}", f"output {{ {array} }}") + KEEP
            self.check(text, "[3, 4]", "[3, 6]", "first at [1][0][1]: expected 4, got 6")
            text = block(LAUNCH, f"input {{ inout [3][5]{type} }} output {{ [3][5]{type} }}") + KEEP
            self.check(text, "inout", "out", "differs in")

    def test_tolerances(self):
        text = block(LAUNCH, INPUT, "output { [3f32, 6.006f32] } tolerance { rtol 1.1e-3 }") + SCALE
        self.check(text, "1.1e-3", "0.9e-3", "expected 6.006, got 6")
        self.check(text, "rtol", "atol", "expected 6.006, got 6")
        self.check(text.replace("rtol 1.1e-3", "atol 0.01"), " tolerance { atol 0.01 }", "", "expected 6.006")

    def test_no_tolerance_excuses_a_nan_an_infinity_or_an_integer(self):
        for right, wrong in [("nanf32", "1f32"), ("inff32", "1f32"), ("1f32", "inff32"), ("1u32", "2u32")]:
            case = f"input {{ inout [{right}] }} output {{ [{right}] }} tolerance {{ rtol 9 atol 9 }}"
            self.check(block(LAUNCH, case) + KEEP, f"output {{ [{right}", f"output {{ [{wrong}", "differs")

    def test_data_files_lie_beside_the_ptx(self):
        self.write("sub dir/data/a.in.gz", gzip.compress(b"\xef\xbb\xbf@data/x.npy out [2]f32\n3f32, 2u32\n"))
        self.write("sub dir/data/x.npy", npy("<f4", (2,), struct.pack("<2f", 1, 2)))
        self.write("sub dir/data/a.out", "[3f32, 6f32]")
        self.write("sub dir/data/the same.npy.gz", gzip.compress(npy("<f4", (2,), struct.pack("<2f", 3, 6))))
        self.write("sub dir/data/cut.gz", gzip.compress(b"[3f32, 6f32]")[:-9])
        self.write("sub dir/data/bad.out", "\n[3f32, six]")
        text = block(LAUNCH, "input @ data/a.in.gz output @ data/a.out") + SCALE
        self.check(text, "a.out", "x.npy", "scale: data/a.in.gz\n  output 0 (argument 1) differs in 2 of 2")
        self.check(text, "a.out", "missing.out", "data/missing.out: No such file")
        self.check(text, "a.out", "cut.gz", "data/cut.gz: unexpected end of file")
        self.check(text, "a.out", "bad.out", "data/bad.out:2:8")
        self.check(text.replace("data/a.out", '"data/the same.npy.gz"'), "same", "other", "the other.npy.gz: No such")

    def test_expected_faults(self):
        text = block(LAUNCH, "input { [1f32] out [1]f32 3f32 2u32 } error: ^out-of-b") + SCALE
        self.check(text, "2u32", "1u32", "the kernel ran to its end")
        self.check(text, "^out-of-b", "race", "the fault does not match 'race'")
        self.check(text.replace("^out-of-b", r"thread \(1, "), r" error: thread \(1, ", "", "[out-of-bounds-access]")

    def test_dynamic_shared_memory(self):
        kernel = HEADER + ".extern .shared .align 4 .b8 pool[];\n.entry k() { st.shared.u32 [pool+60], 1; }\n"
        self.check(block("launch { grid 2,1,2 block 1, 2 shared 64 }", "input { }") + kernel, "64", "60", "out-of-b")

    def test_several_entries_and_blocks(self):
        twin = SCALE.removeprefix(HEADER).replace("scale", "twin")
        first = block("entry: scale twin", LAUNCH, INPUT + " output { [3f32, 6f32] }")
        second = block("// A remark.", "input { [2f32] out [1]f32 2f32 1u32 } output { [4f32] }", "ptxlint: allow(all)")
        self.check(first + SCALE + second + twin, "mul.f32", "add.f32", "3 passed, 1 failed", passed=4)


class OtherChecks(BlockTest):
    def test_expected_failure_to_verify(self):
        text = block("error: frobnicate") + INVALID
        self.check(text, "    frobnicate;", "ret;", "the file passes verification")
        self.check(text.replace("error: frobnicate", "error: invalid-ptx"), "invalid-ptx", "else", "no error matches")
        self.check("// ptxlint: deny(warnings)\n" + block("error: double") + WARNS, "deny", "warn", "passes verif")
        self.assertIn("the file is invalid: line 9", self.run_file(block(LAUNCH, "input {}") + INVALID, 1))

    def test_expected_warnings(self):
        self.check(block("warning: double-precision") + WARNS, "add.f64 d, d, d", "mov.f64 d, d", "no finding matches")

    def test_structure(self):
        text = block("structure { ld.global 1 ld.f32.param 1 ld 5.. mad 1..2", "  call 0 st ..1 }") + SCALE
        self.check(text, "ld.global 1", "ld.global 2", "ld.global: expected 2, found 1")
        self.check(text, "5..", "6..", "ld: expected 6.., found 5")
        self.check(text, "..1", "..0", "st: expected ..0, found 1")

    def test_structure_follows_the_calls_of_its_entry(self):
        code = HEADER + ".func f() { trap; }\n.entry a() { call f; }\n.entry b() { trap; }\n"
        self.check(block("entry: a", "structure { trap 1 }") + code, "entry: a", "", "expected 1, found 2")

    @unittest.skipUnless(shutil.which("ptxas") and shutil.which("nvdisasm"), "needs ptxas and nvdisasm")
    def test_structure_sass(self):
        self.check(block("structure sass { LDG 1 FMUL 1 STL 0 }") + SCALE, "FMUL 1", "FMUL 2", "expected 2, found 1")
        self.check(block("structure sass sm_90 { STG.E 1 }") + SCALE, "STG.E", "STG.128", "expected 1, found 0")


class Mistakes(BlockTest):
    def test_each_is_an_error_at_its_line_and_column(self):
        # The caret is not part of the block.
        for line, message in [
            ("^inptu { }", "expected 'input'"),
            ("input { } ^outptu { }", "expected 'output'"),
            ("^output { }", "expected input, tags"),
            ("^entyr: k", "expected 'entry:'"),
            ("input { ^5 }", "'5' needs a type"),
            ("input { [1u8, ^256] }", "'256' is not a number that u8 can hold"),
            ("input { 5u32^", "expected '}'"),
            ("input ^5u32", "expected '{' or '@'"),
            ("input { } output { ^out [1]u8 }", "'out' and 'inout' mark inputs"),
            ("input { } error: ^(", "bad regular expression"),
            ("input { } tolerance { rtol ^-1 }", "expected a number"),
            ("input { } ^launch { block 2 }", "this must come before the cases"),
            ("input { } output { } ^error: x", "'error:' either follows an input"),
            ("launch { ^grd 1 }", "expected grid, block, shared"),
            ("launch { block 1 ^block 2 }", "'block' is given twice"),
            ("^launch { grid 1 }", "a launch needs its 'block'"),
            ("entry: ^kk\n// input { }", "sub dir/k.ptx has no kernel 'kk'"),
            ("structure { ^cal 0 }", "PTX has no instruction 'cal'; did you mean 'call'?"),
            ("structure { ^ld.globl 0 }", "'ld' has no modifier 'globl'"),
            ("structure { ld ^many }", "expected a count"),
        ]:
            with self.subTest(line):
                output = self.run_file(block(LAUNCH, line.replace("^", "")) + CLEAN, 1)
                self.assertIn(f"k.ptx:3:{line.index('^') + 4}: {message}", output)

    def test_a_case_is_never_dropped(self):
        self.check(block(LAUNCH, "input { }", "input {}") + CLEAN, "// input {}", "\n// input {}", "in no test", 2)
        self.check(block(LAUNCH, "input { }") + CLEAN, LAUNCH, "", "no launch comes before")
        self.check(block(LAUNCH, "input { }") + CLEAN, "ret;\n}", "}\n.entry other() {}", "has 2 kernels")
        self.assertIn("UTF-16", self.run_file((block(LAUNCH, "input { }") + CLEAN).encode("utf-16"), 1))
        self.assertIn("invalid-ptx", self.run_file((block(LAUNCH, "input { }") + CLEAN).replace("\n", "\r"), 1))
        self.assertIn("byte-order", self.run_file((block(LAUNCH, "input { }") + CLEAN).encode("utf-8-sig"), 1))

    def test_other_blocks_still_run(self):
        text = block(LAUNCH, "oops") + "\n" + block("input { }") + CLEAN
        self.assertIn("1 passed, 1 failed", self.run_file(text, 1))


if __name__ == "__main__":
    unittest.main()
