"""The hook, under pre-commit itself and set up as the manual says."""

import os
import re
import shutil
import subprocess
import sys
import unittest

from programs import BIN, CLEAN, ROOT, WARNS, ProgramTest


class Hook(ProgramTest):
    def commit(self, repository):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "test"], ["tag", "-f", "v0"]):
            subprocess.run(["git", *command], cwd=self.folder / repository, check=True, capture_output=True)

    def hook(self):
        self.commit("project")
        environment = os.environ | {
            "PATH": f"{BIN}:{os.environ['PATH']}",
            "PRE_COMMIT_HOME": str(self.folder / "cache"),
        }
        command = ["pre-commit", "run", "--all-files"]
        return subprocess.run(command, cwd=self.folder / "project", env=environment, capture_output=True, text=True)

    def test_a_denied_finding_or_an_untidy_file_stops_the_commit(self):
        self.write("ptxkit/.pre-commit-hooks.yaml", (ROOT / ".pre-commit-hooks.yaml").read_text())
        self.commit("ptxkit")
        config = re.search(r"```yaml\n(repos:.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]
        config = config.replace("PTXKIT_GIT_URL", str(self.folder / "ptxkit")).replace("PTXKIT_COMMIT", "v0")
        self.write("project/.pre-commit-config.yaml", config)
        self.write("project/notes.txt", "not PTX")
        self.write("project/a b.ptx", CLEAN)
        self.assertRegex(self.hook().stdout, r"ptxlint\.+Passed")
        self.write("project/a b.ptx", WARNS)
        result = self.hook()
        self.assertEqual(result.returncode, 1)
        self.assertIn("error[double-precision-use]", result.stdout)
        self.write("project/a b.ptx", CLEAN.replace("    ret", "ret"))
        self.assertRegex(self.hook().stdout, r"ptxkit fmt\.+Failed")
        self.assertEqual((self.folder / "project/a b.ptx").read_text(), CLEAN)


if __name__ == "__main__":
    if shutil.which("pre-commit") is None:
        print("skipped: pre-commit was not found")
        sys.exit(77)
    unittest.main()
