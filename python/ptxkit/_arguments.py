"""Packing a launch's arguments, each held to its parameter."""

import numbers
import struct
from typing import Any

from ptxkit import _arrays, _core
from ptxkit._arrays import Array
from ptxkit._errors import Error
from ptxkit._memory import Buffer, TensorMap

FLOAT_FORMATS = {2: "<e", 4: "<f", 8: "<d"}
POINTER_BYTES = 8


class Mismatch(Exception):
    """Says what the argument is, to follow "but the argument"."""


class Packer:
    def __init__(self, device: _core.Device, gpu: int | None, stream: int) -> None:
        self.device, self.gpu, self.stream = device, gpu, stream
        self.arrays: list[_core.Array] = []
        self.stand_ins: list[tuple[Array, Array]] = []

    def pack(self, parameter: _core.Parameter, value: Any) -> bytes:
        is_float, is_bits = parameter.type.startswith(("f", "bf")), parameter.type.startswith("b")
        takes_number = not parameter.is_pointer and not parameter.is_array
        if isinstance(value, TensorMap):
            self.reach(value._array)
            return self.sized(parameter, value._encoded, "a tensor map")
        if value is None or isinstance(value, Buffer) or _arrays.is_array(value):
            if is_float or parameter.is_array or parameter.size != POINTER_BYTES:
                raise Mismatch("is None" if value is None else "is an array")
            return self.address_of(value).to_bytes(POINTER_BYTES, "little")
        if isinstance(value, numbers.Integral):
            if is_float or not takes_number:
                raise Mismatch("is an integer")
            return self.integer(parameter.size, int(value))
        if isinstance(value, numbers.Real):
            if not (is_float or is_bits) or not takes_number or parameter.size not in FLOAT_FORMATS:
                raise Mismatch("is a float")
            return self.floating(parameter.size, float(value))
        try:
            return self.sized(parameter, memoryview(value).tobytes(), "a struct")
        except TypeError:
            raise Mismatch(f"is a {type(value).__name__}") from None

    @staticmethod
    def sized(parameter: _core.Parameter, packed: bytes, what: str) -> bytes:
        if len(packed) != parameter.size or parameter.is_pointer:
            raise Mismatch(f"is {what} of {len(packed)} bytes")
        return packed

    @staticmethod
    def integer(size: int, value: int) -> bytes:
        """Compilers declare signed integers as unsigned, so either range will do."""
        try:
            return value.to_bytes(size, "little", signed=value < 0)
        except OverflowError:
            raise Mismatch(f"is {value}, which does not fit") from None

    @staticmethod
    def floating(size: int, value: float) -> bytes:
        try:
            return struct.pack(FLOAT_FORMATS[size], value)
        except OverflowError:
            raise Mismatch(f"is {value}, which does not fit") from None

    def address_of(self, value: Array) -> int:
        if value is None:
            return 0
        if isinstance(value, Buffer):
            return self.reach(value)
        try:
            array = _arrays.take(value, self.stream)
        except Error as error:
            raise Mismatch(f"is of no use: {error}") from None
        if not array.is_dense:
            raise Mismatch(f"has the strides {array.strides}, and must be contiguous")
        if self.gpu is None and _arrays.is_read_only(value):
            original = _arrays.as_numpy(value)
            self.stand_ins.append((original, original.copy()))
            array = _arrays.take(self.stand_ins[-1][1])
        return self.reach(array)

    def reach(self, array: _core.Array | Buffer) -> int:
        gpu = array._gpu if isinstance(array, Buffer) else array.gpu
        if gpu != self.gpu:
            raise Mismatch(f"is on {_core.place_name(gpu)}, and the kernel on {_core.place_name(self.gpu)}")
        if isinstance(array, _core.Array):
            self.arrays.append(array)
        elif gpu is None and array._device is not self.device:
            raise Mismatch("is a buffer of another emulator")
        return array.address

    def wrote_read_only(self) -> bool:
        """A write could crash the process, so the kernel had copies of such arrays."""
        return any(original.tobytes() != copy.tobytes() for original, copy in self.stand_ins)
