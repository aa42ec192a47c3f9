"""Inputs, formats and exit statuses."""

import os
import unittest

from programs import CLEAN, HEADER, INVALID, WARNS, ProgramTest, in_f64


class Reports(ProgramTest):
    def test_exit_statuses(self):
        self.assertEqual(self.ptxlint(self.write("clean.ptx", CLEAN), status=0).stdout, "")
        self.ptxlint(self.write("warns.ptx", WARNS), status=0)
        self.ptxlint(self.write("invalid.ptx", INVALID), status=1)
        self.assertIn("no input", self.ptxlint(status=2).stderr)
        for wrong in (["--nonsense"], ["--format", "xml"], ["--arch", "sm_85"], ["-j", "0"]):
            self.ptxlint(*wrong, "clean.ptx", status=2)

    def test_json_has_the_documented_fields(self):
        text = WARNS.replace("    add", "    .loc 1 12 5\n    add") + '.file 1 "k.cu"\n'
        [found] = self.diagnostics(self.write("k.ptx", text), status=0)
        self.assertIn("'k' has 1 double-precision instruction", found.pop("message"))
        self.assertIn("f32", found.pop("help"))
        place = {"file": "k.ptx", "line": 8, "column": 5, "end_line": 8, "end_column": 21}
        rest = {"severity": "warning", "rule": "double-precision-use", "function": "_Z1kv"}
        self.assertEqual(found, place | rest | {"source": {"file": "k.cu", "line": 12, "column": 5}})

    def test_reports_go_to_standard_output_and_the_summary_to_standard_error(self):
        result = self.ptxlint("--format", "short", "-", stdin=INVALID, status=1)
        self.assertEqual(result.stdout, "<stdin>:6:5: error[invalid-ptx]: unknown instruction 'frobnicate'\n")
        self.assertEqual(result.stderr, "ptxlint: 1 error, 0 warnings in 1 file, without ptxas\n")

    def test_standard_input_can_stand_for_a_file(self):
        self.write("project/ptxlint.toml", '[rules]\ndouble-precision-use = "deny"\n')
        self.write("project/k.ptx", CLEAN)
        self.write("project/header.ptx.inc", HEADER)
        text = '#pragma expand\n#include "header.ptx.inc"\n' + in_f64("k")
        result = self.ptxlint("--format", "short", "--stdin-filename", "project/k.ptx", stdin=text, status=1)
        self.assertIn("project/k.ptx:6:16: error[double-precision-use]", result.stdout)

    def test_an_error_silences_the_rules_only_in_its_own_function(self):
        for mistake in ("frobnicate;", "add.f64 d, , d;", "add.f64 d, d, missing;", "add.f64 d, d, d", ".reg .b32;"):
            text = HEADER + in_f64("before") + in_f64("broken", mistake) + in_f64("after")
            found = self.diagnostics(self.write("k.ptx", text), status=1)
            warned = [each["function"] for each in found if each["rule"] != "invalid-ptx"]
            self.assertEqual(warned, ["before", "after"], mistake)

    def test_folders_are_searched_in_a_stable_order(self):
        names = [
            self.write(f"d/{index // 10}/{index:02}.ptx", WARNS + "\n" * (40 - index) * 9999) for index in range(40)
        ]
        self.write("d/notes.txt", "not PTX")
        self.assertEqual([found["file"] for found in self.diagnostics("-j", "8", "d", names[3], status=0)], names)

    def test_a_missing_file_or_empty_folder_hides_nothing(self):
        (self.folder / "empty").mkdir()
        result = self.ptxlint("missing.ptx", "empty", self.write("warns.ptx", WARNS), status=2)
        self.assertIn("double-precision-use", result.stdout)
        self.assertIn("cannot read missing.ptx: No such file", result.stderr)
        self.assertIn("no .ptx files in empty", result.stderr)

    def test_linked_folders_are_searched_once(self):
        for name in ("project/own/a.ptx", "elsewhere/b.ptx", "elsewhere/sub/c.ptx", "sibling.ptx"):
            self.write(name, WARNS)
        links = {"alias": "own", "first": "../elsewhere/sub", "kernels": "../elsewhere", "own/loop": "..", "up": ".."}
        for name, target in links.items():
            (self.folder / "project" / name).symlink_to(target)
        files = [found["file"] for found in self.diagnostics("project", status=0)]
        self.assertEqual(files, ["project/own/a.ptx", "project/first/c.ptx", "project/kernels/b.ptx"])
        self.assertIn("skipped project/up: it links to a folder above", self.ptxlint("project", status=0).stderr)

    def test_what_a_search_skips_is_said(self):
        for name in ("d/k.ptx", "d/OLD.PTX", "d/libk.so.1", "d/notes.txt"):
            self.write(name, CLEAN)
        (self.folder / "d/broken").symlink_to("none")
        os.mkfifo(self.folder / "d/pipe.ptx")
        notes = self.ptxlint("d", status=0).stderr.splitlines()[:-1]
        for note, name in zip(notes, ("OLD.PTX", "broken", "pipe.ptx", "libk.so.1"), strict=True):
            self.assertRegex(note, f"note: skipped .*d/{name}: ")

    def test_arch_checks_each_gpu(self):
        name = self.write("k.ptx", CLEAN.replace("7.0", "8.0").replace("sm_75", "sm_90a"))
        self.ptxlint("--arch", "sm_90", name, status=0)
        found = self.diagnostics("--arch", "sm_80", "--arch", "sm_90a", "--arch", "sm_120", name, status=1)
        self.assertEqual([(each["line"], each["message"].split()[-1]) for each in found], [(2, "sm_80"), (2, "sm_120")])

    def test_rules_are_listed_and_explained(self):
        self.assertIn("register-spills          warn", self.ptxlint("--list-rules", status=0).stdout)
        self.assertIn("cvt.f64.f32", self.ptxlint("--explain", "double_precision_use", status=0).stdout)
        self.assertIn("would reject", self.ptxlint("--explain", "invalid-ptx", status=0).stdout)
        self.assertIn("did you mean 'register-spills'", self.ptxlint("--explain", "spills", status=2).stderr)

    def test_verbose_and_dump_assembly_are_notes(self):
        text = (
            HEADER
            + ".const .align 4 .b8 c[24];\n"
            + ".entry k() { .shared .u32 s[8]; .reg .u32 r; ld.const.u32 r, [c]; st.shared.u32 [s], r; }"
        )
        found = self.diagnostics("-W", "all", "-D", "warnings", self.write("k.ptx", text), status=0)
        self.assertEqual(
            [(each["rule"], each["severity"]) for each in found], [("verbose", "note"), ("dump-assembly", "note")]
        )
        self.assertIn("32 bytes shared, 24 bytes constant", found[0]["message"])
        self.assertTrue(found[0]["estimate"])
        self.assertIn("    st.shared.u32 [s], r;\n", found[1]["message"])


