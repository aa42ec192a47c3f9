"""Builds CMake projects that use ptxkit, as their owners would."""

import os
import re
import shutil
import subprocess
import sys
import unittest

from programs import BIN, ROOT, ProgramTest

BUILD = BIN.parent
SAXPY = ROOT / "examples/saxpy"
SKIPPED = 77


def example(containing):
    """The one block of the pages on installing and on CMake that has this text."""
    pages = (ROOT / "docs/install.md").read_text() + (ROOT / "docs/cmake.md").read_text()
    blocks = re.findall(r"^```\w+\n(.*?)^```", pages, re.MULTILINE | re.DOTALL)
    (block,) = [block for block in blocks if containing in block]
    return block


def main(needs=()):
    for program in needs:
        if not shutil.which(program):
            print(f"skipped: {program} was not found")
            sys.exit(SKIPPED)
    unittest.main()


class ProjectTest(ProgramTest):
    """The project lies in `source`, and is built in `build`. Every path has a space in it."""

    def setUp(self):
        super().setUp()
        self.folder /= "a project"
        self.source = self.folder / "source"
        self.build = self.folder / "build"
        self.prefix = self.folder / "prefix"
        self.source.mkdir(parents=True)

    def call(self, *command, fails=False, cwd=None, **environment):
        result = subprocess.run(
            command,
            cwd=cwd or self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            env=os.environ | environment,
        )
        self.assertEqual(result.returncode != 0, fails, result.stdout)
        return result.stdout

    def follow_the_manual(self, program):
        """Runs its command line as in the checkout, with the test's folder for a home."""
        (self.folder / "checkout").mkdir()
        (self.folder / "checkout/build").symlink_to(BUILD)
        (line,) = [line for line in example("cpack").splitlines() if line.startswith(program)]
        self.call("bash", "-c", line, cwd=self.folder / "checkout", HOME=str(self.folder))

    def install(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.prefix)

    def write_project(self, *parts, languages="CXX"):
        start = f"cmake_minimum_required(VERSION 3.22)\nproject(user LANGUAGES {languages})\n"
        self.write("source/CMakeLists.txt", start + "\n".join(parts))

    def configure(self, *options, generator="Ninja", source=None, fails=False):
        paths = ["-S", source or self.source, "-B", self.build, f"-DCMAKE_PREFIX_PATH={self.prefix}"]
        return self.call("cmake", "-G", generator, *paths, *options, fails=fails)

    def make(self, *options, fails=False):
        return self.call("cmake", "--build", self.build, "-j", str(os.cpu_count()), *options, fails=fails)

    def check_lints(self, ptxlint):
        shutil.copy(ROOT / "examples/scale.ptx", self.folder)
        self.assertIn("warning[double-precision-use]", self.call(ptxlint, "scale.ptx"))

    def check_runs(self, saxpy):
        self.assertIn("1048576 of 1048576 values are right", self.call(saxpy, cwd="/"))

    def check_prefix(self):
        """Lints and tests a file, and builds saxpy, which then runs with neither the prefix nor its own source."""
        shutil.copytree(SAXPY, self.folder / "saxpy")
        self.check_lints(self.prefix / "bin/ptxlint")
        self.assertIn("0 errors", self.call(self.prefix / "bin/ptxlint", ROOT / "tests/fuzz/inputs/binary/archive"))
        for program in ("ptxlint", "ptxkit"):
            needed = self.call("readelf", "--dynamic", self.prefix / "bin" / program)
            self.assertNotRegex(needed, r"lib(elf|zstd|lz4)\.so")
        self.assertIn(" 0 failed", self.call(self.prefix / "bin/ptxkit", "test", "--device", "cpu", "saxpy"))
        self.configure(source=self.folder / "saxpy")
        self.assertIn(f"ptxkit_DIR:PATH={self.prefix}/", (self.build / "CMakeCache.txt").read_text())
        self.make()
        shutil.rmtree(self.prefix)
        shutil.rmtree(self.folder / "saxpy")
        self.check_runs(self.build / "saxpy")
