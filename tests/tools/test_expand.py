"""Every tool takes a file with '#pragma expand', and points at the lines as written."""

import json
import os
import unittest

from programs import CLEAN, HAS_TOOLKIT, HEADER, ProgramTest, block

PRAGMA = "#pragma expand\n"
STEPS = """// Stores past the tile in its last trip.
#macro put(slot)
    st.shared.u32 [tile + 4 * slot], %value;
#end

#macro fill(count)
    #for i in 0..count
        put(i)
    #end
#end
"""
KERNEL = (
    PRAGMA
    + '#include "parts/steps.ptx.inc"\n#define COUNT 5\n'
    + HEADER
    + """.visible .entry k() .reqntid 1
{
    .shared .align 4 .u32 tile[4];
    .reg .u32 %value;
    mov.u32 %value, 7;
    fill(COUNT)
}
"""
)
USES = [("parts/steps.ptx.inc", 8, "'put'"), ("parts/steps.ptx.inc", 7, "i = 4"), ("k.ptx", 12, "'fill'")]
SHOWN_USES = r"(?s)--> parts/steps.ptx.inc:3:.*steps.ptx.inc:8:9 \('put'\).*:7:5 \(i = 4\).*k.ptx:12:5 \('fill'\)"
RUN = ("run", "k.ptx", "--device", "cpu", "--grid", "1", "--block", "1")


def entry(*lines):
    return PRAGMA + HEADER + ".visible .entry k()\n{\n" + "".join(f"{line}\n" for line in lines) + "}\n"


