"""The language server's side of the protocol, and its diagnostics."""

import unittest

from lsp_client import Client, ServerTest, edited, framed, position_after
from programs import CLEAN, HEADER, INVALID, WARNS, in_f64, kernel

PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS, NOT_INITIALIZED, FAILED = (
    -32700,
    -32600,
    -32601,
    -32602,
    -32002,
    -32803,
)


class Protocol(ServerTest):
    def test_the_status_tells_whether_it_was_shut_down(self):
        self.assertIsNone(self.client.call("shutdown")["result"])
        self.assertEqual(self.client.call("shutdown")["error"]["code"], INVALID_REQUEST)
        self.client.notify("exit")
        self.assertEqual(self.client.close(), 0)
        other = Client()
        self.assertEqual(other.call("shutdown")["error"]["code"], NOT_INITIALIZED)
        other.send(b"Content-Length: 100\r\n\r\n{")
        self.assertEqual(other.close(), 1)

    def test_a_malformed_message_gets_an_error_and_the_server_goes_on(self):
        self.open(CLEAN)
        for raw, code in (
            (framed(b"{not json"), PARSE_ERROR),
            (framed(b""), PARSE_ERROR),
            (framed(b'"\xff"'), PARSE_ERROR),
            (b"Content-Type: text\r\n\r\n", PARSE_ERROR),
            (b"Content-Length: many\r\n\r\n{}", PARSE_ERROR),
            (b"Content-Length: 99999999999999\r\n\r\n", PARSE_ERROR),
            (b'Content-Length: 3\r\n\r\n{"id": 1}', PARSE_ERROR),
            (framed(b"[1, 2]"), INVALID_REQUEST),
            (framed(b"[" * 200_000 + b"]" * 200_000), INVALID_REQUEST),
            (framed(b'{"id": 1, "method": 2}'), INVALID_REQUEST),
            (framed(b'{"id": {}, "method": "shutdown"}'), INVALID_REQUEST),
            (framed(b'{"id": "a", "method": "no/such"}'), NO_METHOD),
            (framed(b'{"id": 1, "method": "textDocument/hover"}'), INVALID_PARAMS),
        ):
            with self.subTest(raw[:60]):
                self.client.send(raw)
                self.assertEqual(self.client.response()["error"]["code"], code)
                self.assertEqual(self.ask("documentSymbol")[0]["name"], "k")

    def test_wrong_parameters_are_refused(self):
        self.open(CLEAN)
        for position in ({"line": "1", "character": 0}, {"line": -1, "character": 0}, {"line": 1}, None):
            self.assertEqual(self.call("hover", position=position)["error"]["code"], INVALID_PARAMS, position)
        self.assertIsNone(self.ask("hover", position={"line": 10**9, "character": 10**9}))
        self.assertIn("is not open", self.call("hover", textDocument={"uri": "file:///none.ptx"})["error"]["message"])

    def test_a_bad_edit_is_told_of_and_changes_nothing(self):
        self.open(CLEAN)
        self.client.change(self.uri, 2, {"text": ""}, {"text": 5})
        self.assertEqual(self.ask("documentSymbol")[0]["name"], "k")
        self.assertIn("window/showMessage", [each["method"] for each in self.client.notifications])


