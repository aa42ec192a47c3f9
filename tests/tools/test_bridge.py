"""What ptxlint makes of ptxas, played by scripts."""

import os
import signal
import subprocess
import unittest

from programs import BIN, CLEAN, ProgramTest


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
            # A terminal signals the whole group, which kill knows as 0.
            for target in ("$PPID", "0"):
                with self.subTest(name=name, target=target):
                    script = f"kill -{name} {target}; {waits_for_the_end}"
                    outcome = self.run_with_temporary_folder(script, "env", "--default-signal")
                    self.assertEqual(outcome, (-signal.Signals[f"SIG{name}"], b"", []))

    def test_an_ignored_signal_stays_ignored(self):
        self.assertEqual(self.run_with_temporary_folder("kill -HUP $PPID; sleep 0.2", "nohup"), (0, b"", []))

    def test_a_ptxas_that_is_not_there_is_a_wrong_call(self):
        self.assertIn("is not a program", self.ptxlint(self.write("k.ptx", CLEAN), status=2, ptxas="./none").stderr)


if __name__ == "__main__":
    unittest.main()
