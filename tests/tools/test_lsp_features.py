"""What the language server answers about a place in a file."""

import unittest

from lsp_client import ServerTest, edited, offset_in
from programs import HEADER, ROOT, kernel

HOPPER = ".version 8.7\n.target sm_90a\n.address_size 64\n"
DECLARATIONS = (".reg .pred %p;", ".reg .u32 %r<2>;", ".reg .u64 %at;", ".reg .f32 %f;", ".shared .u32 tile[4];")
SCOPES = (
    HEADER
    + """.func helper(.reg .u32 %n) { ret; }
.visible .entry k(.param .u32 n)
{
    .reg .u32 %r<3>, %n;
    ld.param.u32 %n, [n];
again:
    {
        .reg .u32 %n;
        mov.u32 %n, %r1;
    }
    add.u32 %r1, %r2, %n;
    call helper, (%n);
    bra again;
}
"""
)
MACROS = (
    "#pragma expand\n"
    + HEADER
    + """#define COUNT 1 + 1
// Sets each to zero.
#macro clear(count)
    #for i in 0..count
        mov.u32 %r[i], 0;
    #end
#end
.visible .entry k()
{
    .reg .u32 %r<COUNT>;
    clear(COUNT)
}
"""
)


def marked(text, before):
    """With the cursor at the start of the first `before`."""
    assert before in text
    return text.replace(before, "‸" + before, 1)


class Completion(ServerTest):
    def offered(self, line, header=HOPPER):
        self.open(header + kernel("k", *DECLARATIONS, "top:", line, "ret;"))
        return [item["label"] for item in self.ask("completion")["items"]]

    def test_opcodes_are_those_of_the_target(self):
        self.assertLessEqual({"add", "wgmma", "wgmma.mma_async"}, set(self.offered("w‸")))
        self.assertNotIn("wgmma", self.offered("w‸", HEADER))
        self.assertNotIn("tcgen05", self.offered("@%p ‸"))

    def test_modifiers_are_those_that_can_still_follow(self):
        self.assertEqual(sorted(self.offered("mul.wide.‸")), ["s16", "s32", "u16", "u32"])
        self.assertEqual(
            sorted(self.offered("cp.async.cg.shared.global.L2::cache_hint.L‸")), ["L2::128B", "L2::256B", "L2::64B"]
        )
        self.assertIn("bf16", self.offered("add.‸"))
        self.assertNotIn("bf16", self.offered("add.‸", HEADER))
        self.assertNotIn("shared", self.offered("ld.global.‸"))
        self.assertEqual(self.offered("frobnicate.‸"), [])

    def test_names_fit_the_operand(self):
        for line, names in (
            ("add.f32 ‸", ["%f"]),
            ("add.u32 %r0, %‸", ["%r0", "%r1"]),
            ("mul.wide.u32 ‸", ["%at"]),
            ("setp.lt.f32 ‸", ["%p"]),
            ("@‸", ["%p"]),
            ("bra ‸", ["top"]),
            ("ld.global.f32 %f, [‸]", ["%at"]),
            ("ld.shared.u32 %r0, [‸]", ["%at", "%r0", "%r1", "tile"]),
            ("// add.f32 ‸", []),
            ("add.u32 %r0, 1 <‸< 2", []),
        ):
            self.assertEqual(sorted(self.offered(line)), names, line)
        self.assertIn("%tid.x", self.offered("mov.u32 %r0, %t‸"))

    def test_it_replaces_the_word_being_typed(self):
        self.offered("ld.shared::cl‸")
        [item] = [each for each in self.ask("completion")["items"] if each["label"] == "shared::cluster"]
        self.assertIn("    ld.shared::cluster\n", edited(self.text, [item["textEdit"]]))


class Hover(ServerTest):
    def shown(self, text):
        self.open(text)
        return self.ask("hover")["contents"]["value"]

    def test_an_instruction_has_the_page_that_explain_prints(self):
        page = self.shown(HOPPER + kernel("k", *DECLARATIONS, "re‸dux.sync.add.u32 %r0, %r1, -1;"))
        self.assertEqual(page, self.run_program("ptxkit", "explain", "redux.sync.add.u32", status=0).stdout)
        self.assertIn("redux.sync.add.u32 u32, u32, ", page)
        self.assertIn("PTX 7.0 or later, on sm_80 or later", page)

    def test_explain_names_a_mistake(self):
        for mnemonic, message in (("ad.f32", "did you mean 'add'"), ("add.f33", ".f33"), ("", "unknown instruction")):
            self.assertIn(message, self.run_program("ptxkit", "explain", mnemonic, status=2).stderr)

    def test_a_register_has_its_type(self):
        self.assertIn(".reg .u32 %r2", self.shown(marked(SCOPES, "%r2")))
        self.assertIn(".v4 .u32 %tid", self.shown(HEADER + kernel("k", "mov.u32 a, ‸%tid.x;")))

    def test_a_macro_has_its_expansion(self):
        page = self.shown(marked(MACROS, "clear(COUNT)"))
        self.assertIn("// Sets each to zero.", page)
        self.assertRegex(page, r"mov.u32 +%r0, 0;\s+mov.u32 +%r1, 0;")
        self.assertIn("```ptx\n2\n```", self.shown(marked(MACROS, "COUNT>")))

    def test_a_comment_cannot_become_markdown(self):
        page = self.shown(HEADER + "// ``` [a](b)\n.global .u32 ‸g;\n")
        self.assertEqual(page, "``````ptx\n// ``` [a](b)\n.global .u32 g;\n``````\n")