class Diagnostics(ServerTest):
    def test_they_follow_the_edits(self):
        self.open(INVALID, "a b%é.ptx")
        self.assertEqual(self.findings(), [("invalid-ptx", "frobnicate")])
        start, end = (position_after(INVALID.partition(word)[0]) for word in ("frob", ";"))
        self.client.change(self.uri, 2, {"range": {"start": start, "end": end}, "text": "ret"})
        self.assertEqual(self.findings(2), [])
        self.client.change(self.uri, 3, {"text": WARNS})
        self.assertEqual([each["severity"] for each in self.client.diagnostics(self.uri, 3)], [2])
        self.client.notify("textDocument/didClose", {"textDocument": {"uri": self.uri}})
        self.assertEqual(self.client.diagnostics(self.uri, None), [])

    def test_characters_are_counted_in_utf_16(self):
        self.open(HEADER + kernel("k", ".reg .b32 a;", "/* \U0001f600 */ mov.b32 ‸a, 0;"))
        self.assertEqual(self.at(self.ask("hover")), "a")

    def test_a_broken_function_does_not_silence_the_others(self):
        self.open(HEADER + kernel("half_typed", "add.f32 ,") + in_f64("slow"))
        self.assertEqual([rule for rule, _ in self.findings()], ["invalid-ptx", "double-precision-use"])

    def test_the_projects_configuration_counts(self):
        self.write("ptxlint.toml", '[rules]\ndouble-precision-use = "deny"\n')
        self.open(WARNS, "src/a.ptx")
        self.assertEqual([each["severity"] for each in self.client.diagnostics(self.uri)], [1])
        self.write("ptxlint.toml", "[rules")
        self.client.notify("textDocument/didSave", {"textDocument": {"uri": self.uri}})
        self.assertIn("ptxlint.toml", self.client.diagnostics(self.uri)[0]["message"])

    def test_a_newer_edit_cancels_the_older(self):
        large = HEADER + kernel("k", ".reg .u32 a;", "mov.u32 a, 0;", *["add.u32 a, a, 1;"] * 5000)
        self.open(large)
        end = position_after(large)
        for version in range(2, 201):
            self.client.change(self.uri, version, {"range": {"start": end, "end": end}, "text": " "})
        self.client.call("shutdown")
        versions = [each["params"]["version"] for each in self.client.notifications]
        self.assertEqual((versions, versions[-1]), (sorted(versions), 200))
        self.assertLess(len(versions), 200)

    def test_an_include_is_linted_through_its_user_before_it_is_saved(self):
        self.write("common/a.ptx.inc", "#macro work()\n    ret;\n#end\n")
        user = '#pragma expand\n#include "common/a.ptx.inc"\n' + HEADER + kernel("k", "work()")
        self.open(user, self.write("k.ptx", user))
        self.assertEqual(self.findings(), [])
        user_uri = self.uri
        self.open("#macro work()\n    rett;\n#end\n", "common/a.ptx.inc")
        self.assertEqual(self.findings(), [("invalid-ptx", "rett")])
        [at_use] = self.client.diagnostics(user_uri)
        self.assertEqual(at_use["range"]["start"], position_after(user.partition("work")[0]))
        self.assertEqual(at_use["relatedInformation"][0]["location"]["uri"], self.uri)

    def test_an_include_without_a_user_says_what_is_not_checked(self):
        self.open("#define A 1\n", "lone.ptx.inc")
        self.assertEqual([rule for rule, _ in self.findings()], ["incomplete-analysis"])


class QuickFixes(ServerTest):
    def fixed(self, text, title):
        """The lines that the fix adds. It must leave no finding."""
        self.open(text)
        [diagnostic] = self.client.diagnostics(self.uri)
        actions = self.ask("codeAction", range=diagnostic["range"], context={"diagnostics": [diagnostic]})
        edits = {each["title"]: each["edit"]["changes"][self.uri] for each in actions}
        self.assertIn(title, edits)
        self.open(edited(text, edits[title]))
        self.assertEqual(self.findings(), [])
        return [line for line in self.text.splitlines() if line not in text.splitlines()]

    def test_the_suggested_name(self):
        for wrong, name, right in (
            ("movv.u32 %count, 1;", "mov", "mov.u32 %count, 1;"),
            ("mov.u32 %cuont, 1;", "%count", "mov.u32 %count, 1;"),
            ("mov.u32 %count, %lanied;", "%laneid", "mov.u32 %count, %laneid;"),
            ("add.u23 %count, 1, 2;", ".u32", "add.u32 %count, 1, 2;"),
        ):
            with self.subTest(wrong):
                text = HEADER + kernel("k", ".reg .u32 %count;", wrong)
                self.assertEqual(self.fixed(text, f"Change to '{name}'"), ["    " + right])

    def test_the_header_that_is_needed(self):
        text = HEADER + kernel("k", "griddepcontrol.wait;")
        self.assertEqual(self.fixed(text, "Use .version 7.8 and .target sm_90"), [".version 7.8", ".target sm_90"])
        text = HEADER + kernel("k", ".reg .u32 a;", "szext.clamp.u32 a, 1, 2;")
        self.assertEqual(self.fixed(text, "Use .version 7.6"), [".version 7.6"])

    def test_an_allow_comment(self):
        self.assertEqual(
            self.fixed(WARNS, "Allow double-precision-use here"), ["    // ptxlint: allow(double-precision-use)"]
        )


if __name__ == "__main__":
    unittest.main()
