"""Overrides, excludes and budgets in ptxlint.toml, and suppressions that suppress nothing."""

import shutil
import unittest

from programs import HEADER, INVALID, WARNS, ProgramTest, in_f64, kernel

RULE = "double-precision-use"


def override(scope, level):
    return f'[[override]]\n{scope}\nrules = {{ {RULE} = "{level}" }}\n'


class Overrides(ProgramTest):
    def levels(self, *arguments, status):
        return {each["function"]: each["severity"] for each in self.diagnostics(*arguments, status=status)}

    def test_by_kernel_in_any_of_its_spellings(self):
        self.write("k.ptx", HEADER + in_f64("plain") + in_f64("_ZN2ns4gemmILi8EEEvv") + in_f64("other"))
        for pattern in ("_ZN2ns*", "ns::gemm<8>", "ns::gemm", "*gemm*"):
            self.write("ptxlint.toml", override(f'kernels = ["pl??n", "{pattern}"]', "allow"))
            self.assertEqual(self.levels("k.ptx", status=0), {"other": "warning"}, pattern)

    def test_by_path_from_the_configuration(self):
        self.write("project/old/deep/a.ptx", HEADER + in_f64("old"))
        self.write("project/older/b.ptx", HEADER + in_f64("older"))
        whole = str(self.folder / "project/old")
        for pattern in ("old", "old/", "./old/**", "**/old/**/deep/**/a.ptx", "*/a.ptx", whole):
            self.write("project/ptxlint.toml", override(f'paths = ["{pattern}"]', "deny"))
            self.assertEqual(self.levels("project", status=1), {"old": "error", "older": "warning"}, pattern)

    def test_by_the_path_of_the_source(self):
        files = '.file 1 "vendor/v.cuh"\n.file 2 "src/k.cu"\n'
        self.write("k.ptx", HEADER + in_f64("theirs", ".loc 1 1 1") + in_f64("ours", ".loc 2 1 1") + files)
        for config in (override('paths = ["vendor"]', "allow"), 'exclude = ["vendor"]'):
            self.write("ptxlint.toml", config)
            self.assertEqual(self.levels("-D", "warnings", "k.ptx", status=1), {"ours": "error"})

    def test_only_a_pattern_for_any_folder_reaches_outside_the_project(self):
        self.write("build-test/k.ptx", WARNS)
        for pattern, expected in (("*test*", {"_Z1kv": "warning"}), (".", {"_Z1kv": "warning"}), ("**/build-test", {})):
            config = self.write("project/ptxlint.toml", override(f'paths = ["{pattern}"]', "allow"))
            self.assertEqual(self.levels("--config", config, "build-test", status=0), expected, pattern)

    def test_inlined_code_at_a_lower_level_does_not_lower_the_rest(self):
        mixed = in_f64("k", ".loc 1 1 1", "mul.f64 d, 1.0, 2.0;", ".loc 2 7 1")
        self.write("k.ptx", HEADER + mixed + '.file 1 "old/o.h"\n.file 2 "k.cu"\n')
        self.write("ptxlint.toml", '[rules]\nwarnings = "deny"\n' + override('paths = ["old"]', "warn"))
        [found] = self.diagnostics("k.ptx", status=1)
        self.assertEqual(found["source"]["line"], 7)

    def test_later_overrides_then_flags_then_comments_win(self):
        allowed = f"// ptxlint: allow({RULE})\n"
        self.write("k.ptx", HEADER + in_f64("a1") + in_f64("a2") + allowed + in_f64("a3") + in_f64("b"))
        config = (
            '[rules]\nall = "allow"\n' + override('kernels = ["a*"]', "deny") + override('kernels = ["a2"]', "warn")
        )
        self.write("ptxlint.toml", config)
        self.assertEqual(self.levels("k.ptx", status=1), {"a1": "error", "a2": "warning"})
        self.assertEqual(self.levels("-W", RULE, "k.ptx", status=0), dict.fromkeys(("a1", "a2", "b"), "warning"))

    def test_what_an_override_forbids_no_comment_allows(self):
        self.write("k.ptx", HEADER + "".join(f"// ptxlint: allow({RULE})\n" + in_f64(name) for name in "ab"))
        self.write("ptxlint.toml", override('kernels = ["b"]', "forbid"))
        found = self.diagnostics("k.ptx", status=1)
        self.assertEqual([(each["line"], each["rule"]) for each in found], [(10, "invalid-lint-comment"), (14, RULE)])

    def test_excluded_files_are_counted_but_not_read(self):
        self.write("ptxlint.toml", 'exclude = ["build", "*.gen.ptx"]')
        names = [self.write("build/k.ptx", INVALID), self.write("a/k.gen.ptx", INVALID), self.write("k.ptx", WARNS)]
        for arguments in (["."], names):
            self.assertIn("1 warning in 1 file (2 excluded)", self.ptxlint(*arguments, status=0).stderr)

    def test_mistakes_are_placed_and_named(self):
        mistakes = {
            'exclud = ["a"]': "1:1: unknown key 'exclud'; did you mean 'exclude'?",
            "[[budgets]]": "did you mean 'budget'?",
            "[[budget]]\nregister = 1": "2:1: unknown key 'register'; did you mean 'registers'?",
            "[[budget]]\nzzz = 1": "here the keys are paths, kernels, gpus, registers, stack, spills, shared",
            '[[override]]\nkernel = ["a"]': "did you mean 'kernels'?",
            "[budget]\nstack = 0": "write each budget as a [[budget]] table",
            "[[budget]]\nstack = -1": "2:9: 'stack' is a whole number",
            '[[budget]]\nshared = "48K"': "'shared' is a whole number",
            '[[budget]]\ngpus = ["H100"]\nstack = 0': "unknown GPU 'H100'",
            '[[budget]]\nkernels = ["a"]': "limits nothing",
            "[[budget]]\nkernels = []\nstack = 0": "one or more patterns",
            'exclude = "a"': "is a list",
            'exclude = [""]': "cannot be empty",
            '[[override]]\npaths = ["a"]': "has no 'rules'",
            override("", "allow"): "needs 'paths' or 'kernels'",
            '[rules]\nall = "forbid"\n'
            + override('paths = ["a"]', "allow"): "5:11: 'double-precision-use' is forbidden",
        }
        self.write("k.ptx", WARNS)
        for text, message in mistakes.items():
            self.write("ptxlint.toml", text)
            self.assertIn(message, self.ptxlint("k.ptx", status=2).stderr)


