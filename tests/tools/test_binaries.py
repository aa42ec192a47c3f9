"""Libraries, archives, objects, executables and fatbins."""

import json
import os
import shlex
import shutil
import subprocess
import unittest

from fatbins import ARCH_SPECIFIC, CUBIN, LTO_IR, LZ4, ZSTD, archive, elf, entry, fatbin
from programs import HAS_TOOLKIT, HEADER, ROOT, STANDIN, WARNS, ProgramTest, kernel

DAMP = """__device__ inline float damp(float v) {
  return v * 0.1;
}
"""
KERNELS = """#include "damp.cuh"
template <int N> __global__ void scale(float* x) { x[N] = damp(x[0]); }
template __global__ void scale<1>(float*);
template __global__ void scale<2>(float*);
__global__ void root(float* x) {
  x[0] = pow(x[0], 1.5);
}
int main() {}
"""
CALLS = """__device__ __noinline__ void big(float* p) {
  float a[48];
  for (int j = 0; j < 48; ++j) a[j] = p[j * threadIdx.x];
  for (int i = 0; i < p[0]; ++i)
    for (int j = 0; j < 48; ++j) a[j] = a[j] * a[(j + 7) % 48] + 1;
  for (int j = 0; j < 48; ++j) p[j] = a[j];
}
__global__ void k(float* p) { big(p); }
"""


