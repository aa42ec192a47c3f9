"""Running an operation on the arrays of any library. ops.py calls this."""

import functools
from collections.abc import Sequence
from typing import Any

from ptxkit import _arrays, _core
from ptxkit._arrays import Array
from ptxkit._errors import Error
from ptxkit._memory import Buffer

OPERATIONS = {operation.name: operation for operation in _core.operations()}
UPDATED = {
    name: [at for at, tensor in enumerate(operation.inputs) if tensor.is_written]
    for name, operation in OPERATIONS.items()
}


@functools.cache
def _open_gpu(ordinal: int) -> _core.Device:
    return _core.Device.cuda(ordinal)


class Exchange:
    """Hands the arrays of one call over, and brings back what had to be converted."""

    def __init__(self, operation: _core.Operation, first: Array) -> None:
        self.operation, self.first = operation, first
        self.narrowed: list[tuple[Array, Array]] = []

    def take(self, tensor: _core.Tensor, array: Array) -> _core.Array | None:
        try:
            return None if array is None else self.checked(tensor, array)
        except (Error, BufferError) as error:
            raise Error(f"{self.operation.name}: {tensor.name} cannot be used: {error}") from None

    def checked(self, tensor: _core.Tensor, array: Array) -> _core.Array:
        if not _arrays.is_array(array):
            raise Error(f"it is a {type(array).__name__}, and no array")
        if tensor.is_written and _arrays.is_read_only(array):
            raise Error("it is read-only")
        if _arrays.is_tensor(array) or not _arrays.is_on_host(array):
            return _arrays.take(array, _arrays.current_stream(self.gpu_of(array)))
        values = _arrays.as_numpy(array)
        if tensor.dtype != "bfloat16" or values.dtype.name == "bfloat16":
            return _arrays.take(values)
        if values.dtype != "float32":
            raise Error(f"it is {values.dtype}, but must be float32, which stands for bfloat16 in NumPy")
        bits = _arrays.rounded_to_bf16(values)
        if tensor.is_written:
            self.narrowed.append((values, bits))
        return _core.Array(bits, is_bf16=True)

    @staticmethod
    def gpu_of(array: Array) -> int | None:
        return None if _arrays.is_on_host(array) else int(array.__dlpack_device__()[1])

    def allocate(self, tensor: _core.Tensor, shape: list[int]) -> Array:
        if _arrays.is_tensor(self.first):
            import torch

            return self.first.new_empty(shape, dtype=getattr(torch, tensor.dtype))
        if (gpu := self.gpu_of(self.first)) is not None:
            return Buffer._allocate(_open_gpu(gpu), gpu, shape, tensor.dtype)
        import numpy

        like = _arrays.as_numpy(self.first).dtype
        bf16 = like if like.name == "bfloat16" else "float32"
        return numpy.zeros(shape, bf16 if tensor.dtype == "bfloat16" else tensor.dtype)

    def finish(self) -> None:
        for values, bits in self.narrowed:
            values[...] = _arrays.widened_from_bf16(bits)

    def in_own_library(self, array: Array) -> Array:
        if isinstance(array, type(self.first)) or not hasattr(self.first, "__array_namespace__"):
            return array
        return self.first.__array_namespace__().from_dlpack(array)


def _run_directly(operation: _core.Operation, arguments: Sequence[Any], given: Sequence[Array]) -> list[Array]:
    exchange = Exchange(operation, arguments[0])
    inputs = [exchange.take(tensor, array) for tensor, array in zip(operation.inputs, arguments, strict=False)]
    call = _core.Call(operation, (*inputs, *arguments[len(inputs) :]), _arrays.take)
    outputs = [
        exchange.allocate(tensor, shape) if array is None and shape is not None else array
        for tensor, shape, array in zip(operation.outputs, call.output_shapes(), given, strict=True)
    ]
    taken = [exchange.take(tensor, array) for tensor, array in zip(operation.outputs, outputs, strict=True)]
    call.run(taken, _arrays.current_stream(call.gpu))
    exchange.finish()
    return [
        made if made is array else exchange.in_own_library(made) for made, array in zip(outputs, given, strict=True)
    ]


def run(name: str, arguments: tuple[Any, ...], given: tuple[Array, ...]) -> list[Array]:
    """Returns the outputs, and then the inputs that it updated."""
    updated = [arguments[at] for at in UPDATED[name]]
    if _arrays.is_tensor(arguments[0]):
        from ptxkit.torch import _operators

        if all(array is None for array in given):
            return _operators.call(name, arguments) + updated
        _operators.prepare_to_write(name, arguments, [*given, *updated])
    return _run_directly(OPERATIONS[name], arguments, given) + updated