def summing(name, count, bounds=""):
    """A kernel that keeps `count` values at once, and has 4 * count bytes of shared memory."""
    loads = [f"ld.volatile.shared.u32 %r{at}, [s+{4 * at}];" for at in range(count)]
    stores = [f"st.volatile.shared.u32 [s], %r{at};" for at in range(count)]
    text = kernel(name, f".shared .u32 s[{count}];", f".reg .u32 %r<{count}>;", *loads, *stores)
    return text.replace("()", f"() {bounds}")


class Budgets(ProgramTest):
    def over(self, *arguments, status, ptxas="off"):
        found = self.diagnostics("-A", "warnings", *arguments, "k.ptx", status=status, ptxas=ptxas)
        return [(each["severity"], each["message"]) for each in found]

    def test_the_last_budget_for_a_kernel_and_gpu_counts(self):
        self.write("k.ptx", HEADER + summing("small", 2) + summing("big", 16) + summing("bigger", 17))
        budgets = ["shared = 8", 'kernels = ["big*"]\nshared = 64', 'gpus = ["sm_9*"]\nshared = 1000', "stack = 0"]
        self.write("ptxlint.toml", "".join(f"[[budget]]\n{each}\n" for each in budgets))
        self.assertEqual(
            self.over("--arch", "sm_80", "--arch", "sm_90", status=1),
            [("error", "'bigger' needs 68 bytes of static shared memory on sm_80; its budget is 64")],
        )

    def test_a_budget_finds_its_gpu_by_any_of_its_names(self):
        cases = (
            "compute_80 80 80",
            "sm_70 70 70",
            "sm_101 101 101",
            "sm_110 101 101",
            "sm_90a 90a 90",
            "sm_90 90a 90a",
        )
        for named, target, gpu in map(str.split, cases):
            header = HEADER.replace("7.0", "8.8").replace("sm_75", f"sm_{target}")
            self.write("k.ptx", header + summing("k", 2))
            self.write("ptxlint.toml", f'[[budget]]\ngpus = ["{named}"]\nshared = 4\n')
            self.assertEqual(len(self.over("--arch", f"sm_{gpu}", status=1)), 1, named)

    def test_an_estimate_only_warns(self):
        self.write("k.ptx", HEADER + summing("k", 60))
        self.write("ptxlint.toml", "[[budget]]\nregisters = 40\n")
        [found] = self.diagnostics("-A", "all", "-D", "over-budget", "k.ptx", status=0)
        self.assertEqual((found["severity"], found["estimate"]), ("warning", True))

    @unittest.skipUnless(shutil.which("ptxas"), "needs ptxas")
    def test_ptxas_gives_the_figures(self):
        self.write("k.ptx", HEADER + summing("roomy", 60) + summing("tight", 60, ".maxnreg 32"))
        self.write("ptxlint.toml", "[[budget]]\nregisters = 40\nstack = 0\nspills = 0\nshared = 240\n")
        expected = [r"'roomy' needs 6\d registers", r"'tight' needs \d+ bytes of stack", r"'tight' .* spill stores"]
        for (severity, message), pattern in zip(self.over(status=1, ptxas="auto"), expected, strict=True):
            self.assertEqual(severity, "error")
            self.assertRegex(message, pattern)


