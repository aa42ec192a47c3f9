"""Somewhere to run kernels."""

from collections.abc import Sequence
from typing import Any, Literal

from ptxkit import _arrays, _core
from ptxkit._arrays import Array
from ptxkit._errors import DeviceUnavailable, Error
from ptxkit._launches import Module
from ptxkit._memory import Buffer, TensorMap, stored_dtype
from ptxkit._sources import VerifiedModule

# Each in the order of its C++ enumeration.
APPROXIMATIONS = ("closest", "larger", "smaller", "mixed")
MAP_TYPES = ("uint8", "uint16", "uint32", "int32", "uint64", "int64", "float16", "float32", "float64", "bfloat16")
MAP_TYPES_OF_32_BITS = ("f32_ftz", "tf32", "tf32_ftz")
INTERLEAVES = ("none", "16B", "32B")
SWIZZLES = ("none", "32B", "64B", "128B")
FILLS = ("zero", "nan")
EMULATED_GPUS = ("sm_80", "sm_86", "sm_89", "sm_90")


def _chosen(setting: str, value: str, choices: Sequence[str]) -> int:
    if value not in choices:
        raise Error(f"{setting} is {value!r}, but must be one of {', '.join(choices)}")
    return choices.index(value)


def _dtype_named(dtype: Any) -> str:
    return "bfloat16" if str(dtype) == "bfloat16" else str(stored_dtype(dtype))


class Device:
    """A GPU or the emulator, from `cuda`, `cpu` or `best`. Any thread may use one."""

    def __init__(self, core: _core.Device, gpu: int | None) -> None:
        self._core, self._gpu = core, gpu
        self.name = core.name
        self.is_emulator = gpu is None
        self.compute_capability = core.compute_capability
        self.multiprocessors = core.multiprocessors

    @staticmethod
    def cuda(ordinal: int = 0) -> "Device":
        """A GPU, through the context that PyTorch uses too. Raises DeviceUnavailable."""
        return Device(_core.Device.cuda(ordinal), ordinal)

    @staticmethod
    def cpu(
        *,
        sanitize: bool = True,
        approximations: Literal["closest", "larger", "smaller", "mixed"] = "closest",
        max_steps: int | None = None,
        threads: int = 0,
        gpu: str | None = None,
    ) -> "Device":
        """The emulator. A launch runs at once, and raises a KernelFault.

        Args:
            sanitize: Whether to look for races and for missing waits and fences. Bounds are always checked.
            approximations: All but "closest" make `.approx` results as inexact as the manual allows.
            max_steps: The instructions that one warp may run.
            threads: Of the host; 0 for one a core.
            gpu: The GPU to stand for, such as "sm_80". The default is an sm_90 that loads any target.
        """
        capability = 0 if gpu is None else int(EMULATED_GPUS[_chosen("gpu", gpu, EMULATED_GPUS)].removeprefix("sm_"))
        inexactness = _chosen("approximations", approximations, APPROXIMATIONS)
        return Device(_core.Device.cpu(sanitize, inexactness, max_steps, threads, capability), None)

    @staticmethod
    def best() -> "Device":
        """The first GPU if there is one, and else the emulator."""
        try:
            return Device.cuda()
        except DeviceUnavailable:
            return Device.cpu()

    def __repr__(self) -> str:
        return f"<ptxkit.Device: {self.name}>"

    def load(self, module: VerifiedModule) -> Module:
        """Compiles a module that `verify` returned."""
        if not isinstance(module, VerifiedModule):
            raise TypeError(f"only what ptxkit.verify returns can be loaded, not {type(module).__name__}")
        return Module(self._core, self._gpu, module)

    def allocate(self, shape: int | Sequence[int], dtype: Any = "float32") -> Buffer:
        """Its elements start unwritten, so the sanitizer reports a kernel that uses them."""
        sizes = shape if isinstance(shape, Sequence) else [shape]
        return Buffer._allocate(self._core, self._gpu, sizes, _dtype_named(dtype))

    def upload(self, values: Array, dtype: Any = None) -> Buffer:
        """A copy of an array of the host's. With the `dtype` "bfloat16", float32 values are rounded."""
        values = _arrays.as_numpy(values)
        buffer = self.allocate(values.shape, dtype or values.dtype)
        buffer.upload(values)
        return buffer

    def synchronize(self) -> None:
        """Waits for all work on the device."""
        self._core.synchronize()

    def tensor_map(
        self,
        array: Array,
        *,
        box: Sequence[int],
        dtype: str | None = None,
        dims: Sequence[int] | None = None,
        strides: Sequence[int] | None = None,
        element_strides: Sequence[int] = (),
        interleave: str = "none",
        swizzle: str = "none",
        oob_fill: str = "zero",
    ) -> TensorMap:
        """Takes the settings of cuTensorMapEncodeTiled: the innermost dimension first, and strides in bytes.

        `dtype`, `dims` and `strides` default to the array's. Raises an Error for what the driver would refuse.
        """
        taken = array if isinstance(array, Buffer) else _arrays.take(array)
        if isinstance(taken, _core.Array):
            if _arrays.is_read_only(array) or min(taken.strides, default=0) < 0 or taken.strides[-1:] != [1]:
                raise Error("a tensor map needs a writable array, with a dense last axis and no negative stride")
            if dims is None and strides is None:
                strides = [stride * taken.element_bytes for stride in reversed(taken.strides[:-1])]
        encoded = self._core.tensor_map(
            taken.address,
            _chosen("dtype", dtype or taken.dtype, MAP_TYPES + MAP_TYPES_OF_32_BITS),
            taken.shape[::-1] if dims is None else dims,
            strides or (),
            box,
            element_strides,
            _chosen("interleave", interleave, INTERLEAVES),
            _chosen("swizzle", swizzle, SWIZZLES),
            _chosen("oob_fill", oob_fill, FILLS),
        )
        return TensorMap(encoded, taken)
