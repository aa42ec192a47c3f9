"""`ptxkit fmt`. Each tests/editor/layout/NAME.ptx must turn into the NAME.out beside it."""

import re
import unittest

from programs import CLEAN, HEADER, ROOT, ProgramTest

UNTIDY = HEADER + ".visible .entry k() { ret; }"
WORD = re.compile(r'//[^\r\n]*|/\*.*?\*/|"[^"\n]*"|[\w$%]+|\S', re.DOTALL)


class Format(ProgramTest):
    def fmt(self, *arguments, status=0, stdin=""):
        return self.run_program("ptxkit", "fmt", *arguments, status=status, stdin=stdin)

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def test_the_style(self):
        cases = sorted((ROOT / "tests/editor/layout").glob("*.ptx"))
        self.assertTrue(cases)
        for path in cases:
            expected = path.with_suffix(".out").read_text()
            for text in (path.read_text(), expected):
                self.assertEqual(self.fmt("-", stdin=text).stdout, expected, path.name)

    def test_the_kernels_and_examples_are_formatted(self):
        self.assertEqual(self.fmt("--check", ROOT / "ptx", ROOT / "examples").stdout, "")

    def test_other_code_keeps_its_words_and_its_meaning(self):
        folders = ("parser/valid", "lint/pipelines", "lint/protocols", "emulator/cases")
        originals = {
            f"{folder}/{path.name}": path for folder in folders for path in (ROOT / "tests" / folder).glob("*.ptx")
        }
        self.assertGreater(len(originals), 100)
        for name, path in originals.items():
            self.write(name, path.read_bytes())
        self.fmt(".")
        self.fmt("--check", ".")
        for name, path in originals.items():
            self.assertEqual(WORD.findall(self.read(name)), WORD.findall(path.read_bytes().decode()), name)
            before, after = (
                self.run_program("ptxkit", "dump", "--format", "ptx", each, status=0).stdout for each in (path, name)
            )
            self.assertEqual(after, before, name)

    def test_check_changes_nothing(self):
        self.write("src/a.ptx", UNTIDY)
        self.write("src/b.ptx.inc", "#define  A  1")
        self.write("src/c.ptx", CLEAN)
        self.assertEqual(
            self.fmt("--check", "src", status=1).stdout, "would reformat src/a.ptx\nwould reformat src/b.ptx.inc\n"
        )
        self.assertEqual(self.read("src/a.ptx"), UNTIDY)
        self.fmt("src")
        self.assertEqual((self.read("src/a.ptx"), self.read("src/b.ptx.inc")), (CLEAN, "#define A 1\n"))

    def test_a_file_with_a_syntax_error_is_left_as_it_is(self):
        for broken in (UNTIDY.replace(";", ""), UNTIDY + "/*", "#pragma expand\n#if 1\n" + UNTIDY):
            self.write("a.ptx", broken)
            self.write("b.ptx", UNTIDY)
            self.assertIn("a.ptx has syntax errors", self.fmt(".", status=1).stderr)
            self.assertEqual((self.read("a.ptx"), self.read("b.ptx")), (broken, CLEAN))
            self.assertEqual(self.fmt("-", stdin=broken, status=1).stdout, broken)

    def test_an_include_is_checked_for_its_brackets(self):
        for text, message in (("mov.u32  a, f(1;", "never closed"), ("ld.u32  a, [b);", "closes no bracket")):
            self.assertIn(message, self.fmt(self.write("a.ptx.inc", text), status=1).stderr)
            self.assertEqual(self.read("a.ptx.inc"), text)

    def test_a_file_keeps_its_line_ends_its_mode_and_its_links(self):
        path = self.folder / self.write("a.ptx", UNTIDY.replace("\n", "\r\n"))
        path.chmod(0o640)
        (self.folder / "link.ptx").symlink_to("a.ptx")
        self.fmt("link.ptx")
        self.assertEqual(self.read("a.ptx"), CLEAN.replace("\n", "\r\n"))
        self.assertEqual((path.stat().st_mode & 0o777, (self.folder / "link.ptx").is_symlink()), (0o640, True))

    def test_a_missing_file_is_named(self):
        self.assertIn("none.ptx", self.fmt("none.ptx", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
