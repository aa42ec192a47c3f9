"""The two programs, which lie inside the package, and NVIDIA's ptxas, which may lie beside it."""

import os
import signal
import sys
from pathlib import Path

from ptxkit import _core

FOLDER = Path(_core.__file__).parent / "bin"


def packaged_ptxas() -> Path | None:
    """That of NVIDIA's wheel, which the extra `ptxkit[ptxas]` brings. PTXKIT_CUDA_BIN goes before it."""
    if os.environ.get("PTXKIT_CUDA_BIN"):
        return None
    found = (ptxas for folder in sys.path for ptxas in sorted(Path(folder).glob("nvidia/*/bin/ptxas")))
    return next((ptxas.absolute() for ptxas in found), None)


def environment() -> dict[str, str]:
    ptxas = packaged_ptxas()
    return os.environ | ({"PTXKIT_CUDA_BIN": str(ptxas.parent)} if ptxas else {})


def _become(program: str) -> None:
    # Python ignores these two, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(FOLDER / program, [program, *sys.argv[1:]], environment())


def ptxlint() -> None:
    _become("ptxlint")


def ptxkit() -> None:
    _become("ptxkit")
