"""Libraries, archives, objects, executables and fatbins."""

import json
import os
import shlex
import shutil
import subprocess
import unittest

from programs import HAS_TOOLKIT, HEADER, WARNS, ProgramTest, kernel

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


@unittest.skipUnless(HAS_TOOLKIT, "needs nvcc and cuobjdump")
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
        self.assertIn("holds no PTX; cuobjdump finds no CUDA code", self.ptxlint(shutil.which("ls"), status=2).stderr)


def section(text, arch="sm_75", options=""):
    fields = f"arch = {arch}\ncompressed\nidentifier = dir/k.cu\nptxasOptions = {options}"
    return f"\nFatbin elf code:\n=====\narch = {arch}\n\nFatbin ptx code:\n=====\n{fields}\n\n{text}"


class PlayedByScripts(ProgramTest):
    def lint(self, script, *arguments, status, binary="libk.so"):
        self.write(binary, b"\x7fELF")
        self.write_script("tools/cuobjdump", script)
        path = f"{self.folder / 'tools'}:{os.environ['PATH']}"
        return self.run_program("ptxlint", *arguments, "--", binary, status=status, PATH=path)

    def dump(self, *sections):
        return "cat " + self.write("dump.txt", "".join(sections))

    def test_modules_of_one_name_are_all_read(self):
        script = self.dump(section(WARNS), section(WARNS), section(WARNS.replace("_Z1kv", "other")))
        result = self.lint(script, "--ptxas", "off", "--format", "short", status=0, binary="-k $(x).so")
        self.assertRegex(result.stdout, r"^-k \$\(x\).so\(k.cu@sm_75\):8:5: .*'k'.*\n.*'other'.*\n$")
        self.assertIn("2 warnings in 2 modules of 1 file", result.stderr)

    def test_a_baseline_entry_serves_each_gpu_but_not_each_module(self):
        baseline = ["--ptxas", "off", "-D", "warnings", "--baseline", "known.json"]
        self.lint(self.dump(section(WARNS)), "--ptxas", "off", "--write-baseline", "known.json", status=0)
        self.lint(self.dump(section(WARNS), section(WARNS.replace("sm_75", "sm_80"), "sm_80")), *baseline, status=0)
        namesake = self.dump(section(WARNS), section(WARNS.replace("add.", "mul.")))
        self.assertIn("1 error", self.lint(namesake, *baseline, status=1).stderr)
        self.assertIn("2 warnings", self.lint(namesake, "--ptxas", "off", status=0).stderr)

    def test_members_that_go_unchecked_are_named(self):
        script = self.dump("member a:a.o:\n", section(WARNS), "member a:b.o:\n\nFatbin elf code:\n", "member a:c.o:\n")
        self.assertIn(
            "1 member of libk.so, such as b.o, had only", self.lint(script, "--ptxas", "off", status=0).stderr
        )

    def test_each_module_is_checked_for_the_gpus_that_it_runs_on(self):
        newer = WARNS.replace("7.0", "8.0").replace("sm_75", "sm_90")
        script = self.dump(section(WARNS), section(newer, "sm_90"))
        self.assertIn("1 warning in 1 file", self.lint(script, "--ptxas", "off", "--arch", "sm_80", status=0).stderr)
        result = self.lint(self.dump(section(newer, "sm_90")), "--arch", "sm_80", status=2)
        self.assertIn("holds no PTX that runs on sm_80", result.stderr)

    def test_only_options_that_change_resources_reach_ptxas(self):
        ptxas = self.write_script("ptxas", 'echo "$@" > arguments; echo Function properties for k')
        calls = HEADER + ".extern .func elsewhere();\n" + kernel("k", "call elsewhere;")
        options = " --compile-only -maxrregcount=40 -o victim --options-file x -O2 -O 1 "
        result = self.lint(self.dump(section(calls, options=options)), "--ptxas", ptxas, "-D", "warnings", status=0)
        self.assertEqual(result.stdout, "")
        self.assertRegex((self.folder / "arguments").read_text(), r"module.cubin -c -maxrregcount=40 -O2 -O=1\n$")

    def test_an_excluded_build_folder_does_not_hide_a_binary(self):
        self.write("ptxlint.toml", 'exclude = ["build"]\n[rules]\nwarnings = "deny"\n')
        self.lint(self.dump(section(WARNS)), "--ptxas", "off", status=1, binary="build/libk.so")

    def test_failures_of_cuobjdump_are_named(self):
        failures = {
            "kill -SEGV $$": "cuobjdump crashed",
            self.dump(section(WARNS)) + "; echo broken >&2; exit 1": "failed with exit status 1: 'broken'",
            "exec sleep 60": "cuobjdump timed out",
        }
        for script, message in failures.items():
            self.assertIn(message, self.lint(script, "--ptxas-timeout", "1", status=2).stderr)

    def test_endless_output_is_past_a_limit(self):
        self.assertIn("error[limit-exceeded]: it holds a module of over", self.lint("cat /dev/zero", status=1).stdout)

    @unittest.skipIf(os.path.exists("/usr/local/cuda/bin/cuobjdump"), "cuobjdump cannot be hidden")
    def test_a_missing_cuobjdump_is_named(self):
        name = self.write("libk.a", "!<arch>\n")
        result = self.run_program("ptxlint", name, status=2, PATH="", CUDA_HOME="", CUDA_PATH="")
        self.assertIn("libk.a is a binary, and reading its PTX needs cuobjdump, which was not found", result.stderr)


if __name__ == "__main__":
    if not HAS_TOOLKIT:
        print("skipped: the tests on real binaries need nvcc and cuobjdump")
    unittest.main()
