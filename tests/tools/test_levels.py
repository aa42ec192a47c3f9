"""The four levels, from the defaults, ptxlint.toml, the command line and comments."""

import unittest

from programs import INVALID, WARNS, ProgramTest

RULE = "double-precision-use"


class Levels(ProgramTest):
    def severities(self, *arguments, status):
        return [found["severity"] for found in self.diagnostics(*arguments, status=status)]

    def test_later_flags_win(self):
        name = self.write("k.ptx", WARNS)
        self.assertEqual(self.severities("-D", RULE, "-A", RULE, name, status=0), [])
        self.assertEqual(self.severities("-A", "all", "--deny", "ptx::double_precision_use", name, status=1), ["error"])
        self.assertEqual(self.severities("-D", "warnings", "-W", RULE, name, status=0), ["warning"])
        self.assertEqual(self.severities("-A", RULE, "-D", "warnings", name, status=0), [])

    def test_each_source_overrides_the_one_before(self):
        self.write("ptxlint.toml", '[rules]\nall = "allow"\n')
        self.write("strict/ptxlint.toml", f'[rules]\n{RULE} = "deny"\nwarnings = "allow"\n')
        name = self.write("strict/deep/k.ptx", WARNS)
        self.assertEqual(self.severities(self.write("k.ptx", WARNS), status=0), [])
        self.assertEqual(self.severities(name, status=1), ["error"])
        self.assertEqual(self.severities("--config", "ptxlint.toml", name, status=0), [])
        self.assertEqual(self.severities("-W", RULE, name, status=0), ["warning"])
        self.write(name, f"// ptxlint: allow({RULE})\n" + WARNS)
        self.assertEqual(self.severities("-D", RULE, name, status=0), [])

    def test_a_forbidden_rule_cannot_be_lowered(self):
        name = self.write("k.ptx", f"// ptxlint: allow({RULE})\n" + WARNS)
        found = self.diagnostics("-F", RULE, name, status=1)
        self.assertEqual([each["rule"] for each in found], ["invalid-lint-comment", RULE])
        self.assertIn("is forbidden", self.ptxlint("-F", RULE, "-A", RULE, name, status=2).stderr)
        self.write("ptxlint.toml", f'[rules]\n{RULE} = "forbid"\n')
        self.assertIn("is forbidden", self.ptxlint("-W", RULE, name, status=2).stderr)

    def test_invalid_ptx_cannot_be_allowed(self):
        name = self.write("k.ptx", INVALID)
        self.assertEqual(self.severities("-A", "all", name, status=1), ["error"])
        self.assertIn("cannot be allowed", self.ptxlint("-A", "invalid-ptx", name, status=2).stderr)

    def test_mistakes_in_settings_are_named(self):
        name = self.write("k.ptx", WARNS)
        self.assertIn(f"did you mean '{RULE}'", self.ptxlint("-D", "double-precison-use", name, status=2).stderr)
        self.assertIn("cannot read none.toml", self.ptxlint("--config", "none.toml", name, status=2).stderr)
        mistakes = {
            '[rules]\nverbos = "warn"': "ptxlint.toml:2:1: unknown rule 'verbos'; did you mean 'verbose'?",
            "[rules]\nverbose = true": "ptxlint.toml:2:11: a level is",
            "[rule]": "unknown key 'rule'",
            "[rules": "ptxlint.toml:1:",
        }
        for text, message in mistakes.items():
            self.write("ptxlint.toml", text)
            self.assertIn(message, self.ptxlint(name, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
