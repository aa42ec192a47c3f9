"""Each NAME.bad.ptx of tests/lint/protocols gets its rule at a marked line, and its twin gets no warning."""

import re
import unittest

from programs import ROOT, ProgramTest

CASES = ROOT / "tests/lint/protocols"


class Protocols(ProgramTest):
    def test_each_fault_is_found_at_a_marked_line(self):
        for path in CASES.glob("*.bad.ptx"):
            with self.subTest(path.name):
                text = path.read_text()
                rule = re.search(r"// rule: (\S+)", text)[1]
                marked = {at for at, line in enumerate(text.split("\n"), 1) if "// expect:" in line}
                self.assertTrue(
                    marked & {each["line"] for each in self.diagnostics(path, status=0) if each["rule"] == rule}
                )

    def test_the_twins_are_clean(self):
        self.ptxlint("-D", "warnings", *CASES.glob("*.good.ptx"), status=0)

    def test_a_suppression_of_what_needs_an_unlikely_value_is_not_unused(self):
        text = "// ptxlint: allow(shared-memory-race)\n" + (CASES / "row_width_by_contract.good.ptx").read_text()
        self.assertEqual(self.diagnostics("-W", "unused-suppression", self.write("k.ptx", text), status=0), [])

    def test_the_functions_of_a_module_give_the_same_report_on_any_number_of_threads(self):
        for name in ("shared_memory_race", "missing_async_wait", "divergent_barrier", "uninitialized_register"):
            path = ROOT / f"tests/lint/cases/{name}.ptx"
            self.assertEqual(*(self.diagnostics("-W", "all", "-j", jobs, path, status=0) for jobs in "18"))

    def test_events_show_who_waits_for_whom(self):
        path = ROOT / "examples/handover.ptx"
        good = self.run_program("ptxkit", "dump", "--format", "events", path, status=0).stdout
        copy = re.search(r"(e\d+) +line \d+: cp.async.bulk", good)[1]
        self.assertRegex(good, rf"try_wait\S+ full\+0, parity 0  <- .*{copy}\b")
        self.assertNotIn("waits for ever", good)
        stuck = CASES / "producer_starts_on_wrong_parity.bad.ptx"
        bad = self.run_program("ptxkit", "dump", "--format", "events", stuck, status=0).stdout
        self.assertRegex(bad, r"empty\+0, parity 0\n +waits for ever")
        graph = self.run_program("ptxkit", "dump", "--format", "events-dot", path, status=0).stdout
        nodes = set(re.findall(r"^ +(k\w+) \[label", graph, re.MULTILINE))
        ends = {end for edge in re.findall(r"(\w+) -> (\w+) \[color=blue", graph) for end in edge}
        self.assertTrue(ends and ends <= nodes)


if __name__ == "__main__":
    unittest.main()
