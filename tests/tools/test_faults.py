"""The rules find faults in what nvcc makes, and are quiet on the correct twins."""

import re
import shutil
import subprocess
import sys
import unittest

from programs import ROOT, ProgramTest

SOURCE = ROOT / "tests/lint/compiled/faults.cu"


class CompiledFaults(ProgramTest):
    maxDiff = None

    def findings(self, *flags):
        subprocess.run(["nvcc", "-arch=sm_90", "-ptx", "-w", *flags, SOURCE, "-o", self.folder / "k.ptx"], check=True)
        found = self.diagnostics("k.ptx", status=0)
        return {(each["function"], each["rule"]) for each in found if each["rule"] != "double-precision-use"}

    def test_each_fault_is_found_by_its_rule(self):
        names = re.findall(
            r"^KERNEL .*?((\w+?)__[a-z]\w+)\(", SOURCE.read_text().replace("__launch_bounds__", ""), re.M
        )
        expected = {(name, rule.replace("_", "-")) for name, rule in names}
        self.assertGreater(len(expected), 25)
        self.assertEqual(self.findings("-DFAULTY"), expected)

    def test_the_correct_twins_have_no_finding(self):
        self.assertEqual(self.findings(), set())


if __name__ == "__main__":
    if shutil.which("nvcc") is None:
        print("skipped: nvcc was not found")
        sys.exit(77)
    unittest.main()
