"""What a wheel holds works away from the build. Building a real wheel would compile everything again."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ptxkit

ROOT = Path(__file__).parents[2]
BUILD = Path(ptxkit.__file__).parents[2]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    shutil.copytree(ROOT / "python/ptxkit", folder / "ptxkit")
    subprocess.run(["cmake", "--install", BUILD, "--component", "python", "--prefix", folder / "ptxkit"], check=True)
    return folder


def run(site, code, *arguments):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, cwd=site, env={}, check=True, capture_output=True, text=True).stdout


def test_the_operations_and_their_types_are_there(site):
    assert (
        run(site, "import ptxkit; print(ptxkit.ops.__file__, len(ptxkit.ops.__all__))") == f"{site}/ptxkit/ops.py 12\n"
    )
    assert (site / "ptxkit/_core.pyi").exists() and (site / "ptxkit/py.typed").exists()


def test_ptxlint_lints(site):
    report = run(site, "import ptxkit._programs as p; p.ptxlint()", "--ptxas", "off", ROOT / "examples/scale.ptx")
    assert "warning[double-precision-use]" in report


def test_exec_gives_a_program_the_packages_own_driver(site):
    client = "import ctypes; assert ctypes.CDLL('libcuda.so.1').cuInit(0) == 0; print(open('/proc/self/maps').read())"
    loaded = run(site, "import ptxkit._programs as p; p.ptxkit()", "exec", "--", sys.executable, "-c", client)
    assert f"{site}/ptxkit/lib/ptxkit/dropin/libcuda.so.1" in loaded
