"""ptxkit tokenize and dump."""

import json
import unittest

from programs import CLEAN, HEADER, ProgramTest

LOOP = HEADER + ".entry k()\n{\n.reg .pred p;\ntop: @p bra top;\nret;\n}\n"


class Stages(ProgramTest):
    def ptxkit(self, *arguments, stdin, status=0):
        return self.run_program("ptxkit", *arguments, "-", stdin=stdin, status=status)

    def test_tokenize(self):
        tokens = json.loads(self.ptxkit("tokenize", "--format", "json", stdin='%tid.x\n  "a\\"b"').stdout)
        self.assertEqual(tokens[0], {"kind": "Register", "text": "%tid", "line": 1, "column": 1})
        self.assertEqual(tokens[3], {"kind": "StringLiteral", "text": 'a\\"b', "line": 2, "column": 3})
        self.assertEqual(json.loads(self.ptxkit("tokenize", "--format", "json", stdin="").stdout), [])
        self.assertEqual(self.ptxkit("tokenize", stdin="42").stdout, "1:1\tDecimalInteger\t42\n")

    def test_dump(self):
        self.assertIn("  Instruction line=6 mnemonic=ret\n", self.ptxkit("dump", stdin=CLEAN).stdout)
        function = json.loads(self.ptxkit("dump", "--format", "json", stdin=LOOP).stdout)["statements"][3]
        self.assertEqual(function["body"][2]["guard"], {"kind": "Name", "text": "p"})
        self.assertIn("\ntop:\n    @p bra top;\n", self.ptxkit("dump", "--format", "ptx", stdin=LOOP).stdout)
        graph = self.ptxkit("dump", "--format", "cfg", stdin=LOOP).stdout
        self.assertIn("f0b0 -> f0b0;", graph)
        self.assertIn("f0b0 -> f0b1;", graph)

    def test_a_broken_file_shows_what_can_be_read(self):
        broken = LOOP.replace("top: ", "mov.u32 # ;\ntop: ")
        for command in (["tokenize"], *(["dump", "--format", name] for name in ("tree", "json", "ptx", "cfg"))):
            with self.subTest(command):
                result = self.ptxkit(*command, stdin=broken, status=1)
                self.assertIn("ret", result.stdout)
                self.assertIn("stray '#'", result.stderr)

    def test_wrong_calls(self):
        self.run_program("ptxkit", status=2)
        self.assertIn("cannot read none.ptx", self.run_program("ptxkit", "dump", "none.ptx", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
