"""What ptxlint makes of ptxas, played by scripts."""

import json
import os
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from programs import BIN, CLEAN, HEADER, ProgramTest, kernel

COMPILES = "echo \"ptxas info    : Compiling entry function 'k' for 'sm_75'\"; echo 'ptxas info    : Used 6 registers'"
TOO_OLD = "echo \"ptxas m, line 1; fatal   : Unsupported .version 7.0; current version is '6.5'\"; exit 255"
BREAKS = ("kill -SEGV $$", "kill -KILL $$", "exit 139", "exit 0", "exec sleep 60")


def has_ended(process):
    """Waits a while for it, since a signal takes a moment."""
    for _ in range(500):
        try:
            if Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] == "Z":
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.01)
    return False


class Bridge(ProgramTest):
    def fake(self, script):
        self.write("k.ptx", CLEAN)
        return self.write_script("fake ptxas", script)

    def test_its_errors_become_diagnostics(self):
        ptxas = self.fake(
            "echo 'ptxas /t/module.ptx, line 6; error   : Too odd' >&2\n"
            "echo \"ptxas error   : Entry function 'k' is too large\" >&2\n"
            "echo 'ptxas fatal   : Ptx assembly aborted due to errors' >&2; exit 255"
        )
        found = self.diagnostics("k.ptx", status=1, ptxas=ptxas)
        self.assertEqual(
            [(each["line"], each["rule"], each["function"], each["message"]) for each in found],
            [
                (4, "invalid-ptx", "k", "ptxas: Entry function 'k' is too large"),
                (6, "invalid-ptx", "k", "ptxas: Too odd"),
            ],
        )

    def test_its_own_failures_are_no_fault_of_the_file(self):
        failures = {
            "kill -SEGV $$": "ptxas crashed: Segmentation fault",
            "exit 3": "ptxas crashed with exit status 3",
            "exec sleep 60": "ptxas timed out after 1 s",
            "echo 'ptxas m, line 1; fatal   : Unsupported .version 7.0'; exit 255": "too old for .version 7.0",
        }
        for script, message in failures.items():
            with self.subTest(script):
                [found] = self.diagnostics("--ptxas-timeout", "1", "k.ptx", status=0, ptxas=self.fake(script))
                self.assertEqual((found["rule"], found["severity"]), ("ptxas-failed", "note"))
                self.assertIn(message, found["message"])

    def test_a_gate_fails_if_it_needed_a_ptxas_that_broke(self):
        self.write("budget.toml", "[[budget]]\nregisters = 5\n")
        for script in BREAKS:
            with self.subTest(script):
                arguments = ["--ptxas-timeout", "1", "--config", "budget.toml", "k.ptx"]
                [found] = self.diagnostics(*arguments, status=2, ptxas=self.fake(script))
                self.assertEqual((found["rule"], found["severity"]), ("ptxas-failed", "error"))
                self.assertIn("so over-budget could not be checked", found["message"])
        ptxas = self.fake(BREAKS[0])
        self.write("override.toml", '[[override]]\nkernels = ["k"]\nrules = { register-spills = "deny" }\n')
        for gate in (["-D", "warnings"], ["--config", "override.toml"]):
            [run] = json.loads(self.ptxlint("--format", "sarif", *gate, "k.ptx", status=2, ptxas=ptxas).stdout)["runs"]
            self.assertFalse(run["invocations"][0]["executionSuccessful"])
        self.write("others.toml", '[[budget]]\nshared = 0\n[[budget]]\nkernels = ["other"]\nstack = 0\n')
        self.ptxlint("--config", "others.toml", "-D", "missing-return", "k.ptx", status=0, ptxas=ptxas)

    def test_one_gpu_that_breaks_is_enough(self):
        ptxas = self.fake(f'[ "$1" = -arch=sm_80 ] && exit 3; {COMPILES}')
        self.ptxlint("-D", "warnings", "--arch", "sm_75", "k.ptx", status=0, ptxas=ptxas)
        self.ptxlint("-D", "warnings", "--arch", "sm_75", "--arch", "sm_80", "k.ptx", status=2, ptxas=ptxas)

    def test_one_that_is_too_old_fails_no_gate_but_says_what_it_missed(self):
        self.write("ptxlint.toml", "[[budget]]\nregisters = 5\n")
        no_target = "echo \"ptxas fatal   : Value 'sm_75' is not defined for option 'gpu-name'\"; exit 255"
        for script, what in ((TOO_OLD, r".version 7.0 \(it knows 6.5\)"), (no_target, "sm_75")):
            [found] = self.diagnostics("-D", "warnings", "k.ptx", status=0, ptxas=self.fake(script))
            self.assertEqual((found["rule"], found["severity"]), ("ptxas-failed", "warning"))
            self.assertRegex(found["message"], f"too old for {what}, so .*register-spills.*over-budget")

    def test_a_baseline_keeps_its_exact_figures(self):
        arguments = ["--ptxas-timeout", "1", "--write-baseline", "known.json", "k.ptx"]
        self.ptxlint(*arguments, status=0, ptxas=self.fake(TOO_OLD))
        self.ptxlint(*arguments[2:], status=0, ptxas=self.fake(COMPILES))
        before = (self.folder / "known.json").read_text()
        self.assertEqual(json.loads(before)["kernels"][0]["registers"], 6)
        for script in (*BREAKS, TOO_OLD):
            self.assertIn("was not written", self.ptxlint(*arguments, status=2, ptxas=self.fake(script)).stderr)
            self.assertEqual((self.folder / "known.json").read_text(), before)

    def test_its_warnings_are_findings(self):
        lines = [
            "ptxas info    : (C7517) warpgroup.wait is injected in around line 6 by compiler in function 'k'",
            "ptxas warning : For entry k adjusting per thread register count of 8 to lower bound of 24",
            "ptxas warning : Stack size for entry function 'k' cannot be statically determined",
        ]
        script = "".join(f'echo "{line}"; ' for line in lines) + COMPILES
        found = self.diagnostics("--arch", "sm_75", "--arch", "sm_80", "k.ptx", status=0, ptxas=self.fake(script))
        self.assertEqual(
            [(each["line"], each["rule"], each["function"], each["message"][:14]) for each in found],
            [(4, "ptxas-warning", "k", "ptxas: For ent"), (6, "ptxas-warning", "k", "ptxas: (C7517)")],
        )
        self.ptxlint("--write-baseline", "known.json", "k.ptx", status=0, ptxas=self.fake(script))
        moved = self.fake(script.replace("line 6", "line 5").replace("of 8", "of 9"))
        self.ptxlint("-D", "warnings", "k.ptx", status=1, ptxas=moved)
        self.ptxlint("-D", "warnings", "--baseline", "known.json", "k.ptx", status=0, ptxas=moved)

    def test_its_children_end_with_it(self):
        starts_child = "sleep 60 & echo $! >child"
        ptxas = self.fake(f"{starts_child}; wait")
        self.ptxlint("--ptxas-timeout", "1", "k.ptx", status=0, ptxas=ptxas)
        self.assertTrue(has_ended(int((self.folder / "child").read_text())))
        for name, script in (("TERM", starts_child), ("KILL", "echo $$ >child")):
            self.run_with_temporary_folder(f"{script}; kill -{name} $PPID; exec sleep 60", "env", "--default-signal")
            self.assertTrue(has_ended(int((self.folder / "child").read_text())), name)

    def test_tmpdir_may_be_empty_but_not_missing(self):
        arguments = ["ptxlint", "--ptxas", self.fake(COMPILES), "k.ptx"]
        self.assertIn("with ptxas", self.run_program(*arguments, status=0, TMPDIR="").stderr)
        self.assertRegex(self.run_program(*arguments, status=2, TMPDIR="none").stderr, "in none: No such file.*TMPDIR")

    @unittest.skipUnless(shutil.which("ptxas"), "needs ptxas")
    def test_a_gpu_stands_for_its_own_and_its_familys_targets(self):
        pairs = ("90a 90", "100a 100", "100a 100f", "100f 100", "100f 103", "101a 110", "120a 120", "120f 121")
        for target, gpu in map(str.split, pairs):
            self.write("k.ptx", CLEAN.replace("7.0", "8.8").replace("sm_75", f"sm_{target}"))
            found = self.diagnostics("--arch", f"sm_{gpu}", "k.ptx", status=0, ptxas="auto")
            self.assertEqual([each for each in found if "too old" not in each["message"]], [], target)

    @unittest.skipUnless(shutil.which("ptxas"), "needs ptxas")
    def test_the_real_one_warns(self):
        self.write("k.ptx", HEADER + kernel("k", "ret;").replace("()", "() .maxntid 1024 .minnctapersm 20"))
        [found] = self.diagnostics("k.ptx", status=0, ptxas="auto")
        self.assertEqual((found["rule"], found["function"]), ("ptxas-warning", "k"))

    def test_its_figures_are_exact_and_the_worst_gpu_counts(self):
        ptxas = self.fake(
            'case "$1" in -arch=sm_80) n=40;; *) n=8;; esac\n'
            "echo 'ptxas info    : Function properties for k'\n"
            'echo "    $n bytes stack frame, $n bytes spill stores, 4 bytes spill loads"'
        )
        frame, spills = self.diagnostics("--arch", "sm_75", "--arch", "sm_80", "k.ptx", status=0, ptxas=ptxas)
        self.assertIn("stack frame of 40 bytes on sm_80: it holds spilled registers", frame["message"])
        self.assertIn("40 bytes of stores, 4 of loads", spills["message"])
        self.assertNotIn("estimate", frame | spills)
        self.assertIn("with ptxas", self.ptxlint("k.ptx", status=0, ptxas=ptxas).stderr)

    def run_with_temporary_folder(self, script, *launcher):
        """Returns the exit status, standard output, and what is left in the temporary folder."""
        temporary = self.folder / "temporary"
        temporary.mkdir(exist_ok=True)
        result = subprocess.run(
            [*launcher, BIN / "ptxlint", "--ptxas", self.fake(script), "k.ptx"],
            cwd=self.folder,
            env=os.environ | {"TMPDIR": str(temporary)},
            capture_output=True,
            start_new_session=True,
            timeout=120,
        )
        return result.returncode, result.stdout, list(temporary.iterdir())

    def test_an_interrupt_leaves_no_temporary_files_and_no_report(self):
        waits_for_the_end = "while echo; do sleep 0.05; done"
        for name in ("INT", "TERM", "HUP"):
            # A terminal signals the whole group.
            for target in ("$PPID", "-$PPID"):
                with self.subTest(name=name, target=target):
                    script = f"kill -{name} {target}; {waits_for_the_end}"
                    outcome = self.run_with_temporary_folder(script, "env", "--default-signal")
                    self.assertEqual(outcome, (-signal.Signals[f"SIG{name}"], b"", []))

    def test_an_ignored_signal_stays_ignored(self):
        script = f"kill -HUP $PPID; sleep 0.2; {COMPILES}"
        self.assertEqual(self.run_with_temporary_folder(script, "nohup"), (0, b"", []))

    def test_a_ptxas_that_is_not_there_is_a_wrong_call(self):
        self.assertIn("is not a program", self.ptxlint(self.write("k.ptx", CLEAN), status=2, ptxas="./none").stderr)


if __name__ == "__main__":
    unittest.main()