class Names(ServerTest):
    def lines(self, request, text, **params):
        self.open(text)
        found = self.ask(request, **params)
        return [self.text.splitlines()[each["range"]["start"]["line"]].strip() for each in found]

    def test_a_definition_is_that_of_the_innermost_scope(self):
        for use, line in (
            ("%n, %r1", ".reg .u32 %n;"),
            ("%n);", ".reg .u32 %r<3>, %n;"),
            ("%r2", ".reg .u32 %r<3>, %n;"),
            ("n];", ".visible .entry k(.param .u32 n)"),
            ("again;", "again:"),
            ("helper,", ".func helper(.reg .u32 %n) { ret; }"),
        ):
            self.assertEqual(self.lines("definition", marked(SCOPES, use)), [line], use)

    def test_references_leave_out_a_namesake(self):
        found = self.lines("references", marked(SCOPES, "%n);"), context={"includeDeclaration": False})
        self.assertEqual(found, ["ld.param.u32 %n, [n];", "add.u32 %r1, %r2, %n;", "call helper, (%n);"])

    def test_a_definition_may_lie_in_an_include(self):
        self.write("a.ptx.inc", "\n#define SIZE 4\n")
        self.open('#pragma expand\n#include "a.ptx.inc"\n' + HEADER + ".global .u32 g[‸SIZE];\n")
        [found] = self.ask("definition")
        self.assertEqual((found["uri"], found["range"]["start"]["line"]), ((self.folder / "a.ptx.inc").as_uri(), 1))
        self.assertIn("a.ptx.inc has it too", self.call("rename", newName="WIDTH")["error"]["message"])

    def renamed(self, text, name):
        self.open(text)
        return edited(self.text, self.ask("rename", newName=name)["changes"][self.uri])

    def test_a_rename_keeps_to_its_scope(self):
        inner = SCOPES.replace(".u32 %n;", ".u32 %m;").replace("%n, %r1", "%m, %r1")
        self.assertEqual(self.renamed(marked(SCOPES, "%n, %r1"), "%m"), inner)
        self.assertEqual(self.renamed(marked(SCOPES, "%r<"), "%x"), SCOPES.replace("%r", "%x"))
        self.assertEqual(self.renamed(marked(MACROS, "clear(COUNT)"), "zero"), MACROS.replace("clear", "zero"))
        self.assertEqual(self.renamed(marked(MACROS, "%r<"), "%x"), MACROS.replace("%r", "%x"))

    def test_one_register_of_a_range_gets_a_declaration(self):
        expected = SCOPES.replace("%r1", "%sum").replace("%r<3>", "%r<3>, %sum")
        self.assertEqual(self.renamed(marked(SCOPES, "%r1"), "%sum"), expected)

    def test_a_rename_that_could_change_the_meaning_is_refused(self):
        self.open(marked(SCOPES, "%n, %r1"))
        for name, reason in (
            ("%r1", "declared already"),
            ("a b", "cannot be declared"),
            ("%tid", "cannot be declared"),
        ):
            self.assertIn(reason, self.call("rename", newName=name)["error"]["message"])

    def test_a_real_kernel_means_the_same_after_a_rename(self):
        text = (ROOT / "tests/lint/pipelines/triton_attention.ptx").read_text()
        renamed = self.renamed(marked(text, "%r<"), "%word")
        self.assertNotRegex(renamed, r"%r\d")
        self.assertEqual(renamed.replace("%word", "%r"), text)

    def test_symbols_nest(self):
        self.open(SCOPES)
        outline = {
            each["name"]: [child["name"] for child in each.get("children", [])] for each in self.ask("documentSymbol")
        }
        self.assertEqual(outline, {"helper": [], "k": ["n", "again"]})


class WholeFile(ServerTest):
    def test_semantic_tokens(self):
        self.open(HEADER + "/* a\n b */\n" + kernel("k", ".reg .u32 %r;", "top: mul.lo.u32 %r, %r, 2;"))
        types = self.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
        numbers = self.ask("semanticTokens/full")["data"]
        found, line, character = [], 0, 0
        for at in range(0, len(numbers), 5):
            down, right, size, kind, _ = numbers[at : at + 5]
            line, character = line + down, right + (0 if down else character)
            start = offset_in(self.text, {"line": line, "character": character})
            found.append(f"{self.text[start : start + size]}={types[kind]}")
        self.assertEqual(
            found[found.index("/* a=comment") :],
            ["/* a=comment", " b */=comment", ".visible=keyword", ".entry=keyword", "k=function"]
            + [".reg=keyword", ".u32=type", "%r=variable", "top=label", "mul=keyword", ".lo=modifier", ".u32=type"]
            + ["%r=variable", "%r=variable", "2=number"],
        )

    def test_formatting_is_that_of_fmt(self):
        self.open(SCOPES)
        expected = self.run_program("ptxkit", "fmt", "-", stdin=SCOPES, status=0).stdout
        self.assertEqual(edited(SCOPES, self.ask("formatting")), expected)
        self.open(SCOPES + "}")
        self.assertIsNone(self.ask("formatting"))


if __name__ == "__main__":
    unittest.main()
