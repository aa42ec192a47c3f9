"""Loaded modules and their kernels."""

import operator
from collections.abc import Sequence
from typing import Any

from ptxkit import _arrays, _core
from ptxkit._arguments import Mismatch, Packer
from ptxkit._errors import Error, KernelFault
from ptxkit._memory import Buffer, stored_dtype
from ptxkit._sources import VerifiedModule

Shape = int | Sequence[int]


def _three_sizes(what: str, shape: Shape) -> list[int]:
    sizes = [operator.index(size) for size in (shape if isinstance(shape, Sequence) else [shape])]
    if not 1 <= len(sizes) <= 3 or max(map(abs, sizes)) >= 2**63:
        raise Error(f"the {what} is {shape}, but must be one to three sizes")
    return sizes + [1] * (3 - len(sizes))


class Module:
    """A verified module on a device, from `Device.load`."""

    def __init__(self, device: _core.Device, gpu: int | None, source: VerifiedModule) -> None:
        self._device, self._gpu, self._source = device, gpu, source
        self._core = device.load(source._core)

    def kernel(self, name: str) -> "Kernel":
        """By its name in the PTX. Raises an Error that suggests one."""
        return Kernel(self, name)

    def variable(self, name: str, dtype: str = "uint8") -> Buffer:
        """A `.global` or `.const` variable, as an array of one axis."""
        memory = self._core.variable(name)
        count, rest = divmod(memory.size, stored_dtype(dtype).itemsize)
        if rest:
            raise Error(f"{name!r} has {memory.size} bytes, which is no whole number of {dtype}")
        return Buffer(self._device, self._gpu, memory, [count], dtype)


class Kernel:
    """A kernel, from `Module.kernel`. It keeps its module loaded."""

    def __init__(self, module: Module, name: str) -> None:
        self._module, self.name = module, name
        self._core = _core.Kernel(module._device, module._core, module._source._core, name)
        self._parameters = self._core.parameters

    def launch(
        self,
        *arguments: Any,
        grid: Shape = 1,
        block: Shape | None = None,
        shared_bytes: int | None = None,
        cluster: Shape | None = None,
        cooperative: bool = False,
        stream: Any = None,
    ) -> None:
        """Checks the arguments and the shape against the kernel, and launches it.

        The emulator runs it at once, without the GIL, and Ctrl-C stops it. A GPU only queues it.

        Args:
            arguments: For a pointer, a contiguous array that speaks DLPack, a Buffer, or None. No array is copied. For
                a number, an int or a float, as the parameter is. For a struct, a TensorMap or anything like bytes.
            grid: The blocks.
            block: The threads of a block. The default is what `.reqntid` says, or 1.
            shared_bytes: Dynamic shared memory. The default is what a Triton kernel asks for, or 0.
            cluster: In blocks. The default leaves it to the kernel's directives.
            cooperative: Whether all blocks are resident at once, so that the grid can synchronise.
            stream: A PyTorch stream, or the number of a CUstream. The default is PyTorch's current one, or else 0.
        """
        module = self._module
        handle = _arrays.current_stream(module._gpu) if stream is None else getattr(stream, "cuda_stream", stream)
        packer = Packer(module._device, module._gpu, handle)
        packed = self._packed(packer, arguments)
        if shared_bytes is not None and shared_bytes < 0:
            raise Error(f"shared_bytes is {shared_bytes}, but cannot be negative")
        self._core.launch(
            _three_sizes("grid", grid),
            _three_sizes("block", (self._core.required_block or 1) if block is None else block),
            None if cluster is None else _three_sizes("cluster", cluster),
            module._source._shared_bytes if shared_bytes is None else shared_bytes,
            cooperative,
            handle,
            packed,
            packer.arrays,
        )
        if packer.wrote_read_only():
            raise KernelFault(f"{self.name!r} wrote to an array that is read-only")

    def _packed(self, packer: Packer, arguments: Sequence[Any]) -> bytes:
        heading = f"the arguments do not match the kernel {self.name!r}"
        if len(arguments) != len(self._parameters):
            reason = f"the kernel has {len(self._parameters)} parameters, and the launch {len(arguments)} arguments"
            self._core.refuse(None, heading, reason)
        packed = b""
        for at, (parameter, value) in enumerate(zip(self._parameters, arguments, strict=True)):
            try:
                packed = packed.ljust(parameter.offset, b"\0") + packer.pack(parameter, value)
                continue
            except Mismatch as mismatch:
                kind = f"{parameter.size} bytes of .{parameter.type}{' .ptr' if parameter.is_pointer else ''}"
                reason = f"parameter {at + 1} is {kind}, but the argument {mismatch}"
            self._core.refuse(at, heading, reason)
        return packed
