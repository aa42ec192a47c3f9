"""What ptxlint takes from outside the PTX: launches, the comments of sources, and whose code it is."""

import unittest

from programs import HEADER, ProgramTest, in_f64

# A race, if the block has a second warp.
SWAP = """.version 8.0
.target sm_90
.address_size 64
.extern .shared .align 4 .b8 cells[];
.visible .entry swap() .maxntid 64 {
    .reg .u32 %i, %at, %value;
    mov.u32 %i, %tid.x; mov.u32 %at, cells; mad.lo.u32 %at, %i, 4, %at;
    st.shared.u32 [%at], %i;
    ld.shared.u32 %value, [%at+128];
}
"""
CUB = '.file 1 "/usr/local/cuda/include/cub/block.cuh"\n.file 2 "k.cu"\n'


class Launches(ProgramTest):
    def lint(self, config, *flags, text=SWAP, status=0):
        self.write("ptxlint.toml", config)
        return self.diagnostics(*flags, self.write("k.ptx", text), status=status)

    def rules(self, *arguments, **settings):
        return [each["rule"] for each in self.lint(*arguments, **settings)]

    def test_a_finding_says_what_shape_it_assumes_until_a_launch_gives_it(self):
        (assumed,) = self.lint("")
        self.assertIn("assumes blocks of at least 33 threads", assumed["notes"][-1]["message"])
        (certain,) = self.lint('[[launch]]\nkernels = ["swap"]\nblock = [64, 1]')
        self.assertNotIn("assumes", certain["notes"][-1]["message"])
        self.assertEqual(self.rules("[[launch]]\nblock = 32"), [])

    def test_shared_is_the_size_of_a_dynamic_array(self):
        self.assertEqual(self.rules("[[launch]]\nblock = 32\nshared = 256"), [])
        self.assertEqual(self.rules("[[launch]]\nblock = 32\nshared = 252"), ["out-of-bounds-access"])

    def test_cluster_decides_whether_there_is_a_peer(self):
        text = SWAP.replace(
            "ld.shared.u32 %value, [%at+128];",
            "mapa.shared::cluster.u32 %at, %at, 0; ld.shared::cluster.u32 %value, [%at+512];",
        )
        self.assertEqual(self.rules("[[launch]]\nblock = 32\ncluster = 1", text=text), [])
        self.assertEqual(self.rules("[[launch]]\nblock = 32\ncluster = 2", text=text), ["cluster-exit"])

    def test_a_launch_for_no_kernel_is_unused(self):
        rules = self.rules('[[launch]]\nkernels = ["other"]\nblock = 32', "-W", "unused-suppression")
        self.assertEqual(rules, ["shared-memory-race", "unused-suppression"])

    def test_mistakes_are_named(self):
        for config, message in {
            "[[launch]]\nblock = [64, 64]": "between 1 and 1024",
            '[[launch]]\nblock = "64"': "'block' is a number",
            "[[launch]]\ncluster = []": "'cluster' is a number",
            "[[launch]]\nshared = -1": "whole number of bytes",
            '[[launch]]\nkernels = ["a"]': "has no 'block'",
            "toolkit-headers = 1": "true or false",
        }.items():
            self.write("ptxlint.toml", config)
            self.assertIn(message, self.ptxlint(self.write("k.ptx", SWAP), status=2).stderr)

    def test_some_findings_must_be_asked_for(self):
        for key, text in [
            ("toolkit-headers", HEADER + in_f64("k", ".loc 1 5 1") + CUB),
            ("toolkit-headers", HEADER + in_f64("_ZN3cub4sortIiEEvv")),
            ("double-templates", HEADER + in_f64("_Z5scaleIdEvv")),
        ]:
            with self.subTest(text):
                self.assertEqual(self.rules("", text=text), [])
                self.assertEqual(self.rules("", f"--{key}", text=text), ["double-precision-use"])
                self.assertEqual(self.rules(f"{key} = true", text=text), ["double-precision-use"])
                allowed = "// ptxlint: allow(double-precision-use)\n" + text
                self.assertEqual(self.rules("", "-W", "unused-suppression", text=allowed), [])

    def test_what_the_user_had_a_part_in_is_reported(self):
        inlined = in_f64("k", ".loc 2 3 1", ".loc 1 5 1, function_name name, inlined_at 2 3 1")
        for text in (
            inlined + CUB + ".section .debug_str { name: .b8 0 }",
            in_f64("_ZN3cub4sortI4MineEEvv"),
            in_f64("_Z5scaleIfEvd"),
        ):
            self.assertEqual(self.rules("", text=HEADER.replace("7.0", "8.0") + text), ["double-precision-use"], text)

    def test_a_comment_in_the_source_allows_its_line(self):
        allow = "ptxlint: allow(double-precision-use) on purpose"
        for name, source, expected in [
            ("k.cu", f"a;\nb; // {allow}\n", []),
            ("k.cu", f"  // {allow}\nb;\n", []),
            ("k.py", f"a\nb  # {allow}\n", []),
            ("k.cu", f"a; // {allow}\nb;\n", ["double-precision-use"]),
            ("k.cu", f"// {allow}", ["double-precision-use"]),
        ]:
            self.write(name, source)
            text = HEADER + in_f64("k", ".loc 1 2 1") + f'.file 1 "{name}"\n'
            self.assertEqual(self.rules("", text=text), expected, source)
        self.write("k.cu", f"a;\nb; // {allow}\n")
        self.assertEqual(self.rules("", "-F", "double-precision-use", text=text, status=1), ["double-precision-use"])
        self.write("k.cu", "a;\nb; // ptxlint: allow(doubles)\n")
        self.assertIn("on line 2 of 'k.cu': unknown rule", self.lint("", text=text, status=1)[0]["message"])


if __name__ == "__main__":
    unittest.main()
