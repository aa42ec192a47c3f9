"""A Triton kernel on NumPy arrays, with no GPU and no PyTorch: ptxkit exec -- python triton_add.py"""

import ctypes

import numpy as np
import triton
import triton.language as tl


class Mapped:
    """An array that kernels can reach, in the form that Triton takes a tensor."""

    def __init__(self, array: np.ndarray) -> None:
        self.array, self.dtype = array, array.dtype
        if error := cuda.cuMemHostRegister_v2(ctypes.c_void_p(self.data_ptr()), ctypes.c_size_t(array.nbytes), 0):
            raise RuntimeError(f"cuMemHostRegister failed with error {error}")

    def data_ptr(self) -> int:
        return self.array.ctypes.data


@triton.jit
def add(x: tl.tensor, y: tl.tensor, count: int, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, tl.load(x + at, at < count) + tl.load(y + at, at < count), at < count)


cuda = ctypes.CDLL("libcuda.so.1")
triton.runtime.driver.active.set_current_device(0)
x, y = np.arange(1000, dtype=np.float32), np.ones(1000, dtype=np.float32)
add[(4,)](Mapped(x), Mapped(y), x.size, BLOCK=256)
assert cuda.cuCtxSynchronize() == 0
assert np.array_equal(y, x + 1)
print("right")
