"""The manual agrees with the programs."""

import os
import re
import shlex
import subprocess
import sys
import unittest

from programs import BIN, HAS_TOOLKIT, HEADER, ROOT, WARNS, ProgramTest, in_f64, kernel


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def steps_in(page):
    return re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", "".join(examples(page, "console")), re.MULTILINE)


class Manual(ProgramTest):
    def test_the_rules_page_is_current(self):
        command = [sys.executable, ROOT / "scripts/rules_page.py", BIN / "ptxlint"]
        page = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        self.assertEqual((ROOT / "docs/rules.md").read_text(), page, "run scripts/rules_page.py > docs/rules.md")

    def shell(self, script):
        environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": "summary.md"}
        return subprocess.run(["bash", "-ec", script], cwd=self.folder, env=environment, capture_output=True, text=True)

    def assert_shows(self, output, shown):
        self.assertRegex(output, "(?s)^" + ".*".join(map(re.escape, shown.split("...\n"))) + "$")

    def test_the_readmes_first_command_shows_a_finding(self):
        name = re.search(r"build/bin/ptxlint (\S+)", (ROOT / "README.md").read_text())[1]
        self.assertIn("warning[double-precision-use]", self.ptxlint(ROOT / name, status=0).stdout)

    @unittest.skipUnless(HAS_TOOLKIT, "needs nvcc")
    def test_the_readme_shows_a_real_finding(self):
        self.write("examples/damp.cu", (ROOT / "examples/damp.cu").read_text())
        steps = steps_in("README.md")
        self.assertEqual(len(steps), 4)
        for command, shown in steps:
            result = self.shell(command)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assert_shows(result.stdout, shown)

    def test_the_configuration_works_as_told(self):
        self.write("ptxlint.toml", examples("docs/configuration.md", "toml")[0])
        [comment] = examples("docs/configuration.md", "ptx")
        for name in ("third_party/a.ptx", "b.generated.ptx", "src/legacy/c.ptx"):
            self.write(name, WARNS)
        hoards = kernel("attention", ".shared .u32 s[9000];", "st.shared.u32 [s], 0;")
        self.write("d.ptx", HEADER + in_f64("my_dgemm") + comment + in_f64("sum") + in_f64("slow") + hoards)
        found = self.diagnostics("--arch", "sm_90", ".", status=1)
        self.assertEqual(
            [(each["function"], each["rule"], each["severity"]) for each in found],
            [("slow", "double-precision-use", "error"), ("attention", "over-budget", "error")],
        )

    def test_the_gates_work_as_told(self):
        github, gitlab, _ = examples("docs/ci.md", "yaml")
        recipes = {
            "summary.md": github.split("run: |\n")[1],
            "ptxlint.md": "\n".join(re.findall(r"- (ptxlint .*)", gitlab)),
        }
        library = "build/libkernels.so"  # PTX is taken under any name.
        self.write(library, WARNS)
        self.assertEqual(self.shell(examples("docs/ci.md", "sh")[0]).returncode, 0)
        for text, status in ((WARNS, 0), (WARNS + in_f64("added"), 1)):
            self.write(library, text)
            for page, script in recipes.items():
                result = self.shell(script)
                self.assertEqual((result.returncode, "'added'" in result.stdout), (status, status == 1), result.stderr)
                self.assertIn(f"## ptxlint: {status} error", (self.folder / page).read_text())

    def test_the_first_test_works_as_told(self):
        page = (ROOT / "docs/testing.md").read_text()
        kernel = (ROOT / "examples/saxpy/saxpy.ptx").read_text()
        block = "".join(re.findall(r"^   (//.*\n)", page, re.MULTILINE))
        self.write("saxpy.ptx", block + kernel[kernel.index(".version") :])
        steps = re.findall(r"\$ (ptxkit .*)\n +(.*\n)", page)
        self.assertEqual(len(steps), 2)
        for command, output in steps:
            self.assertEqual(self.run_program(*shlex.split(command), status=0).stdout, output)

    def test_the_preprocessor_works_as_told(self):
        include, kernel = examples("docs/preprocessor.md", "ptx")
        self.write("warp.ptx.inc", include)
        self.write("row_sums.ptx", kernel)
        counting = f"[0f32, {', '.join(map(str, range(1, 512)))}]"
        run = ["run", "row_sums.ptx", "--device", "cpu", "--grid", "2", "--block", "32", "--", counting, "out [2]f32"]
        self.assertIn(str([sum(range(256)), sum(range(256, 512))]), self.run_program("ptxkit", *run, status=0).stdout)
        steps = steps_in("docs/preprocessor.md")
        self.assertEqual(len(steps), 5)
        for command, shown in steps:
            self.assert_shows(self.shell(command).stdout, shown)

    def test_the_pipeline_is_followed_as_told(self):
        self.write("examples/handover.ptx", (ROOT / "examples/handover.ptx").read_text())
        steps = steps_in("docs/analysis.md")
        self.assertEqual(len(steps), 2)
        for command, shown in steps:
            self.assert_shows(self.shell(command).stdout, shown)

    def test_links_lead_somewhere(self):
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
            for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
                linked = page.parent / target if target else page
                self.assertTrue(linked.exists(), f"{page.name} links to {target}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
                    anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                    self.assertIn(anchor, anchors, f"{page.name} links to {target}")


if __name__ == "__main__":
    unittest.main()
