"""Small inputs for every operation, as NumPy arrays."""

import subprocess
import sys
from pathlib import Path

import numpy as np

import ptxkit
from ptxkit._operations import OPERATIONS

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(ptxkit._core.__file__).parent / "bin"
SAXPY = ROOT / "examples/saxpy/saxpy.ptx"
HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"
BATCH, LENGTH = 2, 3
SIZES = {"T": 6, "S": 2, "H": 2, "G": 1, "P": 64, "N": 64, "A": 16, "R": 4, "K": 2, "C": 64, "L": 2, "n": 3, "V": 9}
SIZES |= {"J": 3, "rows": 5, "E": 8, "M": 3, "D": 8}
OWN_SIZES = {"oja_gated": {"K": 64, "V": 64}, "decode_siso": {"S": 7}, "decode_mimo": {"S": 7}}
INTEGERS = {"cu_seqlens": [0, 3, 6], "slots": [4, -1, 0, 6, 2, 1]}
RANGES = {"dt": (0.01, 0.3), "adt": (-0.3, 0), "g": (-0.1, 0), "beta": (0.1, 0.9), "v": (-0.2, 0.2)}


def sample(name):
    """Every input, also the optional ones. All values fit bfloat16."""
    operation, sizes, random = OPERATIONS[name], SIZES | OWN_SIZES.get(name, {}), np.random.default_rng(1)
    names = [dimension.name for dimension in operation.dimensions]
    inputs = {}
    for tensor in operation.inputs:
        shape = [e.plus + (0 if e.dimension is None else sizes[names[e.dimension]] * e.times) for e in tensor.shape]
        if "int" in tensor.dtype:
            inputs[tensor.name] = np.array(INTEGERS.get(tensor.name, random.integers(1, 5, shape)), tensor.dtype)
        else:
            values = random.uniform(*RANGES.get(tensor.name, (-1, 1)), shape).astype("f4")
            inputs[tensor.name] = (values.view("u4") & 0xFFFF0000).view("f4")
    return inputs


def token_inputs(name):
    return [tensor.name for tensor in OPERATIONS[name].inputs if tensor.shape[0].text == "T"]


def run_python(script, *launcher):
    command = [*launcher, sys.executable, "-c", script]
    result = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parent, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout


def run_on_a_driver(script):
    """Our libcuda stands in for a GPU."""
    return run_python(script, PROGRAMS / "ptxkit", "exec", "--")
