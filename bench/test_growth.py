#!/usr/bin/env python3
"""Gives the CPU time that `ptxkit test` takes for a file of 1,000 tested kernels, and for one of 10,000.

usage: bench/test_growth.py [PTXKIT]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PTXKIT = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).resolve().parents[1] / "build/bin/ptxkit"
RUNS = 3

HEADER = ".version 7.0\n.target sm_75\n.address_size 64\n"
PLAIN = """
// ==
// entry: k#
// launch { block 1 }
// input { out [1]u32 } output { [#u32] }
.visible .entry k#(.param .u64 result)
{
    .reg .u64 at;
    .reg .u32 value;
    ld.param.u64 at, [result];
    mov.u32 value, #;
    st.global.u32 [at], value;
}
"""
WITH_VARIABLE = ".global .u32 g# = #;\n" + PLAIN.replace("mov.u32 value, #", "ld.global.u32 value, [g#]")


def seconds_for(kernel, count, path):
    path.write_text(HEADER + "".join(kernel.replace("#", str(at)) for at in range(count)))
    runs = []
    for _ in range(RUNS):
        command = [PTXKIT, "test", "--device", "cpu", "-j", "1", path]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit("the tests do not pass")
        runs.append(usage.ru_utime + usage.ru_stime)
    return min(runs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in (("plain kernels", PLAIN), ("each with a variable", WITH_VARIABLE)):
            small, large = (seconds_for(text, count, Path(scratch) / "k.ptx") for count in (1000, 10_000))
            print(f"{name:22}{small:6.2f} s {large:6.2f} s {large / small:5.1f}x")
