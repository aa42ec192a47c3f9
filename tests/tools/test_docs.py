"""The manual agrees with the programs."""

import re
import shlex
import subprocess
import sys
import unittest

from programs import BIN, ROOT, ProgramTest


class Manual(ProgramTest):
    def test_the_rules_page_is_current(self):
        command = [sys.executable, ROOT / "scripts/rules_page.py", BIN / "ptxlint"]
        page = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        self.assertEqual((ROOT / "docs/rules.md").read_text(), page, "run scripts/rules_page.py > docs/rules.md")

    def test_the_readme_shows_a_real_finding(self):
        name = self.write("examples/scale.ptx", (ROOT / "examples/scale.ptx").read_text())
        self.assertIn(self.ptxlint(name, status=0).stdout.strip(), (ROOT / "README.md").read_text())

    def test_the_first_test_works_as_told(self):
        page = (ROOT / "docs/testing.md").read_text()
        kernel = (ROOT / "examples/saxpy/saxpy.ptx").read_text()
        block = "".join(re.findall(r"^   (//.*\n)", page, re.MULTILINE))
        self.write("saxpy.ptx", block + kernel[kernel.index(".version") :])
        steps = re.findall(r"\$ (ptxkit .*)\n +(.*\n)", page)
        self.assertEqual(len(steps), 2)
        for command, output in steps:
            self.assertEqual(self.run_program(*shlex.split(command), status=0).stdout, output)

    def test_links_lead_somewhere(self):
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")


if __name__ == "__main__":
    unittest.main()
