"""The build step that makes variants, lints them and embeds them."""

import unittest

from programs import HEADER, WARNS, ProgramTest

KERNEL = """.visible .entry fill(.param .u64 .ptr .global to, .param .s16 n)
{
    .shared .b8 tile[128 /*=N*/][4 /*=R*/];
    st.shared.u8 [tile + 128 /*=N*/ - 1], 0;
    ret;
}
"""


class Embed(ProgramTest):
    def embed(self, text, status):
        file = self.write("my-kernel.ptx", text)
        result = self.run_program("ptxkit_embed", file, file, "out.h", status=status)
        return result.stderr if status else (self.folder / "out.h").read_text()

    def test_each_variant_has_all_its_marks_replaced(self):
        header = self.embed("// variant: N=64\n" + HEADER + KERNEL, 0)
        for part in ['"N=128 R=4"', '"N=64 R=4"', "tile[64 /*=N*/][4 /*=R*/]", "[tile + 64 /*=N*/ - 1]"]:
            self.assertIn(part, header)
        self.assertIn("namespace ptx::my_kernel", header)
        self.assertRegex(header, r"const void\* /\*to\*/,\s+::std::int16_t /\*n\*/\)> fill")

    def test_every_variant_is_linted_with_warnings_denied(self):
        self.assertIn("my-kernel.ptx (N=99999 R=4)", self.embed("// variant: N=99999\n" + HEADER + KERNEL, 1))
        self.assertIn("double-precision-use", self.embed(WARNS, 1))
        self.assertFalse((self.folder / "out.h").exists())

    def test_kernels_need_different_names_in_cpp(self):
        text = HEADER + ".visible .entry a_b() { ret; }\n.visible .entry a$b() { ret; }\n"
        self.assertIn("the kernels 'a_b' and 'a$b' would both be 'a_b' in C++", self.embed(text, 1))

    def test_mistakes_are_pointed_at(self):
        for text, message in [
            ("// variant: M=1\n" + KERNEL, "no literal is marked 'M'"),
            ("// variant: N=big\n" + KERNEL, "expected NAME=NUMBER"),
            ("// variant: N=128\n" + KERNEL, "there is a variant 'N=128 R=4' already"),
            (KERNEL.replace("+ 128", "+ 64"), "N is 128 at its first mark"),
            (KERNEL.replace("ret;", "ret /*=N*/;"), "a mark must follow an integer"),
        ]:
            self.assertIn(message, self.embed(HEADER + text, 1))


if __name__ == "__main__":
    unittest.main()
