"""Lint, verify and launch NVIDIA PTX, on a GPU or on a CPU emulator.

`ptxkit.ops` has the bundled operations, and `ptxkit.torch` adds them to PyTorch.
"""

from ptxkit import _core, ops
from ptxkit._device import Device
from ptxkit._errors import DeviceUnavailable, DriverError, Error, KernelFault, VerifyError
from ptxkit._findings import Finding
from ptxkit._launches import Kernel, Module
from ptxkit._memory import Buffer, TensorMap
from ptxkit._sources import Token, VerifiedModule, lint, tokenize, verify

__version__: str = _core.VERSION
__all__ = [
    "Buffer",
    "Device",
    "DeviceUnavailable",
    "DriverError",
    "Error",
    "Finding",
    "Kernel",
    "KernelFault",
    "Module",
    "TensorMap",
    "Token",
    "VerifiedModule",
    "VerifyError",
    "lint",
    "ops",
    "tokenize",
    "verify",
]
