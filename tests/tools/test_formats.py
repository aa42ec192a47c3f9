"""SARIF, GitHub's annotations and Markdown."""

import html
import json
import re
import unittest
from urllib.parse import unquote_to_bytes

from programs import CLEAN, HEADER, INVALID, WARNS, ProgramTest, in_f64, kernel

HOSTILE = "a|b,c:d%0A <img src=x> [x](y) `@all` *_{0}_* \\ www.a.b\n::error::\x1b[2J\u202e\udc9b.ptx"


class Formats(ProgramTest):
    def report(self, format, *arguments, status):
        return self.ptxlint("--format", format, *arguments, status=status).stdout

    def sarif(self, *arguments, status):
        log = json.loads(self.report("sarif", *arguments, status=status))
        self.assertEqual(log["version"], "2.1.0")
        [run] = log["runs"]
        return run

    def test_sarif_has_rules_with_help_and_results_with_places(self):
        run = self.sarif(self.write("a b/k.ptx", WARNS), self.write("bad.ptx", INVALID), status=1)
        rules = run["tool"]["driver"]["rules"]
        for rule in rules:
            self.assertTrue(rule["shortDescription"]["text"] and rule["help"]["text"] and rule["help"]["markdown"])
        warning, error = run["results"]
        self.assertEqual(
            [rules[each["ruleIndex"]]["id"] for each in (warning, error)], [warning["ruleId"], "invalid-ptx"]
        )
        self.assertEqual((warning["level"], error["level"]), ("warning", "error"))
        self.assertEqual(
            warning["locations"][0]["physicalLocation"],
            {
                "artifactLocation": {"uri": "a%20b/k.ptx", "uriBaseId": "%SRCROOT%"},
                "region": {"startLine": 7, "startColumn": 5, "endLine": 7, "endColumn": 21},
            },
        )
        self.assertEqual(run["originalUriBaseIds"]["%SRCROOT%"]["uri"], self.folder.as_uri() + "/")

    def test_sarif_says_when_an_input_could_not_be_read(self):
        run = self.sarif(self.write("k.ptx", CLEAN), "none.ptx", status=2)
        [invocation] = run["invocations"]
        self.assertEqual((run["results"], invocation["executionSuccessful"]), ([], False))
        self.assertIn("cannot read none.ptx", invocation["toolExecutionNotifications"][0]["message"]["text"])

    def test_fingerprints_differ_and_survive_moves(self):
        def fingerprints(text):
            results = self.sarif(self.write("k.ptx", HEADER + text), status=0)["results"]
            return sorted(each["partialFingerprints"]["ptxlint/v1"] for each in results)

        twice = kernel("k", ".shared .u32 s[4];", ".reg .u32 %r<9>;", *["ld.shared.u32 %r1, [s+2];"] * 2)
        before = fingerprints(twice + in_f64("a") + in_f64("b"))
        self.assertEqual(len(set(before)), 4)
        self.assertEqual(fingerprints(in_f64("b") + "\n\n" + twice.replace("%r1", "%r7") + in_f64("a")), before)

    def test_a_source_lines_fingerprint_does_not_depend_on_its_callers(self):
        def result(line, *kernels):
            self.write("k.cu", "\n" * (line - 1) + "/* µ */ x * 0.1;")
            text = "".join(in_f64(name, f".loc 1 {line} 10") for name in kernels)
            [found] = self.sarif(self.write("k.ptx", HEADER + text + '.file 1 "k.cu"'), status=0)["results"]
            region = found["locations"][0]["physicalLocation"]["region"]
            self.assertEqual(region, {"startLine": line, "startColumn": 9})
            return found["partialFingerprints"]

        self.assertEqual(result(1, "old"), result(5, "new", "old"))

    def test_github_annotations(self):
        arguments = ["-W", "verbose", self.write("k.ptx", WARNS), self.write("bad.ptx", INVALID), "none.ptx"]
        self.assertEqual(
            [line.split("::")[1] for line in self.report("github", *arguments, status=2).splitlines()],
            [
                "error title=ptxlint",
                "notice file=k.ptx,line=4,col=17,title=verbose",
                "warning file=k.ptx,line=7,col=5,title=double-precision-use",
                "error file=bad.ptx,line=6,col=5,title=invalid-ptx",
            ],
        )

    def test_markdown_puts_errors_first_and_stays_short(self):
        self.write("a.ptx", HEADER + "".join(in_f64(f"k{at}") for at in range(150)))
        page = self.report("markdown", "a.ptx", self.write("b.ptx", INVALID), status=1)
        self.assertIn("## ptxlint: 1 error, 150 warnings", page)
        self.assertRegex(page, r"--- \|\n\| error \| invalid-ptx \| <code>b.ptx:6:5</code> \|")
        self.assertIn("And 51 more.", page)

    def test_names_stay_text(self):
        self.write(HOSTILE, WARNS)
        reports = {}
        for format in ("text", "short", "json", "sarif", "github", "markdown"):
            result = self.ptxlint("--format", format, HOSTILE, "none" + HOSTILE, status=2)
            self.assertTrue((result.stdout + result.stderr).replace("\n", "").isprintable(), format)
            self.assertNotIn("\ufffd", result.stdout + result.stderr)
            self.assertNotIn("\n::error::", result.stdout + result.stderr)
            reports[format] = result.stdout

        [run] = json.loads(reports["sarif"])["runs"]
        uri = run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        self.assertEqual(unquote_to_bytes(uri), HOSTILE.encode(errors="surrogateescape"))
        self.assertIn("[x] (y) `@all` *_{{0}}_*", json.dumps(run["invocations"]))

        self.assertRegex(reports["github"].splitlines()[1], r"^::warning file=a\|b%2Cc%3Ad%250A [^,:]*,line=7,")

        row = reports["markdown"].splitlines()[-1]
        self.assertEqual(row.count("|"), 6)
        where = re.search("<code>(.*?)</code>", row)[1]
        self.assertNotRegex(where, r"[<>\[\]`@*_\\]|www\.")
        self.assertTrue(html.unescape(where).startswith(HOSTILE.splitlines()[0]))


if __name__ == "__main__":
    unittest.main()
