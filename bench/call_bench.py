"""Times a call of each operator beside an empty custom op. The calls have no tokens, so that nothing is launched."""

import sys
import timeit
from pathlib import Path

import torch

import ptxkit.torch

sys.path.append(str(Path(__file__).parents[1] / "tests/python"))
from samples import OPERATIONS, sample  # noqa: E402

MOST_RATIO = 2


def microseconds(*calls):
    """The least of several rounds, in which the calls take turns."""
    rounds = [[timeit.timeit(call, number=200) / 200 * 1e6 for call in calls] for _ in range(9)]
    return [min(times) for times in zip(*rounds, strict=True)]


def without_tokens(name):
    values = sample(name)
    inputs = {}
    for tensor in OPERATIONS[name].inputs:
        first = tensor.shape[0].text
        kept = values[tensor.name][: 1 if first == "S + 1" else 0 if first in "TS" else None]
        inputs[tensor.name] = torch.from_numpy(kept.copy()).to(getattr(torch, tensor.dtype))
    return inputs


def empty_op_like(name, operator):
    """It has the same signature, and returns empty tensors."""
    count = len(operator._schema.returns)
    mutated = [tensor.name for tensor in OPERATIONS[name].inputs if tensor.is_written]
    schema = str(operator._schema).removeprefix(f"ptxkit::{name}")

    def body(*_):
        return torch.empty(0) if count == 1 else tuple(torch.empty(0) for _ in range(count))

    return torch.library.custom_op(f"empty::{name}", body, mutates_args=mutated, schema=schema)


def measure(name):
    inputs, operator, function = (
        without_tokens(name),
        getattr(torch.ops.ptxkit, name).default,
        getattr(ptxkit.ops, name),
    )
    empty = empty_op_like(name, operator)
    base, *times = microseconds(lambda: empty(**inputs), lambda: operator(**inputs), lambda: function(**inputs))
    print(f"| `{name}` | {base:.1f} | " + " | ".join(f"{time / base:.2f}" for time in times) + " |")
    return max(times) / base


print("| operation | empty op, µs | `torch.ops.ptxkit` | `ptxkit.ops` |\n| --- | --- | --- | --- |")
sys.exit(max(map(measure, ptxkit.ops.__all__)) >= MOST_RATIO)
