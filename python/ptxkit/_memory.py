"""What a Device allocates and encodes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ptxkit import _arrays, _core
from ptxkit._arrays import Array
from ptxkit._errors import Error

DLPACK_CUDA = 2


def stored_dtype(dtype: str) -> Any:
    import numpy

    return numpy.dtype("uint16" if dtype == "bfloat16" else dtype)


class Buffer:
    """An array in a device's memory, which is freed with it. One on a GPU speaks DLPack.

    `dtype` is a name that NumPy knows, or "bfloat16", whose values the host has as float32.
    """

    def __init__(
        self, device: _core.Device, gpu: int | None, memory: _core.Memory, shape: Sequence[int], dtype: str
    ) -> None:
        self._device, self._gpu, self._memory = device, gpu, memory
        self.shape, self.dtype = tuple(shape), dtype

    @classmethod
    def _allocate(cls, device: _core.Device, gpu: int | None, shape: Sequence[int], dtype: str) -> "Buffer":
        if min(shape, default=0) < 0:
            raise Error(f"cannot allocate the shape {tuple(shape)}")
        return cls(device, gpu, device.allocate(math.prod(shape) * stored_dtype(dtype).itemsize), shape, dtype)

    @property
    def address(self) -> int:
        """On its device."""
        return self._memory.address

    def upload(self, values: Array) -> None:
        """Copies an array of the same shape and type from the host, after the current stream's work."""
        import numpy

        values = _arrays.as_numpy(values)
        wanted = "float32" if self.dtype == "bfloat16" else self.dtype
        if (values.shape, str(values.dtype)) != (self.shape, wanted):
            raise Error(f"cannot upload {values.dtype} {values.shape} to a buffer of {self.dtype} {self.shape}")
        stored = _arrays.rounded_to_bf16(values) if self.dtype == "bfloat16" else numpy.ascontiguousarray(values)
        self._memory.upload(_arrays.take(stored), _arrays.current_stream(self._gpu))

    def download(self) -> Array:
        """Returns a copy as a NumPy array, after the current stream's work."""
        import numpy

        stored = numpy.empty(self.shape, stored_dtype(self.dtype))
        self._memory.download(_arrays.take(stored), _arrays.current_stream(self._gpu))
        return _arrays.widened_from_bf16(stored) if self.dtype == "bfloat16" else stored

    def __dlpack_device__(self) -> tuple[int, int]:
        if self._gpu is None:
            raise BufferError("the emulator's own memory does not speak DLPack; use download(), or a NumPy array")
        return DLPACK_CUDA, self._gpu

    def __dlpack__(self, *, stream: int | None = None, **_: object) -> object:
        _kind, gpu = self.__dlpack_device__()
        if stream not in (None, -1, _arrays.current_stream(gpu) or _arrays.LEGACY_STREAM):
            self._device.synchronize()
        return _core.export_buffer(self._memory, self.address, self.shape, self.dtype, gpu)


@dataclass(frozen=True)
class TensorMap:
    """An argument for the copy engine, from `Device.tensor_map`. It keeps its array alive."""

    _encoded: bytes
    _array: _core.Array | Buffer
