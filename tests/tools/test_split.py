"""`ptxkit split`."""

import os
import re
import shutil
import unittest

from programs import CLEAN, HEADER, INVALID, ROOT, SCALE, ProgramTest, block

TWO = CLEAN + ".entry other() { ret; }\n"
LIBRARY = (ROOT / "tests/isa/library.ptx").read_text()


class Split(ProgramTest):
    def split(self, *arguments, status=0, stdin=""):
        result = self.run_program("ptxkit", "split", "--out", "parts", *arguments, status=status, stdin=stdin)
        self.warnings = result.stderr
        return result.stdout.splitlines()

    def texts(self, *arguments):
        return [(self.folder / path).read_text() for path in self.split(*arguments)]

    def test_a_part_has_just_what_its_kernel_reaches(self):
        parts = self.texts(self.write("library.ptx", LIBRARY))
        names = [" ".join(sorted(set(re.findall(r"\bthe_(\w+)", part)))) for part in parts]
        self.assertEqual(
            names,
            [
                "alias caller counter first_file helper leaf",
                "counter inlined_file inlined_name second_file table table_user target",
                "precise",
            ],
        )
        self.assertTrue(all(part.startswith("// A licence.") for part in parts))
        self.assertNotIn("unused", "".join(parts))
        self.assertIn("2 parts each get their own copy of the writable global 'the_counter'", self.warnings)
        self.assertNotIn("the_table", self.warnings)
        self.assertIn("keep only their line numbers", self.warnings)
        self.ptxlint("-D", "double-precision-use", "parts", status=0, ptxas="auto")

    def test_max_entries(self):
        self.write("library.ptx", LIBRARY)
        self.assertEqual([text.count(".entry") for text in self.texts("library.ptx", "--max-entries", "2")], [2, 1])
        self.assertNotIn("the_counter", self.warnings)
        self.assertEqual(self.split("library.ptx", "--max-entries", "3"), ["library.ptx"])
        self.split("library.ptx", "--max-entries", "0", status=2)

    def test_test_blocks_go_with_their_kernels(self):
        self.write("in put/x.in", "[1f32] out [1]f32 3f32 1u32")
        self.write("in put/y.out", "[3f32]")
        top = block("tags { t }", "entry: scale twin", "launch { block 1 }", "input @ x.in", "output @y.out")
        twin = block("entry: twin", "input @x.in output { [4f32] }") + SCALE.removeprefix(HEADER).replace(
            "scale", "twin"
        )
        self.split(self.write("in put/k.ptx", top + SCALE + twin + block("entry: scale", "structure { mul 1 }")))
        self.assertEqual(self.warnings, "")
        for part, status, summary in [("000", 0, "2 passed, 0 failed"), ("001", 1, "1 passed, 1 failed")]:
            result = self.run_program("ptxkit", "test", "--device=cpu", "--tag=t", f"parts/k_{part}.ptx", status=status)
            self.assertIn(summary, result.stdout)
        self.split(self.write("k.ptx", block("structure { ret 2 }") + TWO))
        self.assertIn("no part gets this test", self.warnings)

    def test_names_do_not_collide_and_inputs_survive(self):
        inputs = [self.write(name, TWO) for name in ("a/k.ptx", "b/k.ptx", "parts/k_001.ptx")]
        stems = ["k-2", "k-3", "k_001"]
        self.assertEqual(self.split(*inputs), [f"parts/{stem}_00{at}.ptx" for stem in stems for at in (0, 1)])
        self.assertEqual((self.folder / "parts/k_001.ptx").read_text(), TWO)

    def test_a_link_to_the_input_is_not_written_through(self):
        self.write("k.ptx", TWO)
        (self.folder / "parts").mkdir()
        os.link(self.folder / "k.ptx", self.folder / "parts/k_000.ptx")
        self.split("k.ptx")
        self.assertEqual((self.folder / "k.ptx").read_text(), TWO)

    def test_only_changed_parts_are_rewritten(self):
        parts = [self.folder / path for path in self.split(self.write("k.ptx", TWO))]
        for part in parts:
            os.utime(part, (1, 1))
        self.split(self.write("k.ptx", TWO.replace("{ ret; }", "{ trap; }")))
        self.assertEqual([part.stat().st_mtime == 1 for part in parts], [True, False])

    def test_a_bad_input_hides_no_other(self):
        self.assertEqual(len(self.split(self.write("bad.ptx", INVALID), self.write("k.ptx", TWO), status=1)), 2)
        self.assertIn("frobnicate", self.warnings)
        self.assertEqual(self.split("gone.ptx", "-", status=2, stdin=CLEAN), ["parts/stdin_000.ptx"])
        shutil.rmtree(self.folder / "parts")
        self.write("parts", "a file")
        self.split("k.ptx", status=2)


if __name__ == "__main__":
    unittest.main()
