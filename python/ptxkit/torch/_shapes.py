"""The shapes of an operation's outputs, from sizes that may be symbolic."""

import math
from collections.abc import Sequence
from typing import Any

from ptxkit import _core
from ptxkit._errors import Error


def output_shapes(operation: _core.Operation, arguments: Sequence[Any]) -> list[list[Any] | None]:
    """Checks no more than it needs. The real call checks the rest."""
    pairs = zip(operation.inputs, arguments, strict=False)
    given = {tensor.name: (tensor.shape, list(value.shape)) for tensor, value in pairs if value is not None}
    dimensions = operation.dimensions
    extents, shape = given[operation.inputs[0].name]
    tokens = shape[: 2 if len(shape) == len(extents) + 1 and not operation.is_one_sequence else 1]

    sizes: dict[str, Any] = {"S": tokens[0]} if "cu_seqlens" not in given else {}
    for name, (extents, shape) in given.items():
        if extents[0].text == "T":
            extents, shape = extents[1:], shape[len(tokens) :]
        if len(shape) != len(extents):
            wanted = ", ".join(extent.text for extent in given[name][0])
            raise Error(f"{operation.name}: {name} is {given[name][1]}, but must be [{wanted}]")
        for extent, size in zip(extents, shape, strict=True):
            if extent.dimension is not None:
                sizes.setdefault(dimensions[extent.dimension].name, size - extent.plus)

    def size_of(extent: _core.Extent) -> Any:
        if extent.dimension is None:
            return extent.plus
        dimension = dimensions[extent.dimension]
        size = math.prod(map(size_of, dimension.factors)) if dimension.factors else sizes[dimension.name]
        return size // extent.over * extent.times + extent.plus

    def shape_of(tensor: _core.Tensor) -> list[Any]:
        return [size for extent in tensor.shape for size in (tokens if extent.text == "T" else [size_of(extent)])]

    return [None if tensor.leader and tensor.leader not in given else shape_of(tensor) for tensor in operation.outputs]
