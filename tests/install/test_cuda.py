"""ptxkit_lint, and embedding, on what nvcc builds. From an installed package."""

import shutil

from programs import CLEAN
from projects import ProjectTest, example, main

IN_DOUBLE = "__global__ void scale(float* x) {\n  x[0] *= 0.1;\n}\n"
IN_FLOAT = IN_DOUBLE.replace("0.1", "0.1f")
DENY = '[rules]\ndouble-precision-use = "deny"\n'
DENIED = "error[double-precision-use]"

# One run of nvcc serves every kind of target.
KINDS = """
add_library(objects OBJECT physics.cu host.cpp)
set_target_properties(objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(static STATIC $<TARGET_OBJECTS:objects>)
add_library(module MODULE $<TARGET_OBJECTS:objects>)
add_executable(program $<TARGET_OBJECTS:objects>)
set_target_properties(static module program PROPERTIES LINKER_LANGUAGE CUDA)
add_library(text OBJECT physics.cu)
set_target_properties(text PROPERTIES CUDA_PTX_COMPILATION ON)
add_library(host STATIC EXCLUDE_FROM_ALL host.cpp)
add_subdirectory(checks)
"""
LINTED = ["objects", "static", "module", "program", "text"]


class Cuda(ProjectTest):
    def setUp(self):
        super().setUp()
        self.install()
        self.write("source/physics.cu", IN_DOUBLE)

    def test_a_finding_fails_each_build_until_it_is_fixed(self):
        self.write_project(example("find_package"), example("ptxkit_lint"), languages="CUDA")
        self.configure(generator="Unix Makefiles")
        for _ in range(2):
            output = self.make(fails=True)
            self.assertIn(DENIED, output)
            self.assertIn("physics.cu:2", output)
        self.write("source/physics.cu", IN_FLOAT)
        self.assertIn("Linting the PTX of physics", self.make())
        self.assertNotIn("Linting", self.make())

    def test_each_kind_of_target_follows_its_configuration_and_baseline(self):
        def lint(targets, options=""):
            calls = "".join(f"ptxkit_lint({target} OPTIONS --ptxas off {options})\n" for target in targets)
            self.write("source/checks/CMakeLists.txt", calls)

        self.write_project(example("find_package"), KINDS, languages="CXX CUDA")
        self.write("source/host.cpp", "int main() {}\n")
        lint([*LINTED, "host"])
        self.configure(generator="Ninja Multi-Config")
        self.assertEqual(self.make().count("warning[double-precision-use]"), len(LINTED))
        self.assertIn("no PTX", self.make("--target", "host_ptxlint", fails=True))

        # The build folder is not below this file, and the next one is not above the targets' folder.
        self.write("source/ptxlint.toml", DENY)
        self.write("source/checks/ptxlint.toml", DENY.replace("deny", "allow"))
        self.assertEqual(self.make("--", "-k0", fails=True).count(DENIED), len(LINTED))

        for option in ["--config ptxlint.toml", "--config=ptxlint.toml"]:
            lint(["static"], option)
            self.assertNotIn("double-precision-use", self.make())
        self.write("source/checks/ptxlint.toml", DENY)
        self.assertIn(DENIED, self.make(fails=True))

        ptxlint = [self.prefix / "bin/ptxlint", "--ptxas", "off", "--write-baseline"]
        self.call(*ptxlint, "source/checks/known.json", self.build / "checks/objects.ptxlint/Debug/libobjects.a")
        lint(["objects"], "--baseline known.json")
        self.assertIn("Linting the PTX of objects", self.make())
        self.call(*ptxlint, "empty.json", self.write("clean.ptx", CLEAN))
        shutil.copyfile(self.folder / "empty.json", self.source / "checks/known.json")
        self.assertIn(DENIED, self.make(fails=True))

    def test_a_kernel_that_nvcc_compiles_can_be_embedded(self):
        self.write(
            "source/saxpy.cu",
            'extern "C" __global__ void saxpy(float a, const float* x, float* y, int n) {\n'
            "  if (threadIdx.x < n) y[threadIdx.x] += a * x[threadIdx.x];\n}\n",
        )
        self.write("source/main.cpp", example("int main"))
        nvcc = "add_custom_command(OUTPUT kernels/saxpy.ptx COMMAND nvcc -ptx ../source/saxpy.cu -odir kernels)"
        self.write_project(example("find_package"), nvcc, example("ptxkit_add_kernels"))
        self.configure()
        self.make()
        self.assertEqual(self.call(self.build / "app"), "22\n")

    def test_a_cuda_test_runs_on_the_emulator_and_fails_at_its_line(self):
        program = """__global__ void mark(int* flags, int count) {
  if (threadIdx.x < count) flags[threadIdx.x] = 1;
}
int main(int count, char**) {
  int* flags = nullptr;
  cudaMallocManaged(&flags, 3 * sizeof(int));
  mark<<<1, 32>>>(flags, 3);
  const bool passes = cudaDeviceSynchronize() == cudaSuccess && flags[2] == 1 && count == 2;
  return cudaFree(flags) != cudaSuccess || !passes;
}
"""
        self.write_project(example("find_package"), "enable_testing()", example("my_tests"), languages="CUDA")
        for text, fails in (program, False), (program.replace("< count", "<= count"), True):
            self.write("source/my_tests.cu", text)
            self.configure()
            self.make()
            output = self.call("ctest", "--output-on-failure", cwd=self.build, fails=fails)
            self.assertIn("my_tests.cu:2" if fails else "0 tests failed out of 1", output)

    def test_a_wrong_call_says_what_is_wrong(self):
        for arguments, message in [
            ("nothing", "expected a target and then OPTIONS"),
            ("headers --deny all", "expected a target and then OPTIONS"),
            ("headers", "headers builds no file to check"),
        ]:
            call = f"add_library(headers INTERFACE)\nptxkit_lint({arguments})"
            self.write_project(example("find_package"), call, languages="NONE")
            self.assertIn(message, " ".join(self.configure(fails=True).split()))


if __name__ == "__main__":
    main(needs=["nvcc", "make"])