class FilesAsPeopleSaveThem(ProgramTest):
    def test_harmless_differences_change_nothing(self):
        variants = {
            "crlf.ptx": WARNS.replace("\n", "\r\n"),
            "tabs.ptx": WARNS.replace("    ", "\t"),
            "unended.ptx": WARNS.rstrip(),
            "nul.ptx": WARNS + "\0\0",
            "caf\u00e9 au lait/$(k) 'x'.ptx": WARNS,
        }
        for name, text in variants.items():
            for ptxas in ("off", "auto"):
                with self.subTest(name=name, ptxas=ptxas):
                    [found] = self.diagnostics(self.write(name, text), status=0, ptxas=ptxas)
                    self.assertEqual((found["file"], found["line"], found["rule"]), (name, 7, "double-precision-use"))

    def test_what_ptxas_cannot_read_is_named(self):
        causes = {
            "byte-order mark": b"\xef\xbb\xbf" + CLEAN.encode(),
            "UTF-16": CLEAN.encode("utf-16"),
            "encoded as UTF-16": CLEAN.encode("utf-16-be"),
            "non-ASCII": CLEAN + "// \u00b5s\n",
            "non-ASCII byte": CLEAN.replace("    ret", "\u00a0ret"),
            "empty": "",
            "#include": '#include "header.h"\n' + CLEAN,
            "NUL": CLEAN + "\0" + CLEAN,
            "cubin": b"\x7fELF\x02\x01",
        }
        for cause, contents in causes.items():
            with self.subTest(cause):
                [found] = self.diagnostics(self.write("k.ptx", contents), status=1)
                self.assertEqual(found["rule"], "invalid-ptx")
                self.assertIn(cause, found["message"])


if __name__ == "__main__":
    unittest.main()
