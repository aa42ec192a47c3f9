"""`ptxkit test` over many files, tags and devices."""

import os
import re
import unittest
from xml.etree import ElementTree

from programs import CLEAN, HEADER, NO_GPU, SCALE, STANDIN, ProgramTest, block

LAUNCH = "launch { grid 1 block 32 }"
MISBEHAVING = (
    HEADER
    + """
.entry traps() { trap; }
.entry never_ends() { again: bra again; }
.entry fine() { ret; }
"""
)


class Runner(ProgramTest):
    def run_tests(self, *arguments, status, device="cpu", **environment):
        return self.run_program("ptxkit", "test", "--device", device, *arguments, status=status, **environment)

    def test_folders_are_searched_and_tags_filter(self):
        self.write("a/one.ptx", block("tags { smoke }", LAUNCH, "input {}", "slow big input {}") + CLEAN)
        self.write("a/b/two.ptx", block(LAUNCH, "input {}", "slow input {}", "broken input { 1u8 }") + CLEAN)
        self.write("a/no_tests.ptx", "not PTX at all")
        for options, status, summary in [
            ([], 1, "4 passed, 1 failed"),
            (["--tag", "smoke"], 0, "2 passed, 0 failed"),
            (["--tag", "big", "--tag", "broken"], 1, "1 passed, 1 failed"),
            (["--tag", "slow", "--exclude-tag", "smoke"], 0, "1 passed, 0 failed"),
            (["--exclude-tag", "broken"], 0, "4 passed, 0 failed"),
        ]:
            self.assertTrue(self.run_tests(*options, "a", status=status).stdout.endswith(f"{summary}, 0 skipped\n"))
        self.assertIn("5 left out by tags", self.run_tests("--tag", "none", "a", status=2).stderr)

    def test_no_test_is_an_error_and_an_unreadable_file_hides_nothing(self):
        self.assertIn("no tests were found", self.run_tests(self.write("k.ptx", CLEAN), status=2).stderr)
        result = self.run_tests("gone.ptx", self.write("k.ptx", block(LAUNCH, "input {}") + CLEAN), status=2)
        self.assertIn("gone.ptx", result.stderr)
        self.assertIn("1 passed", result.stdout)

    def test_a_block_with_no_break_spaces_is_not_passed_over(self):
        self.write("good.ptx", block(LAUNCH, "input {}") + CLEAN)
        self.write("pasted.ptx", block(LAUNCH, "input {}").replace(" ", "\xa0") + CLEAN)
        self.assertIn("pasted.ptx:1:3", self.run_tests(".", status=1).stdout)

    def test_failures_come_in_order_and_disturb_nothing(self):
        self.write("k.ptx", block(LAUNCH, "entry: never_ends traps fine", *["input {}"] * 5) + MISBEHAVING)
        output = self.run_tests("-j4", "--max-steps", "50000", "k.ptx", status=1).stdout
        names = [f"{kernel}: #{number}" for number in range(1, 6) for kernel in ("never_ends", "traps")]
        self.assertEqual(re.findall(r"FAILED \S+ (\w+: #\d)", output), names)
        self.assertIn("5 passed, 10 failed", output)

    def test_what_cannot_be_tried_is_skipped(self):
        kernel = ".global .texref t;\n.entry k() { .reg .b32 r; txq.width.b32 r, [t]; }"
        self.write("k.ptx", block(LAUNCH, "input {}") + HEADER + kernel)
        result = self.run_tests("k.ptx", status=2)
        self.assertRegex(result.stdout, "skipped .*line 8.*does not support.*\n0 passed, 0 failed, 1 skipped")
        self.assertIn("nothing was tested", result.stderr)
        self.write("other.ptx", block(LAUNCH, "input {}") + CLEAN)
        self.assertIn("1 passed, 0 failed, 1 skipped", self.run_tests(".", status=0).stdout)
        # The emulator's giving up is not the fault that was expected.
        self.write("k.ptx", block(LAUNCH, "input {} error: unsupported-instruction") + HEADER + kernel)
        self.run_tests("k.ptx", status=0)
        self.write("k.ptx", block(LAUNCH, "input {} error: emulator") + HEADER + kernel)
        self.assertIn("0 passed, 0 failed, 1 skipped", self.run_tests("k.ptx", status=2).stdout)

    def test_sass_is_skipped_for_an_old_ptxas_and_fails_for_a_broken_one(self):
        self.write(
            "k.ptx", block("structure sass { EXIT 9 }", "structure sass { EXIT 8 }", "structure { ret 1 }") + CLEAN
        )
        self.write_script("nvdisasm", "exit 1")
        for script, status, expected in [
            ("kill -SEGV $$", 1, "ptxas crashed(?s:.*)\n1 passed, 2 failed"),
            (
                "echo 'ptxas fatal   : Unsupported .version 7.0'; exit 255",
                0,
                "too old.*\n1 passed, 0 failed, 2 skipped",
            ),
        ]:
            self.write("calls", "")
            self.write_script("ptxas", f'[ "$1" = --version ] || echo >> calls; {script}')
            self.assertRegex(self.run_tests("k.ptx", status=status, PATH=str(self.folder)).stdout, expected)
            self.assertEqual((self.folder / "calls").read_text(), "\n")

    def test_a_passing_test_shows_its_warnings(self):
        self.write("k.ptx", block(LAUNCH, "input { [1f64] out [1]f32 1f32 1u32 }") + SCALE)
        for device in ("cpu", "cuda"):
            said = self.run_tests("k.ptx", "--junit", "out.xml", status=0, device=device, **STANDIN).stderr
            self.assertEqual(said.count("warning[element-type-mismatch]"), 1)
            self.assertIn("argument 0 is [1]f64", ElementTree.parse(self.folder / "out.xml").findtext(".//system-err"))

    def test_a_case_has_fresh_copies_of_all_the_variables_that_it_can_reach(self):
        text = """
.global .u32 count = 4;
.func (.reg .u32 n) bump() { atom.global.add.u32 n, [count], 1; }
.global .u64 table[] = {bump};
.global .u64 pointer = table;
.entry k(.param .u64 p) {
    .reg .u64 a; .reg .u32 n;
    prototype: .callprototype (.reg .u32 _) _ ();
    ld.global.u64 a, [pointer]; ld.global.u64 a, [a];
    call (n), a, prototype;
    ld.param.u64 a, [p]; st.global.u32 [a], n;
}"""
        self.write(
            "k.ptx", block("launch { block 1 }", *["input { out [1]u32 } output { [4u32] }"] * 3) + HEADER + text
        )
        self.assertIn("3 passed", self.run_tests("-j1", "k.ptx", status=0).stdout)

    def test_junit_replaces_only_a_report(self):
        text = block(LAUNCH, "input {}") + CLEAN
        self.write("k.ptx", text)
        for name, old, message in [
            ("k.ptx", text, "one of the inputs"),
            ("a.ptx", "// <testsuites/>\n" + text, "not a JUnit report"),
            ("pom.xml", "<project><testsuite/></project>", "not a JUnit report"),
        ]:
            result = self.run_tests("--junit", self.write(name, old), "k.ptx", status=2)
            self.assertIn(message, result.stderr)
            self.assertEqual((result.stdout, (self.folder / name).read_text()), ("", old))
        for old in ("", '<?xml version="1.0"?>\n<testsuites>\n' + "<testsuite/>" * 20_000 + "<test"):
            self.run_tests("--junit", self.write("out.xml", old), "k.ptx", status=0)
            self.assertEqual(ElementTree.parse(self.folder / "out.xml").getroot().get("tests"), "1")

    def test_each_test_of_a_file_has_a_name_of_its_own(self):
        checks = ["structure { ret 1 }"] * 3 + ["warning: a (2)", "warning: a", "warning: a"]
        self.write("k.ptx", block(*checks, LAUNCH, "entry: k k", "input {}") + CLEAN)
        self.run_tests("k.ptx", "--junit", "out.xml", status=1)
        names = [case.get("name") for case in ElementTree.parse(self.folder / "out.xml").iter("testcase")]
        self.assertEqual(names[:3], ["structure", "structure (2)", "structure (3)"])
        self.assertEqual(len(set(names)), 8)

    def test_junit_keeps_users_text_as_text(self):
        name = os.fsdecode(b'<a&"\xff\x01>.ptx')
        self.write("in/" + name, block(LAUNCH, "input {}", "warning: ]]></failure>") + CLEAN)
        self.run_tests("in", "--junit", "out.xml", status=1)
        root = ElementTree.parse(self.folder / "out.xml").getroot()
        self.assertEqual([root.get(key) for key in ("tests", "failures", "skipped")], ["2", "1", "0"])
        passed, failed = root.iter("testcase")
        self.assertEqual((passed.get("name"), passed.get("line"), len(passed)), ("k: #1 ()", "3", 0))
        self.assertEqual(failed.get("file"), 'in/<a&"\\xff\\x01>.ptx')
        self.assertIn("]]></failure>", failed.find("failure").text)
        self.assertIn("cannot write", self.run_tests("in", "--junit", "no/out.xml", status=2).stderr)

    def test_a_missing_gpu_is_an_error_unless_the_choice_is_left_open(self):
        self.write("k.ptx", block(LAUNCH, "input {}") + CLEAN)
        for device in ("cuda", "both"):
            self.assertIn("no GPU to test on", self.run_tests("k.ptx", status=2, device=device, **NO_GPU).stderr)
        self.assertIn("on the emulator", self.run_tests("k.ptx", status=0, device="auto", **NO_GPU).stderr)

    def test_a_fault_or_endless_loop_on_the_gpu_disturbs_nothing(self):
        lines = ["entry: traps", "input {} error: trap", "entry: fine traps fine never_ends fine", "input {}"]
        self.write("k.ptx", block(LAUNCH, *lines, "entry: never_ends", "input {} error: step-limit") + MISBEHAVING)
        output = self.run_tests("--timeout", "3", "k.ptx", status=1, device="cuda", **STANDIN).stdout
        self.assertRegex(output, "traps: #2.*\n  on the GPU: .*LAUNCH_FAILED")
        self.assertRegex(output, "never_ends: #2.*\n  timed out")
        self.assertRegex(output, "skipped .*never_ends: #3.*only the emulator")
        self.assertIn("4 passed, 2 failed, 1 skipped", output)

    def test_both_compares_the_devices(self):
        # The stand-in leaves the array as it is, which is right only for a factor of 1.
        for factor, status, expected in [(1, 0, "1 passed"), (2, 1, "the GPU disagrees with the emulator")]:
            kernel = SCALE.replace("[y]", "[x]")
            self.write("k.ptx", block(LAUNCH, f"input {{ inout [32]f32 0u64 {factor}f32 32u32 }}") + kernel)
            self.assertIn(expected, self.run_tests("k.ptx", status=status, device="both", **STANDIN).stdout)


if __name__ == "__main__":
    unittest.main()
