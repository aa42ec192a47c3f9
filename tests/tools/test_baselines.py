"""Adopting a baseline, and what counts as new afterwards."""

import json
import os
import re
import resource
import subprocess
import unittest

from programs import BIN, CLEAN, HEADER, INVALID, ROOT, WARNS, ProgramTest, in_f64, kernel

DECLARATIONS = [".shared .align 4 .u32 s[8];", ".reg .u32 %r<99>;"]
MISALIGNED = "ld.shared.u32 %r1, [s+2];"
OVERRUN = "ld.shared.u32 %r2, [s+32];"


class Baselines(ProgramTest):
    def adopt(self, *paths):
        return self.ptxlint("-D", "warnings", "--write-baseline", "known.json", *paths, status=0)

    def new(self, *paths, status):
        found = self.diagnostics("-D", "warnings", "--baseline", "known.json", *paths, status=status)
        return [(each["file"], each["line"], each["rule"]) for each in found]

    def stored(self):
        return (self.folder / "known.json").read_text()

    def test_after_code_moves_only_the_added_fault_fails(self):
        faulty = kernel("faulty", *DECLARATIONS, MISALIGNED, OVERRUN)
        self.write("src/a.ptx", HEADER + in_f64("wide") + faulty + in_f64("leaves"))
        self.ptxlint("-D", "warnings", "src", status=1)
        self.assertIn("wrote 4 findings and the resources of 3 kernels", self.adopt("src").stderr)

        faulty = re.sub(r"%r(\d)", r"%r4\1", faulty).replace("    ld", "\n    mov.u32 %r9, 0;\n\tld")
        moved = HEADER + "// moved\n" * 9 + faulty + in_f64("wide", "mul.f64 d, 3.0, 3.0;")
        self.write("src/a.ptx", moved)
        self.write("src/b.ptx", HEADER + in_f64("leaves"))
        self.assertEqual(self.new("src", status=0), [])

        fault = "st.shared.u32 [s+6], 0;"
        self.write("src/a.ptx", changed := moved.replace("\tld", f"{fault}\n\tld", 1))
        line = changed.splitlines().index(fault) + 1
        self.assertEqual(self.new("src", status=1), [("src/a.ptx", line, "misaligned-access")])

    def test_of_two_findings_that_look_alike_the_new_one_is_shown(self):
        old = ["add.u32 %r5, 1, 2;", "add.u32 %r6, 3, 4;", MISALIGNED]
        self.adopt(self.write("k.ptx", HEADER + kernel("k", *DECLARATIONS, *old)))
        self.write("k.ptx", HEADER + kernel("k", *DECLARATIONS, MISALIGNED, *old))
        self.assertEqual(self.new("k.ptx", status=1), [("k.ptx", 8, "misaligned-access")])

    def test_a_copy_is_new_but_a_renamed_file_is_not(self):
        self.adopt(self.write("b.ptx", WARNS))
        self.write("a.ptx", WARNS)
        for paths in (["a.ptx"], ["a.ptx", "b.ptx"]):
            self.assertEqual(self.new(*paths, status=1), [("a.ptx", 7, "double-precision-use")])
        (self.folder / "b.ptx").unlink()
        self.assertEqual(self.new("a.ptx", status=0), [])

    def test_names_that_change_with_each_build_are_known(self):
        anonymous, internal = "_ZN13_GLOBAL__N_{}1kEv", "_ZN12_INTERNAL_{}1kEv"
        cuda = (anonymous, internal, "__nv_static_4__a{}__Z1kv", "_ZN3cub11CUB_3_SM_{}1kEv", "_Z1kIZ1fvEUlvE{}_Evv")
        for name in (*cuda, "_ZN1a1kB3v{}Ev", "_ZN1a1k17h00000000000000{}E", "_RNvCsab{}_1a1k"):
            self.adopt(self.write("k.ptx", HEADER + in_f64(name.format(11))))
            self.write("k.ptx", HEADER + in_f64(name.format(22)))
            self.assertEqual(self.new("k.ptx", status=0), [], name)

    def test_a_kernel_over_budget_may_shrink_but_not_grow(self):
        self.write("ptxlint.toml", "[[budget]]\nshared = 4\n")
        text = HEADER + kernel("k", *DECLARATIONS, "st.shared.u32 [s], 0;")
        self.adopt(self.write("k.ptx", text))
        self.assertEqual(self.new(self.write("k.ptx", text.replace("s[8]", "s[7]")), status=0), [])
        self.assertEqual(self.new(self.write("k.ptx", text.replace("s[8]", "s[9]")), status=1)[0][2], "over-budget")

    def test_overloads_over_budget_each_find_their_entry(self):
        self.write("ptxlint.toml", "[[budget]]\nshared = 4\n")
        small = kernel("_Z1kv", *DECLARATIONS, "st.shared.u32 [s], 0;")
        self.adopt(self.write("k.ptx", HEADER + small + small.replace("kv", "ki").replace("s[8]", "s[64]")))
        self.assertEqual(self.new("k.ptx", status=0), [])

    def test_an_overload_does_not_inherit_anothers_entry(self):
        self.adopt(self.write("k.ptx", HEADER + in_f64("_Z1kPd") + kernel("_Z1kPf", "ret;")))
        self.assertEqual(
            [each["parameters"] for each in json.loads(self.stored())["kernels"]], ["(double*)", "(float*)"]
        )
        self.write("k.ptx", HEADER + kernel("_Z1kPd", "ret;") + in_f64("_Z1kPf"))
        self.assertEqual(self.new("k.ptx", status=1), [("k.ptx", 11, "double-precision-use")])
        (self.folder / "k.ptx").rename(self.folder / "moved.ptx")
        self.assertEqual(self.new("moved.ptx", status=1), [("moved.ptx", 11, "double-precision-use")])
        # But a function may gain a parameter.
        self.write("moved.ptx", HEADER + in_f64("_Z1kPdi") + kernel("_Z1kPf", "ret;"))
        self.assertEqual(self.new("moved.ptx", status=0), [])

    def test_a_small_overload_is_not_hidden_by_a_large_one(self):
        small = kernel("_Z1kv", *DECLARATIONS, "st.shared.u32 [s], 0;")
        large = small.replace("kv", "ki").replace("s[8]", "s[64]")
        self.adopt(self.write("k.ptx", HEADER + small + large))
        self.write("k.ptx", HEADER + small.replace("s[8]", "s[9]") + large)
        page = self.ptxlint("--format", "markdown", "--baseline", "known.json", "k.ptx", status=0).stdout
        self.assertRegex(page, r"--- \|\n\| <code>k\(\)</code>.* 32 → \*\*36\*\* \(\+4\) \|\n\n")

    def test_stored_entries_without_parameters_serve_all_overloads(self):
        folder = ROOT / "tests/lint/stored"
        arguments = ["--format", "markdown", "--baseline", folder / "overloads.v1.json", folder / "overloads.ptx"]
        result = self.ptxlint("-D", "double-precision-use", *arguments, status=0)
        self.assertIn("2 known, 0 gone", result.stderr)
        self.assertNotRegex(result.stdout, "new\\)|removed|256|32")

    def test_after_a_folder_is_renamed_each_entry_serves_one_file(self):
        for at in range(50):
            self.write(f"old/{at:02}.ptx", WARNS)
        self.adopt("old")
        (self.folder / "old").rename(self.folder / "new")
        self.assertEqual(self.new("new", status=0), [])
        self.write("new/50.ptx", WARNS)
        self.assertEqual(self.new("new", status=1), [("new/50.ptx", 7, "double-precision-use")])

    def test_a_function_may_have_many_findings(self):
        reads = [f"ld.shared.u32 %r{at}, [s+{32 + 4 * at}];" for at in range(12)]
        self.adopt(self.write("k.ptx", HEADER + kernel("k", *DECLARATIONS, *reads[:11])))
        self.assertEqual(self.new(self.write("k.ptx", HEADER + kernel("k", *DECLARATIONS, *reads[1:11])), status=0), [])
        self.assertEqual(len(self.new(self.write("k.ptx", HEADER + kernel("k", *DECLARATIONS, *reads)), status=1)), 1)

    def test_what_a_deleted_file_held_is_gone(self):
        self.adopt(self.write("a.ptx", CLEAN), self.write("b.ptx", HEADER + in_f64("other")))
        self.assertIn("0 gone", self.ptxlint("--baseline", "known.json", "a.ptx", status=0).stderr)
        (self.folder / "b.ptx").unlink()
        self.assertIn("1 gone", self.ptxlint("--baseline", "known.json", "a.ptx", status=0).stderr)

    def test_markdown_shows_what_a_change_did(self):
        shares = kernel("grows", *DECLARATIONS, "st.shared.u32 [s], 0;")
        self.adopt(self.write("k.ptx", HEADER + shares + in_f64("goes") + kernel("stays", "ret;")))
        self.write(
            "k.ptx", HEADER + shares.replace("s[8]", "s[64]") + kernel("stays", "ret;") + kernel("comes", "ret;")
        )
        result = self.ptxlint("--format", "markdown", "--baseline", "known.json", "k.ptx", status=0)
        self.assertRegex(
            result.stdout, r"grows.*sm_75.* 32 → \*\*256\*\* \(\+224\) \|\n.*comes.*new.*\n.*goes.*removed"
        )
        self.assertNotIn("stays", result.stdout)
        self.assertIn("0 known, 1 gone", result.stderr)

    def test_the_file_is_sorted_and_the_same_from_any_folder(self):
        self.write("b.ptx", HEADER + in_f64("z") + in_f64("a"))
        self.write("sub/a.ptx", WARNS)
        self.adopt("sub/a.ptx", "b.ptx")
        first = self.stored()
        stored = json.loads(first)
        self.assertEqual(stored["version"], 1)
        order = [(each["file"], each["function"]) for each in stored["findings"]]
        self.assertEqual(order, [("b.ptx", "a"), ("b.ptx", "z"), ("sub/a.ptx", "k")])
        command = [BIN / "ptxlint", "--ptxas", "off", "--write-baseline", "../known.json", self.folder]
        subprocess.run(command, cwd=self.folder / "sub", check=True, capture_output=True)
        self.assertEqual(self.stored(), first)

    def test_version_1_still_opens_and_matches(self):
        folder = ROOT / "tests/lint/stored"
        arguments = ["--baseline", folder / "baseline.v1.json", folder / "findings.ptx"]
        result = self.ptxlint("-D", "warnings", *arguments, status=0)
        known = len(json.loads((folder / "baseline.v1.json").read_text())["findings"])
        self.assertIn(f"{known} known, 0 gone", result.stderr)

    def test_a_failed_write_keeps_the_old_file(self):
        self.adopt(self.write("k.ptx", WARNS))
        before = self.stored()
        self.write("k.ptx", HEADER + "".join(in_f64(f"k{at}") for at in range(99)))
        result = subprocess.run(
            [BIN / "ptxlint", "--ptxas", "off", "--write-baseline", "known.json", "k.ptx"],
            cwd=self.folder,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
            restore_signals=False,  # Python ignores SIGXFSZ, so the write fails as on a full disk.
        )
        self.assertEqual((result.returncode, self.stored()), (2, before))
        self.assertIn("cannot write known.json", result.stderr)
        self.assertEqual(sorted(os.listdir(self.folder)), ["k.ptx", "known.json"])

    def test_nothing_is_written_unless_every_input_was_checked(self):
        self.adopt(self.write("k.ptx", WARNS))
        before = self.stored()
        for other, status in ((self.write("bad.ptx", INVALID), 1), ("none.ptx", 2)):
            self.assertIn(
                "was not written", self.ptxlint("--write-baseline", "known.json", other, status=status).stderr
            )
            self.assertEqual(self.stored(), before)
        self.assertEqual(self.new("bad.ptx", status=1), [("bad.ptx", 6, "invalid-ptx")])
        for input in ("k.ptx", self.write("libk.a", "!<arch>\n")):
            self.assertIn("would overwrite", self.ptxlint("--write-baseline", input, "bad.ptx", status=2).stderr)

    def test_what_is_not_a_baseline_is_refused(self):
        self.write("k.ptx", CLEAN)
        self.assertIn("cannot read none.json", self.ptxlint("--baseline", "none.json", "k.ptx", status=2).stderr)
        files = {
            "": "not a baseline",
            "<<<<<<< HEAD": "line 1",
            "[" * 100_000: "nested too deeply",
            '{"version": 2}': "of version 2",
            '{"version": 1, "diagnostics": []}': "'findings' not found",
            '{"version": 1, "findings": [{"file": 1}], "kernels": []}': "entry 1 of 'findings', 'file' is not a string",
            '{"version": 1, "findings": [], "kernels": [{"file": "k"}]}': "1 of 'kernels', key 'kernel' not found",
        }
        for text, message in files.items():
            self.assertIn(message, self.ptxlint("--baseline", self.write("b.json", text), "k.ptx", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
