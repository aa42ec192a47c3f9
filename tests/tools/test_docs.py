"""The manual agrees with the programs."""

import os
import re
import shutil
import subprocess
import sys
import unittest

from programs import BIN, HAS_TOOLKIT, HEADER, ROOT, WARNS, ProgramTest, in_f64, kernel


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


PAGES = [ROOT / "README.md", ROOT / "NOTICE.md", *sorted((ROOT / "docs").glob("*.md"))]
# A block of PTX belongs to the file that the sentence before it ends with.
BLOCKS = re.compile(r"(?:`(?P<file>[\w.]+)`:\n\n)?^```(?P<language>\w+)\n(?P<text>.*?)^```", re.DOTALL | re.MULTILINE)


class Manual(ProgramTest):
    def test_the_rules_page_is_current(self):
        command = [sys.executable, ROOT / "scripts/rules_page.py", BIN / "ptxlint"]
        page = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        self.assertEqual((ROOT / "docs/rules.md").read_text(), page, "run scripts/rules_page.py > docs/rules.md")

    def shell(self, script):
        environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": "summary.md"}
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(["bash", "-ec", script], cwd=self.folder, env=environment, text=True, **streams)

    def assert_shows(self, output, shown):
        self.assertRegex(output, "(?s)^" + ".*".join(map(re.escape, shown.split("...\n"))) + "$")

    def test_the_readmes_first_command_shows_a_finding(self):
        name = re.search(r"build/bin/ptxlint (\S+)", (ROOT / "README.md").read_text())[1]
        self.assertIn("warning[double-precision-use]", self.ptxlint(ROOT / name, status=0).stdout)

    def follow(self, page):
        """Returns how many commands it ran."""
        shutil.rmtree(self.folder)
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        count = 0
        for block in BLOCKS.finditer(page.read_text()):
            if block["language"] == "ptx" and block["file"]:
                with open(self.folder / block["file"], "a") as file:
                    file.write(block["text"])
            if block["language"] == "console" and (HAS_TOOLKIT or "nvcc" not in block["text"]):
                for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block["text"], re.MULTILINE):
                    with self.subTest(page=page.name, command=command):
                        self.assert_shows(self.shell(command).stdout, shown)
                    count += 1
        return count

    def test_each_command_prints_what_is_shown(self):
        self.assertGreaterEqual(sum(map(self.follow, PAGES)), 18)
        if not HAS_TOOLKIT:
            print("skipped: the manual's examples that need nvcc")

    def test_the_fenced_table_stays(self):
        [table] = examples("docs/formatting.md", "ptx")
        self.assertEqual(self.run_program("ptxkit", "fmt", "-", stdin=table, status=0).stdout, table)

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
                self.assertEqual((result.returncode, "'added'" in result.stdout), (status, status == 1), result.stdout)
                self.assertIn(f"## ptxlint: {status} error", (self.folder / page).read_text())

    def test_the_preprocessors_example_sums_rows(self):
        include, kernel = examples("docs/preprocessor.md", "ptx")
        self.write("warp.ptx.inc", include)
        self.write("row_sums.ptx", kernel)
        counting = f"[0f32, {', '.join(map(str, range(1, 512)))}]"
        run = ["run", "row_sums.ptx", "--device", "cpu", "--grid", "2", "--block", "32", "--", counting, "out [2]f32"]
        self.assertIn(str([sum(range(256)), sum(range(256, 512))]), self.run_program("ptxkit", *run, status=0).stdout)

    def test_the_readme_names_every_page(self):
        named = set(re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
        self.assertEqual(named, {page.name for page in (ROOT / "docs").glob("*.md")})

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
                linked = page.parent / target if target else page
                self.assertTrue(linked.exists(), f"{page.name} links to {target}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
                    anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                    self.assertIn(anchor, anchors, f"{page.name} links to {target}")


if __name__ == "__main__":
    unittest.main()
