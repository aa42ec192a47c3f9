"""Writes ptxkit/ops.py from the schemas: generate_ops.py CORE_LIBRARY OUTPUT"""

import importlib.util
import sys
from pathlib import Path
from typing import Any

HEADING = '''"""The bundled operations. This file is generated from their schemas.

Each takes its inputs by name, allocates the outputs that it is not given, and returns all that it wrote by name. It
runs where its tensors are: on their GPU, or on the emulator. NumPy has no bfloat16, so there such a tensor is float32,
and is rounded. The axis T may be two axes, [batch, length], which then stand in for cu_seqlens.
"""

from typing import NamedTuple

from ptxkit._arrays import Array
from ptxkit._operations import run
'''


def describe(tensor: Any) -> str:
    shape = ", ".join(extent.text for extent in tensor.shape)
    dtype = tensor.dtype + (" or bfloat16" if tensor.may_be_bf16 else "")
    presence = f", with {tensor.leader}" if tensor.leader else "" if tensor.is_required else ", optional"
    return f"{tensor.name}: {dtype} [{shape}]{presence}"


def docstring(operation: Any) -> str:
    updates = [tensor for tensor in operation.inputs if tensor.is_written]
    sizes = [(each.name, " or ".join(choice.text for choice in each.choices)) for each in operation.dimensions]
    sections = {
        "Reads": [describe(tensor) for tensor in operation.inputs if not tensor.is_written],
        "Updates in place": [describe(tensor) for tensor in updates],
        "Writes": [describe(tensor) for tensor in operation.outputs],
        "Sizes": [f"{name}: {choices}" for name, choices in sizes if choices],
    }
    lines = [operation.summary[0].upper() + operation.summary[1:] + "."]
    for title, items in sections.items():
        lines += ["", f"    {title}:", *(f"        {item}" for item in items)] if items else []
    return "\n".join(lines)


def definition(operation: Any) -> str:
    result = operation.name.title().replace("_", "")
    written = [*operation.outputs, *(tensor for tensor in operation.inputs if tensor.is_written)]
    fields = "".join(f"    {tensor.name}: Array\n" for tensor in written)
    parameters = [
        *(f"{tensor.name}: Array" + ("" if tensor.is_required else " | None = None") for tensor in operation.inputs),
        *(f"{scalar.name}: {scalar.kind} = {scalar.default}" for scalar in operation.scalars),
        *(f"{tensor.name}: Array | None = None" for tensor in operation.outputs),
    ]
    listed = "".join(f"    {parameter},\n" for parameter in parameters)
    arguments = "".join(f"{each.name}, " for each in [*operation.inputs, *operation.scalars])
    outputs = "".join(f"{tensor.name}, " for tensor in operation.outputs)
    return f'''

class {result}(NamedTuple):
    """What {operation.name} wrote."""

{fields}

def {operation.name}(
    *,
{listed}) -> {result}:
    """{docstring(operation)}
    """
    return {result}(*run("{operation.name}", ({arguments}), ({outputs})))
'''


def main(library: str, output: str) -> None:
    spec = importlib.util.spec_from_file_location("_core", library)
    assert spec is not None and spec.loader is not None
    core = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(core)
    operations = core.operations()
    names = f"\n__all__ = {[operation.name for operation in operations]}\n"
    Path(output).write_text(HEADING + names + "".join(map(definition, operations)))


if __name__ == "__main__":
    main(*sys.argv[1:])