class UnusedSuppressions(ProgramTest):
    def unused(self, text, *arguments):
        found = self.diagnostics(*arguments, "-W", "unused-suppression", self.write("k.ptx", text), status=0)
        return [(each["line"], each["message"]) for each in found]

    def test_each_rule_of_a_comment_is_judged(self):
        text = HEADER + f"// ptxlint: allow({RULE}, missing-fence)\n" + in_f64("k")
        self.assertEqual(self.diagnostics(self.write("k.ptx", text), status=0), [])
        for flags in ([], ["-A", "all"]):
            self.assertEqual(self.unused(text, *flags), [(4, "allow(missing-fence) suppresses nothing")])

    def test_of_two_that_cover_a_finding_the_outer_is_unused(self):
        comment = f"// ptxlint: allow({RULE})"
        self.assertEqual([line for line, _ in self.unused(f"{comment}\n{HEADER}{in_f64('k', comment)}")], [1])

    def test_overrides_and_budgets_are_judged_by_all_files(self):
        tables = [override(f'kernels = ["{name}"]', "allow") for name in ("wide", "k")]
        tables += [f'[[budget]]\nkernels = ["{name}"]\nstack = 0\n' for name in ("wide", "typo")]
        tables += ['[[override]]\nkernels = ["k"]\nrules = { register-spills = "allow" }']
        self.write("ptxlint.toml", "".join(tables))
        found = self.unused(HEADER + kernel("k", "ret;"), self.write("other.ptx", HEADER + in_f64("wide")))
        self.assertEqual([(line, text.split()[1]) for line, text in found], [(4, "override"), (10, "budget")])

    def test_what_only_ptxas_could_find_is_not_judged_without_it(self):
        self.assertEqual(self.unused("// ptxlint: allow(register-spills, all)\n" + HEADER + kernel("k", "ret;")), [])


if __name__ == "__main__":
    unittest.main()
