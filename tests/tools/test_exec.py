"""ptxkit exec: its status, its reports, and its libraries against NVIDIA's."""

import re
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from programs import BIN, HAS_TOOLKIT, NO_GPU, ROOT, ProgramTest

DROPINS = BIN.parent / "dropin/lib"
MISTAKES = ROOT / "tests/dropin/mistakes.cu"
RUNTIME_TEST = ROOT / "tests/dropin/runtime_test.cu"
SHARED = ["-cudart", "shared"]


def place_of(path, text):
    (number,) = (number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)
    return f"{path.name}:{number}"


class ExecTest(ProgramTest):
    def run_exec(self, *command, status, options=(), **keywords):
        return self.run_program("ptxkit", "exec", *options, "--", *command, status=status, **keywords)

    def python(self, script, **keywords):
        return self.run_exec(sys.executable, "-c", "from ctypes import *\n" + script, status=0, **keywords).stdout


class Command(ExecTest):
    def test_the_program_has_its_words_its_input_and_its_status(self):
        script = self.write_script("a b", 'cat; printf "[%s]" "$@"; exit 7')
        result = self.run_exec(script, "--leaks", "--", "$HOME", "", status=7, stdin="in")
        self.assertEqual((result.stdout, result.stderr), ("in[--leaks][--][$HOME][]", ""))

    def test_a_program_that_is_missing_or_killed_is_said_to_be(self):
        self.assertIn("cannot run './none': No such file", self.run_exec("./none", status=2).stderr)
        self.assertIn("give the program after --", self.run_program("ptxkit", "exec", "true", status=2).stderr)
        self.assertIn("'--leak' is no option", self.run_exec("true", options=["--leak"], status=2).stderr)
        self.assertIn("Aborted", self.run_exec("sh", "-c", "kill -ABRT $$", status=134).stderr)

    def test_a_signal_reaches_the_program(self):
        script = "trap 'exit 5' TERM; echo up; while :; do sleep 0.05; done"
        with subprocess.Popen([BIN / "ptxkit", "exec", "--", "sh", "-c", script], stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            process.send_signal(signal.SIGTERM)
            self.assertEqual(process.wait(60), 5)

    def test_the_options_shape_the_device_of_both_runtimes(self):
        script = """
for major in 12, 13:
    runtime, value, properties = CDLL(f"libcudart.so.{major}"), c_int(), (c_int * 300)()
    runtime.cudaRuntimeGetVersion(byref(value))
    print(value.value // 1000, runtime.cudaGetDeviceProperties(properties, 0), end=" ")
    print(*(properties[index] for index in {12: (90, 91, 97), 13: (90, 91, 96)}[major]))
"""
        options = ["--gpu", "sm_86", "--multiprocessors", "3"]
        self.assertEqual(self.python(script, options=options), "12 0 8 6 3\n13 0 8 6 3\n")
        self.assertEqual(self.python("print(CDLL('libcuda.so').cuInit(0))", **NO_GPU), "100\n")

    def test_the_child_of_a_fork_gets_an_error_and_does_not_hang(self):
        script = """
import os
driver = CDLL("libcuda.so.1")
driver.cuInit(0)
if os.fork() == 0:
    print(driver.cuDeviceGetCount(byref(c_int())), flush=True)
    CDLL(None).exit(0)
os.wait()
"""
        self.assertEqual(self.python(script), "3\n")


@unittest.skipUnless(HAS_TOOLKIT, "needs nvcc")
class Reports(ExecTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.object = f"{folder.name}/mistakes.o"
        cls.program = f"{folder.name}/mistakes"
        subprocess.run(["nvcc", "-g", "-lineinfo", "-c", MISTAKES, "-o", cls.object], check=True)
        subprocess.run(["nvcc", *SHARED, cls.object, "-o", cls.program], check=True)

    def nvcc(self, *arguments):
        subprocess.run(["nvcc", *arguments, "-o", "program"], cwd=self.folder, check=True)
        return "./program"

    def test_a_correct_program_is_left_in_peace(self):
        result = self.run_exec(self.program, "none", options=["--leaks"], status=0)
        self.assertEqual((result.stdout, result.stderr), ("stocked 3\ncudaSuccess\n", ""))

    def test_each_mistake_is_explained(self):
        allocated = ["of 16 bytes of device memory, allocated at", place_of(MISTAKES, "cudaMalloc")]
        freed = ["it was freed at", place_of(MISTAKES, '"copy-freed"')]
        stored = ["'shop::stock'", place_of(MISTAKES, "shelf[place]"), "shelf[place] = 1;"]
        for mistake, status, error, texts in [
            ("past", 1, "IllegalAddress", [*stored, "is at offset 16", *allocated]),
            ("freed", 1, "IllegalAddress", [*stored, *allocated, *freed]),
            ("host", 1, "IllegalAddress", [*stored, "neither pinned nor managed"]),
            ("assert", 1, "Assert", ["place >= 0"]),
            ("copy", 0, "InvalidValue", ["a copy writes 20 bytes", "goes outside an allocation", *allocated]),
            ("copy-freed", 0, "InvalidValue", ["which was freed", *freed]),
            ("twice", 0, "InvalidValue", ["cannot free", *freed]),
        ]:
            with self.subTest(mistake):
                result = self.run_exec(self.program, mistake, status=status)
                self.assertEqual(result.stdout, f"cudaError{error}\n")
                for text in texts:
                    self.assertIn(text, result.stderr)

    def test_a_fault_counts_though_nobody_waits_and_the_parent_ignores_it(self):
        result = self.run_exec("sh", "-c", '"$0" unseen; true', self.program, status=1)
        self.assertIn("out-of-bounds-access", result.stderr)

    def test_leaks_are_reported_on_request(self):
        self.assertEqual(self.run_exec(self.program, "leak", status=0).stderr, "")
        report = self.run_exec(self.program, "leak", options=["--leaks"], status=1).stderr
        self.assertIn("leaked 16 bytes in 1 allocation", report)
        self.assertIn(place_of(MISTAKES, "cudaMalloc"), report)

    def test_a_program_may_have_a_sanitizer_of_its_own(self):
        result = self.run_exec(self.nvcc(*SHARED, "-Xcompiler", "-fsanitize=address", self.object), "leak", status=0)
        self.assertEqual((result.stdout, result.stderr), ("stocked 3\ncudaSuccess\n", ""))

    def test_a_call_that_we_lack_fails_and_is_named_once(self):
        result = self.run_exec(self.program, "array", status=0)
        self.assertEqual(result.stdout, "cudaErrorNotSupported\n")
        self.assertEqual(result.stderr, "ptxkit: error: cudaFreeArray is not supported on the emulator\n")

    def test_a_static_runtime_and_machine_code_are_told_what_to_do(self):
        self.assertIn("link with -cudart shared", self.run_exec(self.nvcc(self.object), "none", status=0).stderr)
        result = self.run_exec(self.nvcc(*SHARED, "-gencode", "arch=compute_90,code=sm_90", MISTAKES), "none", status=0)
        self.assertEqual(result.stdout, "cudaErrorNoKernelImageForDevice\n")
        self.assertIn("compile with -arch=sm_90", result.stderr)

    def test_units_are_linked_and_each_thread_has_its_default_stream(self):
        self.write("other.cu", "__device__ int base = 40;\n__device__ int plus(int x) { return base + x; }\n")
        self.write(
            "main.cu",
            """#include <cstdio>
extern __device__ int base;
__device__ int plus(int x);
__global__ void show() { printf("%d %d\\n", base, plus(2)); }
int main() {
  cudaGraph_t graph;
  cudaGraphExec_t instance;
  cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal);
  show<<<1, 1>>>();
  cudaStreamEndCapture(0, &graph);
  cudaGraphInstantiate(&instance, graph);
  cudaGraphLaunch(instance, 0);
  cudaStreamSynchronize(0);
  return cudaGetLastError();
}""",
        )
        program = self.nvcc(*SHARED, "-rdc=true", "--default-stream", "per-thread", "main.cu", "other.cu")
        self.assertEqual(self.run_exec(program, status=0).stdout, "40 42\n")

    @unittest.skipUnless((BIN / "ptxkit_runtime_tests").exists(), "needs CUDA 13")
    def test_a_test_program_fails_at_the_line_that_lacks_its_barrier(self):
        report = self.run_exec(BIN / "ptxkit_runtime_tests", "without the barrier", status=1).stderr
        for text in ["put a barrier between", "reverse<false>", place_of(RUNTIME_TEST, "= tile[")]:
            self.assertIn(text, report)
        self.assertIn("All tests passed", self.run_exec(BIN / "ptxkit_runtime_tests", "*sticky", status=1).stdout)


@unittest.skipUnless(HAS_TOOLKIT, "needs the toolkit")
class AgainstNvidia(ExecTest):
    def theirs(self, name):
        found = next(Path(shutil.which("nvcc")).resolve().parents[1].rglob(name), None)
        return found or self.skipTest(f"the toolkit has no {name}")

    def test_every_function_of_theirs_exists(self):
        def functions(library):
            listing = subprocess.run(["nm", "-D", "--defined-only", library], capture_output=True, text=True).stdout
            return set(re.findall(r" T (\w+)", listing))

        for ours, theirs in [("libcuda.so.1", "stubs/libcuda.so"), ("libcudart.so.13", "libcudart.so.13")]:
            wanted = functions(self.theirs(theirs))
            self.assertGreater(len(wanted), 300)
            self.assertEqual(wanted - functions(DROPINS / ours), set())

    def test_errors_have_their_names_and_texts(self):
        script = f"""
runtimes = CDLL({str(DROPINS / "libcudart.so.13")!r}), CDLL({str(self.theirs("libcudart.so.13"))!r})
for each in runtimes:
    each.cudaGetErrorName.restype = each.cudaGetErrorString.restype = c_char_p
for code in range(1000):
    texts = [call(code) for each in runtimes for call in (each.cudaGetErrorName, each.cudaGetErrorString)]
    print(b"|".join(texts).decode())
"""
        rows = [line.split("|") for line in self.python(script).splitlines()]
        known = [row for row in rows if row[2].startswith("cuda")]
        self.assertGreater(len(known), 100)
        for name, text, their_name, their_text in known:
            self.assertEqual(name, their_name)
            self.assertIn(text, [their_text, name])


if __name__ == "__main__":
    unittest.main()
