"""Removes or moves one barrier, wait or fence of a correct kernel, and holds the linter to the sanitizer.

`test_mutants.py --report [SEED]` lists where the two disagree. The seed picks the direction of each move.
"""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from programs import BIN, ROOT

RULES = {
    "shared-memory-race",
    "global-memory-race",
    "missing-async-wait",
    "missing-fence",
    "divergent-barrier",
    "mbarrier-misuse",
    "cluster-exit",
    "register-budget",
    "read-only-violation",
}
ORDERING = re.compile(
    r"(@!?%?\w+\s+)?(?<![\w.%:])(bar(rier)?\.(?!red|cta\.red)|fence\.|membar\.|wgmma\.(wait|fence)|cp\.async\.(bulk\.)?wait|"
    r"mbarrier\.(try|test)_wait\S*\s+(?P<result>[%\w]+))[^;\n]*;"
)
ACCESS = re.compile(
    r"(@!?%?\w+\s+)?(?<![\w.%:])((ld|st|atom|red)\.(?!param)|(ld|st)matrix|wgmma\.mma|cp\.async\.(c[ag]|bulk\.[sgt]))[^;]*;"
)
# A statement is moved only within straight code, in one scope.
BOUNDARY = re.compile(r"\b(bra|ret|exit|call)\b|:\s*\n|^\s*[{}#]|[{}]\s*$", re.MULTILINE)
# The kernels with tensor maps have no test blocks, so their operations run them.
OPERATIONS = {
    "ssd_exp_trap_sm90.ptx": ("ssd_exp_trap", "T=330 S=1 H=2 G=1 N=64 A=16"),
    "ssd_mimo_prefill_sm90.ptx": ("ssd_mimo_prefill", "T=90 S=1 H=2 G=1 N=64 A=16"),
    "oja_gated_sm90.ptx": ("oja_gated", "T=330 S=1 H=1"),
    "mhc_pre_sm90.ptx": ("mhc_pre", "T=8 C=1024"),
}


@dataclass
class Mutant:
    kernel: Path
    changed: Path  # The kernel, or a file that it includes.
    text: str
    description: str


def run(program, *arguments):
    return subprocess.run([BIN / program, *map(str, arguments)], capture_output=True, text=True, check=False)


def changes_of(text, statement, generator):
    start, end = statement.span()
    if statement["result"]:
        return [("removed", f"{text[:start]}{statement[1] or ''}setp.eq.u32 {statement['result']}, 0, 0;{text[end:]}")]
    moves = []
    if (after := ACCESS.search(text, end)) and not BOUNDARY.search(text, end, after.end()):
        moves.append(("moved down", text[:start] + text[end : after.end()] + statement[0] + text[after.end() :]))
    before = [*ACCESS.finditer(text, max(start - 2000, 0), start)][-1:]
    if before and not BOUNDARY.search(text, before[0].start(), start):
        at = before[0].start()
        moves.append(("moved up", text[:at] + statement[0] + text[at:start] + text[end:]))
    return [("removed", text[:start] + text[end:]), *generator.sample(moves, min(len(moves), 1))]


def with_includes(path):
    names = re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
    return sorted({path, *(each for name in names for each in with_includes(path.parent / name))})


def mutants_of(kernel, generator):
    if kernel.name in OPERATIONS:
        texts = {path: path.read_text() for path in with_includes(kernel)}
    else:
        texts = {kernel: run("ptxkit", "expand", kernel).stdout}
    for path, text in texts.items():
        for statement in ORDERING.finditer(text):
            if "//" in text[text.rfind("\n", 0, statement.start()) : statement.start()]:
                continue
            line = text.count("\n", 0, statement.start()) + 1
            for change, changed in changes_of(text, statement, generator):
                where = kernel.name if path == kernel else f"{kernel.name}, {path.name}"
                yield Mutant(kernel, path, changed, f"{where}:{line}: {change} {' '.join(statement[0].split())}")


def judge(mutant):
    """The faults that the sanitizer names, and the rules that warn."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if mutant.kernel.name in OPERATIONS:
            shutil.copytree(mutant.kernel.parent, folder, dirs_exist_ok=True)
        (folder / mutant.changed.relative_to(mutant.kernel.parent)).write_text(mutant.text)
        kernel = folder / mutant.kernel.name
        if kernel.name in OPERATIONS:
            operation, sizes = OPERATIONS[kernel.name]
            done = run("ptxkit", "bench", operation, "--device", "cpu", "--source", folder, "--sizes", sizes)
        else:
            done = run("ptxkit", "test", "--device", "cpu", "--max-steps", 1_000_000, "-j", 1, kernel)
        found = json.loads(run("ptxlint", "--ptxas", "off", "--format", "json", kernel).stdout)["diagnostics"]
    assert all(each["severity"] != "error" for each in found), (mutant.description, found)
    faults = set(re.findall(r"error\[([a-z-]+)\]", done.stdout + done.stderr))
    return faults, {each["rule"] for each in found} & RULES


def compare(mutants):
    with ThreadPoolExecutor(2) as pool:
        verdicts = list(pool.map(judge, mutants))
    counts = Counter((bool(faults), bool(rules)) for faults, rules in verdicts)
    both = counts[True, True]
    lines = [
        f"{mutant.description} sanitizer {sorted(faults)}, linter {sorted(rules)}"
        for mutant, (faults, rules) in zip(mutants, verdicts, strict=True)
        if bool(faults) != bool(rules)
    ]
    precision, recall = both / (both + counts[False, True]), both / (both + counts[True, False])
    lines.append(
        f"{len(mutants)} mutants: {both} found by both, {counts[True, False]} by the sanitizer alone, "
        f"{counts[False, True]} by the linter alone; precision {precision:.1%}, recall {recall:.1%}"
    )
    return precision, recall, "\n".join(lines)


KERNELS = [*sorted((ROOT / "tests/lint/pipelines").glob("*.ptx")), *sorted((ROOT / "ptx").glob("*.ptx"))]


def all_mutants(seed):
    generator = random.Random(seed)
    return [mutant for kernel in KERNELS for mutant in mutants_of(kernel, generator)]


class Mutants(unittest.TestCase):
    def test_neither_objects_to_the_kernels_as_they_are(self):
        for kernel in KERNELS:
            with self.subTest(kernel.name):
                text = kernel.read_text() if kernel.name in OPERATIONS else run("ptxkit", "expand", kernel).stdout
                self.assertEqual(judge(Mutant(kernel, kernel, text, kernel.name)), (set(), set()))

    def test_the_linter_agrees_with_the_sanitizer(self):
        mutants = all_mutants(1)
        slow = [mutant for mutant in mutants if mutant.kernel.name in OPERATIONS]
        quick = [mutant for mutant in mutants if mutant.kernel.name not in OPERATIONS]
        precision, recall, report = compare(quick + random.Random(1).sample(slow, 8))
        self.assertGreaterEqual(precision, 0.93, report)
        self.assertGreaterEqual(recall, 0.8, report)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--report"]:
        print(compare(all_mutants(int(sys.argv[2]) if len(sys.argv) > 2 else 1))[2])
    else:
        unittest.main()