@unittest.skipUnless(HAS_TOOLKIT, "needs nvcc")
class BuiltByNvcc(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("src/damp.cuh", DAMP)
        self.write("src/k.cu", KERNELS)

    def build(self, command):
        subprocess.run(shlex.split(command), cwd=self.folder, check=True)

    def test_sarif_points_at_the_lines_that_brought_in_f64(self):
        targets = "-gencode arch=compute_80,code=compute_80 -gencode arch=compute_90,code=compute_90"
        self.build(f"nvcc -lineinfo -shared -Xcompiler -fPIC {targets} src/k.cu -o libk.so.1")
        [run] = json.loads(self.ptxlint("--format", "sarif", "libk.so.1", status=0, ptxas="auto").stdout)["runs"]

        def line_of(location):
            place = location["physicalLocation"]
            return place["artifactLocation"]["uri"], place["region"]["startLine"]

        results = {line_of(each["locations"][0]): each for each in run["results"]}
        self.assertEqual(results.keys(), {("src/damp.cuh", 2), ("src/k.cu", 6)})
        self.assertEqual(line_of(results["src/damp.cuh", 2]["relatedLocations"][0]), ("src/k.cu", 2))
        self.assertEqual(results["src/damp.cuh", 2]["occurrenceCount"], 4)
        self.assertIn("2 |   return v * 0.1;", self.ptxlint("libk.so.1", status=0).stdout)

        # The baseline outlasts an edit, another folder, a new version and other GPUs.
        self.ptxlint("--write-baseline", "known.json", "libk.so.1", status=0)
        self.write("src/k.cu", "\n\n" + KERNELS + "__global__ void added(float* x) { *x += 0.3; }\n")
        self.build("nvcc -lineinfo -shared -Xcompiler -fPIC -arch=sm_86 src/k.cu -o src/libk.so.2")
        [new] = self.diagnostics("-D", "warnings", "--baseline", "known.json", "src/libk.so.2", status=1)
        self.assertEqual((new["module"], new["source"]["line"]), ("k.cu@sm_86", 11))

    def test_each_kind_of_binary(self):
        self.build("nvcc -dc src/k.cu -o k.o")
        self.build("nvcc -fatbin src/k.cu -o k.fatbin")
        self.build("ar rcs libk.a k.o")
        self.build("nvcc k.o -o linked")
        for name in ("k.o", "k.fatbin", "libk.a", "linked"):
            functions = [each["function"] for each in self.diagnostics(name, status=0) if each["file"] == name]
            self.assertEqual(functions.count("_Z5scaleILi1EEvPf"), 1, name)

    def test_a_kernel_runs_from_its_object(self):
        self.build("nvcc -c src/k.cu -o k.o")
        launch = ["--device", "cpu", "--grid", "1", "--block", "1", "--", "[10f32, 0, 0]"]
        result = self.run_program("ptxkit", "run", "k.o", "--entry", "scale<2>", *launch, status=0)
        self.assertEqual(result.stdout, "arg0: [3]f32 = [10, 0, 1]\n")

    @unittest.skipUnless(shutil.which("cuobjdump"), "only cuobjdump gives the registers of a function")
    def test_budgets_count_callees(self):
        self.write("src/k.cu", CALLS)
        self.write("ptxlint.toml", "[[budget]]\nregisters = 40\nspills = 0\n")
        limits = ("-maxrregcount=32", "-Xptxas -maxrregcount=archmin")
        for flags, measure in (("-rdc=true", "registers"), *((each, "bytes of spill") for each in limits)):
            self.build(f"nvcc {flags} -fatbin src/k.cu -o k.fatbin")
            [found] = self.diagnostics("-A", "warnings", "k.fatbin", status=1, ptxas="auto")
            self.assertRegex(found["message"], rf"'k' needs \d+ {measure}")

    def test_a_binary_without_ptx_says_so(self):
        self.build("nvcc -c -gencode arch=compute_80,code=sm_80 src/k.cu -o sass.o")
        self.assertIn("sass.o holds no PTX; have nvcc keep it", self.ptxlint("sass.o", status=2).stderr)
        self.assertIn("holds no PTX; there is no CUDA code", self.ptxlint(shutil.which("ls"), status=2).stderr)


class WrittenByHand(ProgramTest):
    def lint(self, contents, *arguments, status, binary="libk.so", ptxas="off"):
        return self.ptxlint(*arguments, "--", self.write(binary, contents), status=status, ptxas=ptxas)

    def test_modules_of_one_name_are_all_read_and_repeats_once(self):
        modules = (entry(WARNS), entry(WARNS.replace("_Z1kv", "other")), entry(WARNS))
        result = self.lint(elf(*map(fatbin, modules)), "--format", "short", status=0, binary="-k $(x).so")
        self.assertRegex(result.stdout, r"^-k \$\(x\).so\(k.cu@sm_75\):7:5: .*'k'.*\n.*'other'.*\n$")
        self.assertIn("2 warnings in 2 modules of 1 file", result.stderr)

    def test_a_module_is_named_by_its_source_its_member_or_its_number(self):
        def names(contents):
            return [each["module"] for each in self.diagnostics(self.write("lib/k", contents), status=0)]

        nameless = entry(WARNS.replace("add.", "mul."), source="")
        member = elf(fatbin(entry(WARNS), entry(kind=CUBIN)), bytes(24), fatbin(nameless), section="__nv_relfatbin")
        self.assertEqual(names(member), ["k.cu@sm_75", "#2@sm_75"])
        self.write("lib/sub/m.o", member)
        for contents in (
            archive({"/": b"odd", "m.o/": member}),
            archive({"//": b"other.o/\nm.o/\n", "/9": member}),
            archive({"#1/4": b"m.o\0" + member}),
            archive({"sub/m.o/": member}, thin=True),
        ):
            self.assertEqual(names(contents), ["k.cu@sm_75", "m.o@sm_75"])

    def test_a_baseline_entry_serves_each_gpu_but_not_each_module(self):
        baseline = ["-D", "warnings", "--baseline", "known.json"]
        self.lint(fatbin(entry(WARNS)), "--write-baseline", "known.json", status=0)
        self.lint(fatbin(entry(WARNS), entry(WARNS.replace("sm_75", "sm_80"), 80)), *baseline, status=0)
        namesake = fatbin(entry(WARNS), entry(WARNS.replace("add.", "mul.")))
        self.assertIn("1 error", self.lint(namesake, *baseline, status=1).stderr)
        self.assertIn("2 warnings", self.lint(namesake, status=0).stderr)

    def test_what_goes_unchecked_is_named(self):
        members = {
            "a.o/": elf(fatbin(entry(WARNS), entry(kind=LTO_IR), entry(kind=512))),
            "b.o/": elf(fatbin(entry(kind=CUBIN))),
            "c.o/": elf(section=".text"),
            "d.o/": elf(fatbin(entry(kind=LTO_IR))),
            "e.o/": b"BC\xc0\xde",
        }
        notes = self.lint(archive(members), status=0).stderr
        self.assertIn("1 member of libk.so, such as b.o, had only machine code", notes)
        self.assertIn("holds LTO-IR, which went unread (1 place, such as d.o)", notes)
        self.assertIn("the unknown kind 512, which went unread (1 place, such as a.o)", notes)
        self.assertIn("no ELF object, which went unread (1 place, such as e.o)", notes)
        self.assertIn("holds no PTX, and ptxkit does not read LTO-IR", self.lint(members["d.o/"], status=2).stderr)
        self.assertIn("holds no PTX; have nvcc keep it", self.lint(members["b.o/"], status=2).stderr)
        self.assertIn("there is no CUDA code in it", self.lint(members["c.o/"], status=2).stderr)

    def test_each_module_is_checked_for_the_gpus_that_it_runs_on(self):
        newer = entry(WARNS.replace("7.0", "8.0").replace("sm_75", "sm_90"), 90)
        future = entry(WARNS.replace("7.0", "12.0").replace("sm_75", "sm_190"), 190)
        binary = fatbin(entry(WARNS), newer, future)
        self.assertIn("1 warning in 1 file", self.lint(binary, "--arch", "sm_80", status=0).stderr)
        self.assertIn("in 3 modules", self.lint(binary, status=0).stderr)
        self.assertIn("holds no PTX that runs on sm_80", self.lint(fatbin(newer), "--arch", "sm_80", status=2).stderr)

    def test_only_options_that_change_resources_reach_ptxas(self):
        ptxas = self.write_script("ptxas", 'echo "$@" > arguments; echo Function properties for k')
        calls = HEADER + ".extern .func elsewhere();\n" + kernel("k", "call elsewhere;")
        options = " --compile-only -maxrregcount=40 -o victim --options-file x -O2 -O 1 "
        result = self.lint(fatbin(entry(calls, options=options)), "-D", "warnings", status=0, ptxas=ptxas)
        self.assertEqual(result.stdout, "")
        self.assertRegex((self.folder / "arguments").read_text(), r"module.cubin -c -maxrregcount=40 -O2 -O=1\n$")

    def test_an_excluded_build_folder_does_not_hide_a_binary(self):
        self.write("ptxlint.toml", 'exclude = ["build"]\n[rules]\nwarnings = "deny"\n')
        self.lint(elf(fatbin(entry(WARNS))), status=1, binary="build/libk.so")

    def test_no_program_of_the_toolkit_is_needed(self):
        sample = ROOT / "tests/fuzz/inputs/binary/archive"
        self.run_program("ptxlint", "--ptxas", "off", sample, status=0, PATH="", CUDA_HOME="", CUDA_PATH="")

    def test_a_module_that_cannot_be_read_fails_the_run_and_hides_no_other(self):
        for cause, broken in {
            "it is obfuscated": entry(WARNS, key=1),
            "it is compressed in a way that ptxkit does not know": entry(WARNS, flags=1 << 12, unpacked=200),
            "its LZ4 data is damaged": entry(WARNS, flags=LZ4, unpacked=200),
            "its zstd data is damaged": entry(WARNS, flags=ZSTD, unpacked=200),
            "it is too short for the size that it claims": entry("x", flags=ZSTD, unpacked=1 << 30),
        }.items():
            result = self.lint(fatbin(broken, entry(WARNS)), status=2)
            self.assertIn(f"cannot read the PTX in libk.so(k.cu@sm_75): {cause}", result.stderr)
            self.assertIn("1 warning", result.stderr)

    def test_a_damaged_file_is_named_with_the_cause(self):
        whole = fatbin(entry(WARNS))
        os.mkfifo(self.folder / "pipe.o")
        for cause, contents in {
            "a fatbin is cut short": whole[:-1],
            "a fatbin entry is cut short": fatbin(entry(WARNS)[:-8]),
            "where a fatbin should start, there is none": elf(whole, b"garbage!"),
            "a fatbin of version 2": fatbin(entry(WARNS), version=2),
            "the ELF file is cut short": elf(whole)[:-70],
            "the archive is cut short": archive({"k.o/": elf(whole)})[:-2],
            "in the member 'k.o', a fatbin is cut short": archive({"k.o/": elf(whole[:-8])}),
            "cannot read gone.o: No such file": archive({"gone.o/": b""}, thin=True),
            "cannot read pipe.o: it is no regular file": archive({"pipe.o/": b""}, thin=True),
            "refers into another archive": archive({"/0:8": b""}, thin=True),
        }.items():
            self.assertRegex(self.lint(contents, status=2).stderr, f"(?=.*libk.so).*{cause}")

    def test_the_limits(self):
        for limit, contents in {
            "a module of over 1024 MiB": fatbin(entry("x", flags=ZSTD, unpacked=(1 << 30) + 1)),
            "unpacks to over 8 GiB": fatbin(*[entry("x", flags=ZSTD, unpacked=1 << 30)] * 9),
            "holds over 65536 modules": fatbin(entry()) * 65537,
            "a fatbin of over 65536 entries": fatbin(*[entry(kind=CUBIN)] * 65537),
            "name or options are over 16 KiB": fatbin(entry(source="x" * 20000)),
            "member whose name is over 16 KiB": archive({"//": b"x" * 20000, "/0": b""}),
        }.items():
            self.assertRegex(self.lint(contents, status=1).stdout, rf"error\[limit-exceeded\]: .*{limit}")
            self.assertRegex(self.run_program("ptxkit", "dump", "libk.so", status=1).stderr, limit)


def storing(value, *names, target="sm_75"):
    """A module whose kernels each store the value."""
    body = f"{{ .reg .u64 at; ld.param.u64 at, [to]; st.global.u32 [at], {value}; }}\n"
    header = HEADER.replace("7.0", "8.7").replace("sm_75", target)
    return header + "".join(f".visible .entry {name}(.param .u64 to) {body}" for name in names)


def built_for(sm, suffix=""):
    return entry(storing(sm + len(suffix), "k", target=f"sm_{sm}{suffix}"), sm, flags=ARCH_SPECIFIC * len(suffix))


class GivenToPtxkit(ProgramTest):
    def launch(self, contents, *arguments, status=0, device="cpu", **environment):
        launch = ["--device", device, "--grid", "1", "--block", "1", *arguments, "--", "inout [0u32]"]
        result = self.run_program("ptxkit", "run", self.write("k.so", contents), *launch, status=status, **environment)
        return result.stdout.split()[-1] if status == 0 else result.stderr

    def test_run_takes_the_module_that_fits_the_device_best(self):
        self.assertEqual(self.launch(fatbin(*map(built_for, (75, 86, 120, 80)))), "[86]")
        self.assertEqual(self.launch(fatbin(built_for(90), built_for(90, "a"))), "[91]")
        newer = fatbin(built_for(120), built_for(100))
        self.assertEqual(self.launch(newer), "[100]")
        self.assertEqual(self.launch(newer, "--module", "*120"), "[120]")
        self.assertIn("no module with that kernel runs on sm_", self.launch(newer, status=2, device="cuda", **STANDIN))

    def test_run_takes_the_module_that_defines_the_entry(self):
        declares = storing(1, "a", "both") + ".extern .entry b(.param .u64 to);\n// .entry b\n"
        binary = elf(fatbin(entry(declares)), fatbin(entry(storing(2, "b", "both"), source="other.cu")))
        self.assertEqual(self.launch(binary, "--entry", "b"), "[2]")
        self.assertEqual(self.launch(binary, "--entry", "both", "--module", "#2"), "[2]")
        for arguments, message in {
            (): "has 3 kernels; name the entry to run: a; b; both",
            ("--entry", "both"): "choose one with --module: k.cu@sm_75 (#1); other.cu@sm_75 (#2)",
            ("--entry", "booth"): "has no kernel 'booth'; did you mean 'both'?",
            ("--module", "x"): "has no module 'x'; it has k.cu@sm_75 (#1)",
        }.items():
            self.assertIn(message, self.launch(binary, *arguments, status=2))
        partly_lto = fatbin(built_for(80)) + fatbin(entry(kind=LTO_IR))
        self.assertIn("holds LTO-IR, which went unread", self.launch(partly_lto, "--entry", "other", status=2))

    def test_an_entry_may_be_demangled(self):
        symbols = ("_Z1fPi", "_Z1fPj", "_ZN2ns1gILi1ELi2EEEvPi", "_Z1hILi1EEvPi", "_Z1hILi2EEvPi")
        text = storing(0, symbols[0]).replace("[at], 0", "[at], 10")
        text += "".join(storing(11 + at, each).split("64\n", 1)[1] for at, each in enumerate(symbols[1:]))
        names = {"_Z1fPj": 11, "f(int *)": 10, "f(unsigned int*)": 11, "ns::g<1,2>": 12, "ns::g": 12, "h<2>": 14}
        for contents in (text, fatbin(entry(text))):
            for name, value in (names | {"void h<1>(int*)": 13}).items():
                self.assertEqual(self.launch(contents, "--entry", name), f"[{value}]", name)
            self.assertIn("2 kernels: f(int*) = _Z1fPi; f(unsigned", self.launch(contents, "--entry", "f", status=2))
            self.assertIn("2 kernels: h<1>(int*)", self.launch(contents, "--entry", "h", status=2))

    def test_dump_shows_one_module(self):
        self.write("k.so", fatbin(entry(WARNS), entry(storing(1, "b"), source="")))
        dump = ["ptxkit", "dump", "k.so", "--format"]
        self.assertEqual(self.run_program(*dump, "source", "--module", "k.cu@sm_75", status=0).stdout, WARNS)
        self.assertIn(".entry b(", self.run_program(*dump, "ptx", "--entry", "b", status=0).stdout)
        self.assertIn("--module: k.cu@sm_75 (#1); #2@sm_75", self.run_program(*dump, "ptx", status=2).stderr)

    def test_split_writes_each_module_inside_its_folder(self):
        modules = (
            entry(storing(1, "a", "b")),
            entry(WARNS),
            entry(WARNS, key=1),
            entry(storing(1, "c"), source="../\n"),
        )
        self.write("libk.so.1", elf(fatbin(*modules)))
        result = self.run_program("ptxkit", "split", "libk.so.1", "--out", "parts", status=2)
        self.assertIn("it is obfuscated", result.stderr)
        names = ("k.cu.sm_75_000", "k.cu.sm_75_001", "k.cu.sm_75-2_000", "_.sm_75_000")
        self.assertEqual(result.stdout.split(), [f"parts/libk.{each}.ptx" for each in names])
        self.assertIn("1 warning in 4 files", self.ptxlint("parts", status=0).stderr)


if __name__ == "__main__":
    if not HAS_TOOLKIT:
        print("skipped: the tests on real binaries need nvcc")
    unittest.main()
