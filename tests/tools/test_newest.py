"""The newest PTX that ptxkit knows, and PTX that is newer still."""

import subprocess
import unittest

from programs import CLEAN, ROOT, SCALE, ProgramTest, kernel

NEWEST = ROOT / "build/newest-cuda/bin"
needs_newest = unittest.skipUnless(NEWEST.exists(), "scripts/install-newest-cuda.sh installs the newest nvcc")
DIRECTIVES = ROOT / "tests/isa/newest/directives.ptx"


def module(version, target, *lines):
    return f".version {version}\n.target {target}\n.address_size 64\n" + kernel("k", ".reg .b32 r;", *lines)


class NewerFiles(ProgramTest):
    def test_one_warning_that_only_its_name_denies(self):
        for version, target in (("9.6", "sm_90"), ("9.10", "sm_108f"), ("9.5", "sm_130a"), ("10.0", "sm_200")):
            with self.subTest(version=version, target=target):
                self.write("k.ptx", module(version, target))
                found = self.diagnostics("-D", "warnings", "-D", "all", "k.ptx", status=0)
                self.assertEqual([(each["rule"], each["severity"]) for each in found], [("newer-ptx", "warning")])
                self.ptxlint("-D", "newer-ptx", "k.ptx", status=1)
                self.assertEqual(self.diagnostics("-A", "all", "k.ptx", status=0), [])

    def test_what_is_unknown_is_named_there_and_an_error_elsewhere(self):
        for line, name in (("twirl.b32 r, 1;", "twirl.b32"), ("add.wrap.s32 r, 1, 2;", "add.wrap.s32")):
            self.write("k.ptx", module("9.6", "sm_90", line))
            [warning] = self.diagnostics("k.ptx", status=0)
            self.assertIn(f"not checked: '{name}'", warning["message"])
            self.write("k.ptx", module("9.5", "sm_90", line))
            self.assertEqual(self.diagnostics("k.ptx", status=1)[0]["rule"], "invalid-ptx")

    def test_mistakes_are_still_errors(self):
        for line in (
            "add.s32 r, 1;",
            "add.s32 r, %undeclared, 1;",
            "mov.b32 r, %r7;",
            "add.f64 r, r, r;",
            "add.s32 r r;",
        ):
            with self.subTest(line):
                self.write("k.ptx", module("9.6", "sm_90", line))
                self.assertEqual(
                    [each["rule"] for each in self.diagnostics("k.ptx", status=1)], ["newer-ptx", "invalid-ptx"]
                )

    def test_an_unknown_target_has_every_feature(self):
        self.write("k.ptx", module("9.6", "sm_130a", "wgmma.fence.sync.aligned;"))
        self.assertNotIn("not checked", self.diagnostics("k.ptx", status=0)[0]["message"])

    def test_ptxas_gives_the_verdict(self):
        self.write("k.ptx", module("9.6", "sm_90", "twirl.b32 r, 1;"))
        report = (
            "echo \"ptxas info    : Compiling entry function 'k' for 'sm_90'\"; echo 'ptxas info    : Used 4 registers'"
        )
        [warning] = self.diagnostics("k.ptx", status=0, ptxas=self.write_script("accepts", report))
        self.assertIn("ptxas accepts the file", warning["help"])
        complaint = "echo \"ptxas k.ptx, line 7; error   : Not a name of any known instruction: 'twirl'\" >&2; exit 255"
        [error] = self.diagnostics("k.ptx", status=1, ptxas=self.write_script("rejects", complaint))
        self.assertEqual((error["rule"], error["line"]), ("invalid-ptx", 7))

    def test_the_emulator_runs_what_it_knows_and_names_the_rest(self):
        self.write("k.ptx", SCALE.replace("7.0", "9.9"))
        values = ("[1f32, 2]", "out [2]f32", "3f32", "2u32")
        launch = ("run", "k.ptx", "--device", "cpu", "--grid", "1", "--block", "2")
        self.assertIn("[3, 6]", self.run_program("ptxkit", *launch, "--", *values, status=0).stdout)
        self.write("k.ptx", module("9.9", "sm_90", "twirl.b32 r, 1;"))
        self.assertRegex(
            self.run_program("ptxkit", *launch, status=1).stderr, r"(?s)unsupported-instruction.*twirl\.b32"
        )

    def test_unknown_text_is_printed_as_it_was(self):
        printed = self.run_program(
            "ptxkit", "dump", "--format", "ptx", ROOT / "tests/lint/cases/newer_ptx.ptx", status=0
        ).stdout
        for text in ('.module_kind { "tiles", { 1, 2 } }', ".noalias out", ".max_tiles 4", ".hint unroll, 4"):
            self.assertIn(text, printed)


class NewestFiles(ProgramTest):
    def test_directives(self):
        self.assertEqual(self.diagnostics(DIRECTIVES, status=0), [])
        self.write("k.ptx", CLEAN.replace("k()", 'k() .language "ptx"'))
        self.assertIn("needs .version 9.3", self.diagnostics("k.ptx", status=1)[0]["message"])

    @needs_newest
    def test_ptxas_accepts_the_directives_as_written_and_as_printed(self):
        self.write("printed.ptx", self.run_program("ptxkit", "dump", "--format", "ptx", DIRECTIVES, status=0).stdout)
        self.assertEqual(self.diagnostics(DIRECTIVES, "printed.ptx", status=0, ptxas=str(NEWEST / "ptxas")), [])

    @needs_newest
    def test_what_nvcc_writes_is_verified_loaded_and_run(self):
        self.write("k.cu", 'extern "C" __global__ void twice(float* x) { x[threadIdx.x] *= 2; }')
        for options in ("-arch=sm_90 -lineinfo", "-arch=sm_120 -G", "-arch=sm_107a"):
            with self.subTest(options):
                subprocess.run([NEWEST / "nvcc", "-ptx", "k.cu", *options.split()], cwd=self.folder, check=True)
                self.assertEqual(self.diagnostics("k.ptx", status=0), [])
                launch = ("run", "k.ptx", "--device", "cpu", "--grid", "1", "--block", "2", "--", "inout [1f32, 2]")
                self.assertIn("[2, 4]", self.run_program("ptxkit", *launch, status=0).stdout)


if __name__ == "__main__":
    unittest.main()
