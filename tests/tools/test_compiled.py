"""Kernels that nvcc compiles give the answers of host code. See tests/emulator/compiled/kernels.cuh."""

import shutil
import subprocess
import sys
import unittest

from programs import ROOT, ProgramTest

SKIPPED = 77


class Compiled(ProgramTest):
    def output_of(self, *command):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def check(self, name, *variants):
        nvcc = ["nvcc", "-std=c++17", "-w", ROOT / "tests/emulator/compiled" / name]
        self.output_of(*nvcc, "-arch=compute_89", "-DANSWERS", "-Xcompiler=-frounding-math", "-o", "answers")
        blocks = self.output_of("./answers")
        for options in variants:
            with self.subTest(options):
                self.output_of(*nvcc, *options.split(), "-ptx", "-o", "k.ptx")
                self.write("k.ptx", blocks + (self.folder / "k.ptx").read_text())
                result = self.run_program("ptxkit", "test", "--device", "cpu", "k.ptx", status=0)
                self.assertEqual(result.stdout, f"{blocks.count('// ==')} passed, 0 failed, 0 skipped\n")

    def test_scalar(self):
        self.check("scalar.cu", "-arch=sm_75", "-arch=sm_90", "-arch=sm_89 -G")

    def test_cooperation(self):
        self.check("cooperation.cu", "-arch=sm_75", "-arch=sm_89", "-arch=sm_80 -G")

    def test_grids(self):
        self.check("grids.cu", "-arch=sm_80", "-arch=sm_90")

    def test_clusters(self):
        self.check("clusters.cu", "-arch=sm_90", "-arch=sm_90 -G")

    def test_matrices(self):
        self.check("matrices.cu", "-arch=sm_89", "-arch=sm_90")


if __name__ == "__main__":
    if not shutil.which("nvcc"):
        print("skipped: nvcc was not found")
        sys.exit(SKIPPED)
    unittest.main()
