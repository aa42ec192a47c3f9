"""Runs the built programs as a user would, in a fresh folder."""

import json
import os
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PTXKIT_BIN", ROOT / "build/bin"))
HAS_TOOLKIT = shutil.which("nvcc") is not None

HEADER = ".version 7.0\n.target sm_75\n.address_size 64\n"
CLEAN = HEADER + ".visible .entry k()\n{\n    ret;\n}\n"
WARNS = HEADER + ".visible .entry _Z1kv()\n{\n    .reg .f64 d;\n    add.f64 d, d, d;\n}\n"
INVALID = HEADER + ".visible .entry k()\n{\n    frobnicate;\n}\n"

SCALE = (
    HEADER
    + """
.visible .entry scale(.param .u64 x, .param .u64 y, .param .f32 factor, .param .u32 n)
{
    .reg .pred past_end;
    .reg .u32 index, count;
    .reg .u64 at;
    .reg .f32 value, by;
    mov.u32 index, %tid.x;
    ld.param.u32 count, [n];
    setp.hs.u32 past_end, index, count;
    @past_end ret;
    ld.param.u64 at, [x];
    mad.wide.u32 at, index, 4, at;
    ld.global.f32 value, [at];
    ld.param.f32 by, [factor];
    mul.f32 value, value, by;
    ld.param.u64 at, [y];
    mad.wide.u32 at, index, 4, at;
    st.global.f32 [at], value;
}
"""
)
# The environment in which the driver is the stand-in, which runs no kernels.
STANDIN = {"LD_LIBRARY_PATH": str(BIN.parent / "tests/standin")}
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def npy(code, shape, data, order="False"):
    header = f"{{'descr': {code!r}, 'fortran_order': {order}, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def kernel(name, *lines):
    body = "".join(f"    {line}\n" for line in lines)
    return f".visible .entry {name}()\n{{\n{body}}}\n"


def in_f64(name, *before):
    """A kernel with one finding, of double-precision-use."""
    return kernel(name, ".reg .f64 d;", *before, "add.f64 d, 1.0, 2.0;")


def block(*lines):
    return "".join(f"// {line}\n" for line in ("==", *lines))


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return name

    def write_script(self, name, script):
        path = self.folder / self.write(name, f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return str(path)

    def run_program(self, program, *arguments, status, stdin="", **environment):
        result = subprocess.run(
            [BIN / program, *arguments],
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=120,
            env=os.environ | environment,
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def ptxlint(self, *arguments, status, stdin="", ptxas="off"):
        return self.run_program("ptxlint", "--ptxas", ptxas, *arguments, status=status, stdin=stdin)

    def diagnostics(self, *arguments, status, ptxas="off"):
        report = json.loads(self.ptxlint("--format", "json", *arguments, status=status, ptxas=ptxas).stdout)
        self.assertEqual(report["version"], 1)
        return report["diagnostics"]
