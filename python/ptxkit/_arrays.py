"""Taking arrays of any library by DLPack. NumPy is imported late, so that the programs start sooner."""

import sys
from typing import Any, TypeAlias

from ptxkit import _core
from ptxkit._errors import Error

Array: TypeAlias = Any
"""Anything that speaks DLPack: a NumPy array, a PyTorch tensor, a Buffer on a GPU, and so on."""

HOST_DEVICES = (1, 3)  # DLPack's kDLCPU and kDLCUDAHost.
LEGACY_STREAM = 1  # What DLPack calls stream 0.


def is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def is_array(value: object) -> bool:
    return hasattr(value, "__dlpack__")


def is_on_host(array: Array) -> bool:
    return array.__dlpack_device__()[0] in HOST_DEVICES


def as_numpy(array: Array) -> Array:
    """A view of an array on the host."""
    import numpy

    return array if isinstance(array, numpy.ndarray) else numpy.from_dlpack(array)


def current_stream(gpu: int | None) -> int:
    """PyTorch's, if it is in use, and else CUDA's default stream."""
    torch = sys.modules.get("torch")
    if gpu is None or torch is None or not torch.cuda.is_initialized():
        return 0
    return int(torch.cuda.current_stream(gpu).cuda_stream)


def take(array: Array, stream: int = 0) -> _core.Array:
    """Copies nothing. What another library has queued for the array comes before the stream's later work."""
    if is_tensor(array):
        return _core.Array(sys.modules["torch"].utils.dlpack.to_dlpack(array.resolve_neg()))
    if not is_on_host(array):
        return _core.Array(array.__dlpack__(stream=stream or LEGACY_STREAM))
    array = as_numpy(array)
    if not array.dtype.isnative:
        raise Error("an array has its bytes in the wrong order; convert it with astype")
    if array.dtype.name == "bfloat16":  # Of ml_dtypes, which NumPy cannot export.
        return _core.Array(array.view("u2"), is_bf16=True)
    if array.dtype.kind == "V" and array.flags.c_contiguous:  # Structs.
        return _core.Array(array.reshape(-1).view("u1"))
    return _core.Array(array)


def is_read_only(array: Array) -> bool:
    return not is_tensor(array) and is_on_host(array) and not as_numpy(array).flags.writeable


def rounded_to_bf16(values: Array) -> Array:
    """The bits of float32 values, rounded to the nearest, and ties to even."""
    import numpy

    words = numpy.ascontiguousarray(values).view("u4")
    rounded = numpy.where(numpy.isnan(values), words | 0x400000, words + (0x7FFF + (words >> 16 & 1)))
    return (rounded >> 16).astype("u2").reshape(values.shape)


def widened_from_bf16(bits: Array) -> Array:
    return (bits.astype("u4") << 16).view("f4")