class Expand(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("parts/steps.ptx.inc", STEPS)
        self.write("k.ptx", KERNEL)

    def ptxkit(self, *arguments, status=0, stdin=""):
        return self.run_program("ptxkit", *arguments, status=status, stdin=stdin)

    def rules(self, text, *arguments, status=0):
        return [each["rule"] for each in self.diagnostics(*arguments, self.write("t.ptx", text), status=status)]

    def test_a_finding_has_its_own_line_and_the_uses_that_led_there(self):
        [found] = self.diagnostics("k.ptx", "-D", "warnings", status=1)
        self.assertEqual((found["rule"], found["file"], found["line"]), ("out-of-bounds-access", USES[0][0], 3))
        self.assertEqual([(use["file"], use["line"], use["what"]) for use in found["expanded_from"]], USES)
        report = self.ptxlint("k.ptx", "-D", "warnings", status=1).stdout
        self.assertRegex(report, SHOWN_USES)
        self.assertIn("[tile + 4 * slot]", report)

    def test_so_has_a_fault(self):
        self.write(
            "k.ptx", "// ptxlint: allow(out-of-bounds-access)\n" + KERNEL.replace(HEADER, HEADER.replace("\n", " ", 1))
        )
        self.assertRegex(self.ptxkit(*RUN, status=1).stderr, SHOWN_USES)

    def test_a_race_has_both_sides_as_written(self):
        text = KERNEL.replace("COUNT 5", "COUNT 1").replace("%value, 7", "%value, %tid.x").replace(" .reqntid 1", "")
        self.write("k.ptx", text.replace("fill(COUNT)", "fill(COUNT)\n    ld.shared.u32 %value, [tile];"))
        report = self.ptxkit(*RUN[:-1], "2", status=1).stderr
        self.assertRegex(report, r"(?s)error\[shared-memory-race.*--> parts/steps.ptx.inc:3.*--> parts/steps.ptx.inc:3")

    def test_other_formats_name_the_include(self):
        def report(name):
            return self.ptxlint("--format", name, "-D", "warnings", "k.ptx", status=1).stdout

        self.assertRegex(report("short"), r"^parts/steps.ptx.inc:3:\d+: .*\(expanded from k.ptx:12:5\)")
        self.assertRegex(report("github"), r"file=parts/steps.ptx.inc,line=3.*expanded from: k.ptx:12:5")
        [result] = json.loads(report("sarif"))["runs"][0]["results"]
        places = [each["physicalLocation"] for each in result["locations"] + result["relatedLocations"]]
        places = [(each["artifactLocation"]["uri"], each["region"]["startLine"]) for each in places]
        self.assertEqual(places[:4], [(USES[0][0], 3), *[use[:2] for use in USES]])

    def test_a_baseline_holds_when_lines_move(self):
        self.ptxlint("--write-baseline", "b.json", "-W", "out-of-bounds-access", "k.ptx", status=0)
        self.write("parts/steps.ptx.inc", "\n\n" + STEPS)
        self.ptxlint("--baseline", "b.json", "-D", "warnings", "k.ptx", status=0)

    def test_counters_add_up_the_trips(self):
        self.write("k.ptx", KERNEL.replace("COUNT 5", "COUNT 4"))
        result = self.ptxkit(*RUN, "--counters")
        self.assertRegex(result.stdout + result.stderr, r" 3 +4 .*st.shared.*\n +in parts/steps.ptx.inc\n.*:8:9")

    def test_one_mistake_gives_one_error(self):
        loop = ("#for i in 0..500", "mov.u32 %missing[i], 0;", "#end")
        self.assertEqual(self.rules(entry(*loop), status=1), ["invalid-ptx"])
        self.assertEqual(self.rules(entry("#for i in 0..500", "add.u32 ,;", "#end"), status=1), ["invalid-ptx"])

    @unittest.skipUnless(HAS_TOOLKIT, "needs ptxas")
    def test_ptxas_takes_the_expansion(self):
        self.write("k.ptx", KERNEL.replace("COUNT 5", "COUNT 4"))
        self.assertIn("with ptxas", self.ptxlint("k.ptx", status=0, ptxas="auto").stderr)

    def test_an_allow_comment_covers_all_that_is_made(self):
        allow = "// ptxlint: allow(double-precision-use)"
        macro = ("#macro wide()", "mov.u32 r, 0;", "add.f64 d, 1.0, 2.0;", "#end")
        head = (".reg .f64 d;", ".reg .u32 r;")
        self.assertEqual(self.rules(entry(*head, *macro, "wide()")), ["double-precision-use"])
        for lines in [
            (*macro, allow, "wide()"),
            (*macro, f"wide() {allow}"),
            (allow, *macro, "wide()", "wide()"),
            (*macro, allow, "#for i in 0..2", "wide()", "#end"),
            (*macro[:2], f"{macro[2]} {allow}", "#end", "wide()"),
        ]:
            self.assertEqual(self.rules(entry(*head, *lines), "-W", "unused-suppression"), [], lines)
        self.assertEqual(self.rules(f"{allow}\n" + entry(*head, *macro, "wide()")), [])

    def test_a_suppression_is_unused_only_if_all_its_copies_are(self):
        def loop(end):
            store = "st.shared.u32 [tile + 4 * i], 0; // ptxlint: allow(out-of-bounds-access)"
            return entry(".shared .u32 tile[4];", f"#for i in 0..{end}", store, "#end")

        self.assertEqual(self.rules(loop(5), "-W", "unused-suppression"), [])
        self.assertEqual(self.rules(loop(4), "-W", "unused-suppression"), ["unused-suppression"])

    def test_settings_replace_constants_and_marks(self):
        self.assertEqual(self.ptxkit("expand", "k.ptx", "-D", "COUNT=1+1").stdout.count("st.shared"), 2)
        marked = HEADER + ".global .b8 a[4 /*=N*/];\n"
        self.assertIn("a[8];", self.ptxkit("expand", "-DN=8", "-", stdin=PRAGMA + marked).stdout)
        self.assertEqual(self.ptxkit("expand", "-DN=8", "-", stdin=marked).stdout, marked.replace("[4", "[8"))
        self.assertEqual(self.ptxkit("expand", "-", stdin=CLEAN).stdout, CLEAN)
        for setting, message in [("CUONT=1", "did you mean 'COUNT'"), ("COUNT", "NAME=VALUE"), ("COUNT=1/0", "zero")]:
            self.assertIn(message, self.ptxkit("expand", "k.ptx", "-D", setting, status=2).stderr)

    def test_the_output_is_laid_out(self):
        text = entry(
            "#macro clear(list)",
            "    // Not on the first.",
            "    top:",
            "        op   {list};",
            "#end",
            "// Describes WIDTH.",
            "#define WIDTH 30",
            "clear(%m[0..WIDTH])   // All of them.",
        )
        registers = [f"%m{number}" for number in range(30)]
        body = f"""{{
    // All of them.
    {{
        // Not on the first.
    top:
        op   {{{", ".join(registers[:19])},
                {", ".join(registers[19:])}}};
    }}
}}
"""
        self.assertEqual(self.ptxkit("expand", "-", stdin=text).stdout, HEADER + ".visible .entry k()\n" + body)

    def test_includes(self):
        self.write("parts/both.ptx.inc", '#include "steps.ptx.inc"\n#include "../parts/steps.ptx.inc"\n')
        self.write("k.ptx", KERNEL.replace("parts/steps", "parts/both"))
        self.assertEqual(self.ptxkit("expand", "k.ptx").stdout.count("st.shared"), 5)
        self.write("a.inc", '#include "b.inc"\n')
        self.write("b.inc", '\n#include "./a.inc"\n')
        self.write("latin.inc", b"// caf\xe9\n")
        os.mkfifo(self.folder / "pipe")
        for path, message in [
            ("a.inc", r"(?s)'a.inc' includes itself.*b.inc:2:10.*a.inc:1:10.*t.ptx:2:10"),
            ("t.ptx", "includes itself"),
            ("none.inc", "cannot read none.inc: No such file"),
            ("parts", "cannot read parts"),
            ("pipe", "it is a pipe"),
            ("latin.inc", r"(?s)non-ASCII byte 0xE9.*latin.inc:1:7"),
        ]:
            self.write("t.ptx", f'{PRAGMA}#include "{path}"\n')
            self.assertRegex(self.ptxlint("t.ptx", status=1).stdout, message)
            self.assertEqual(self.ptxkit("expand", "t.ptx", status=1).stdout, "")

    def test_the_pragma_must_come_first(self):
        self.assertEqual(self.rules("// A comment.\r\n\r\n" + (PRAGMA + CLEAN).replace("\n", "\r\n")), [])
        self.assertIn("before all other directives", self.ptxlint("-", stdin=CLEAN + PRAGMA, status=1).stdout)
        self.assertEqual(self.rules("\ufeff" + KERNEL, status=1), ["invalid-ptx"])

    def test_blocks_are_chosen_by_conditions(self):
        tests = (
            "#if COUNT == 4\n" + block("structure { st 4 }", "structure { st 3 }") + "#else\n" + block("bad") + "#end\n"
        )
        self.write("k.ptx", KERNEL.replace("COUNT 5", "COUNT 4") + tests)
        self.assertRegex(self.ptxkit("test", "k.ptx", status=1).stdout, r"(?s)FAILED k.ptx:17:.*1 passed, 1 failed")
        self.write("k.ptx", block("error: never closed") + PRAGMA + "#if 1\n")
        self.assertIn("1 passed", self.ptxkit("test", "k.ptx").stdout)

    def test_dump_and_split_expand_and_tokenize_does_not(self):
        self.assertEqual(self.ptxkit("dump", "--format", "ptx", "k.ptx").stdout.count("st.shared"), 5)
        [part] = self.ptxkit("split", "k.ptx", "--out", "out").stdout.split()
        self.assertEqual((self.folder / part).read_text(), self.ptxkit("expand", "k.ptx").stdout)
        tokens = json.loads(self.ptxkit("tokenize", "--format", "json", "-", stdin=PRAGMA + "0..4").stdout)
        kinds = ["Directive", "Identifier", "DecimalInteger", "DotDot", "DecimalInteger"]
        self.assertEqual([each["kind"] for each in tokens], kinds)

    def test_variants_set_constants(self):
        self.write("k.ptx", "// variant: COUNT=2\n" + KERNEL.replace("COUNT 5", "COUNT 4").replace("7;", "7 /*=V*/;"))
        self.run_program("ptxkit_embed", "k.ptx", "k.ptx", "k.h", status=0)
        header = (self.folder / "k.h").read_text()
        self.assertRegex(header, r'(?s)"COUNT=4 V=7".*"COUNT=2 V=7"')
        self.assertEqual(header.count("st.shared"), 6)
        self.assertIn("parts/steps.ptx.inc", (self.folder / "k.h.d").read_text())


if __name__ == "__main__":
    unittest.main()
