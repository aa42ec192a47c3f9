"""The files that the programs write, and what they say when they cannot."""

import json
import os
import resource
import stat
import subprocess
import unittest

from programs import BIN, CLEAN, WARNS, ProgramTest

SOURCE = "__global__ void k() {}\n"
TWO = CLEAN + ".entry other() { ret; }\n"


class Outputs(ProgramTest):
    def record(self, name, status):
        return self.ptxlint("--write-baseline", name, self.write("k.ptx", WARNS), status=status)

    def text(self, name):
        return (self.folder / name).read_text()

    def test_a_file_of_another_kind_is_kept(self):
        others = {"k.cu": SOURCE, "ptxlint.toml": "[rules]\n", "package.json": '{"version": 1, "name": "k"}'}
        for name, text in others.items():
            self.assertIn("it is not a baseline", self.record(self.write(name, text), 2).stderr)
            self.assertEqual(self.text(name), text)
        self.write("k.ptx", CLEAN)
        self.assertIn("not a header", self.run_program("ptxkit_embed", "k.ptx", "k", "k.cu", status=1).stderr)
        self.write("two_001.ptx", SOURCE)
        split = self.run_program("ptxkit", "split", "--out", ".", self.write("two.ptx", TWO), status=2)
        self.assertIn("it is not PTX", split.stderr)
        self.assertEqual((self.text("k.cu"), self.text("two_001.ptx")), (SOURCE, SOURCE))

    def test_an_input_is_kept_under_any_name(self):
        self.write("k.ptx", WARNS)
        os.link(self.folder / "k.ptx", self.folder / "hard.json")
        (self.folder / "soft.json").symlink_to("k.ptx")
        for name in ("hard.json", "soft.json"):
            self.assertIn("one of the inputs", self.record(name, 2).stderr)
        self.assertEqual(self.text("k.ptx"), WARNS)
        self.write("k.ptx", CLEAN)
        self.assertIn("one of the inputs", self.run_program("ptxkit_embed", "k.ptx", "k", "k.ptx", status=1).stderr)

    def test_an_empty_or_conflicted_baseline_is_replaced(self):
        self.record("known.json", 0)
        written = self.text("known.json")
        for old in ("", "{}\n", f"<<<<<<< ours\n{written}=======\n>>>>>>> theirs\n"):
            self.record(self.write("known.json", old), 0)
            self.assertEqual(self.text("known.json"), written)

    def test_a_link_stays_a_link_and_permissions_stay(self):
        link, file = self.folder / "link.json", self.folder / "real.json"
        link.symlink_to("real.json")
        self.record("link.json", 0)
        file.write_text("")
        file.chmod(0o640)
        self.record("link.json", 0)
        self.assertEqual((link.is_symlink(), stat.S_IMODE(file.stat().st_mode)), (True, 0o640))
        self.assertEqual(len(json.loads(file.read_text())["findings"]), 1)

    def test_a_stream_is_written_as_it_is(self):
        self.assertEqual(len(json.loads(self.record("/dev/stdout", 0).stdout)["findings"]), 1)
        with (self.folder / self.write("log", "before\n")).open("a") as log:
            command = [BIN / "ptxlint", "--ptxas", "off", "--write-baseline", "/dev/stdout", "k.ptx"]
            subprocess.run(command, cwd=self.folder, stdout=log, stderr=subprocess.DEVNULL, check=True)
        self.assertRegex(self.text("log"), r'^before\n\{\n  "version"')

    def test_a_place_that_cannot_be_written_is_refused_before_any_work(self):
        for name, cause in (("none/known.json", "No such file"), (".", "Is a directory")):
            self.assertRegex(self.record(name, 2).stderr, f"^ptxlint: error: cannot write .*{cause}.*\n$")

    def test_a_limit_on_file_size_leaves_nothing_behind(self):
        result = subprocess.run(
            [BIN / "ptxkit", "split", "--out", "parts", self.write("two.ptx", TWO)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)),
        )
        self.assertEqual((result.returncode, os.listdir(self.folder / "parts")), (2, []))
        self.assertIn("File too large", result.stderr)

    def test_a_full_standard_output_is_named(self):
        self.write("k.ptx", WARNS)
        commands = ("ptxlint k.ptx", "ptxlint --format sarif k.ptx", "ptxlint --help", "ptxkit tokenize k.ptx")
        for program, *arguments in map(str.split, commands):
            with self.subTest(arguments), open("/dev/full", "w") as full:
                command = [BIN / program, *arguments]
                result = subprocess.run(command, cwd=self.folder, stdout=full, stderr=subprocess.PIPE, text=True)
                self.assertEqual(result.returncode, 2)
                self.assertIn("cannot write to standard output: No space left", result.stderr)

    def test_names_cannot_command_a_terminal_or_a_ci_service(self):
        text = WARNS.replace("d, d;", "d, d; // ##[error]x")
        for name in ("::error::x.ptx", "  ::error::x.ptx", "a\n::error::\x1b[2J.ptx", "##[error]x.ptx", "##vso[x].ptx"):
            self.write(name, text)
            results = [self.run_program("ptxkit", "split", "--out", ".", "--", name, f"{name}.gone", status=2)]
            results.append(self.run_program("ptxkit_embed", name, "k", "k.h", status=1))
            results.append(self.run_program("ptxkit_embed", f"{name}.gone", "k", "k.h", status=1))
            for format in ("text", "short", "json", "sarif", "markdown", "github"):
                results.append(self.ptxlint("--format", format, "--", name, f"{name}.gone", status=2))
            for result in results:
                self.assertNotRegex(result.stdout + result.stderr, r"(?m)^\s*::error::|\x1b|##\w*\[", result.args)
            self.assertEqual(self.diagnostics("--", name, status=0)[0]["file"], name)
        self.assertRegex(self.ptxlint("--format", "short", "::error::x.ptx", status=0).stdout, r"^\./::error::x.ptx:7:")


if __name__ == "__main__":
    unittest.main()
