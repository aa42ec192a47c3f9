"""Runs the built programs as a user would, in a fresh folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PTXKIT_BIN", ROOT / "build/bin"))

HEADER = ".version 7.0\n.target sm_75\n.address_size 64\n"
CLEAN = HEADER + ".visible .entry k()\n{\n    ret;\n}\n"
WARNS = HEADER + ".visible .entry _Z1kv()\n{\n    .reg .f64 d;\n    add.f64 d, d, d;\n}\n"
INVALID = HEADER + ".visible .entry k()\n{\n    frobnicate;\n}\n"


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return name

    def run_program(self, program, *arguments, status, stdin=""):
        result = subprocess.run(
            [BIN / program, *arguments], cwd=self.folder, input=stdin, capture_output=True, text=True, timeout=120
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def ptxlint(self, *arguments, status, stdin="", ptxas="off"):
        return self.run_program("ptxlint", "--ptxas", ptxas, *arguments, status=status, stdin=stdin)

    def diagnostics(self, *arguments, status, ptxas="off"):
        report = json.loads(self.ptxlint("--format", "json", *arguments, status=status, ptxas=ptxas).stdout)
        self.assertEqual(report["version"], 1)
        return report["diagnostics"]
