#!/usr/bin/env python3
"""Gives the time and memory that ptxlint takes for a module, and for one made of ten copies of it.

usage: bench/growth.py FILE...
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

PTXLINT = Path(__file__).resolve().parents[1] / "build/bin/ptxlint"
COPIES = 10
RUNS = 5

ONCE = re.compile(r"^\s*\.(?:version|target|address_size|file)\b.*", re.MULTILINE)
NAME = re.compile(r"(?<![\w$.%])[A-Za-z_$][\w$]*")
DEFINITION = re.compile(
    r"^(?:\.(?:visible|weak|common)\s+)?"
    r"\.(?:entry|func(?:\s*\([^)]*\))?|(?:global|const|shared)(?:\s+(?:\.\w+|\d+))+)\s+([\w$]+)",
    re.MULTILINE,
)


def write_copies(source, copies, path):
    text = source.read_text()
    defined = set(DEFINITION.findall(text))
    # A NUL stands where a name gets the number of its copy, in a form that a mangled name can end with.
    marked = NAME.sub(lambda name: name[0] + "\0" * (name[0] in defined), text.rstrip("\0"))
    repeated = ONCE.sub("", marked)
    with path.open("w") as out:
        for copy in range(copies):
            out.write((repeated if copy else marked).replace("\0", f"u3c{copy:02}"))


def measure(path, options):
    """The least CPU seconds of several runs, and the most MiB."""
    runs = []
    for _ in range(RUNS):
        command = [PTXLINT, "--ptxas", "off", *options, path]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"ptxlint does not accept {path.name}")
        runs.append(usage)
    return min(run.ru_utime + run.ru_stime for run in runs), max(run.ru_maxrss for run in runs) / 1024


def report(source, folder):
    paths = [folder / f"{copies}x-{source.name}" for copies in (1, COPIES)]
    # In another process, since a child's peak memory starts from that of its parent.
    with ProcessPoolExecutor(1) as pool:
        list(pool.map(write_copies, [source] * 2, (1, COPIES), paths))
    print("{}: {:.1f} MB and {:.1f} MB".format(source.name, *(path.stat().st_size / 1e6 for path in paths)))
    for rules, options in (("default rules", []), ("-W all", ["-W", "all"])):
        (time, memory), (large_time, large_memory) = (measure(path, options) for path in paths)
        print(
            f"  {rules:14}{time:6.2f} s {large_time:6.2f} s {large_time / time:5.1f}x"
            f"{memory:7.0f} MiB {large_memory:5.0f} MiB {large_memory / memory:5.1f}x"
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            report(Path(name), Path(scratch))
