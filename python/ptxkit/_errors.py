"""The exceptions, which have the names of the C++ ones."""

from collections.abc import Sequence

from ptxkit._findings import Finding, findings_from


class Error(RuntimeError):
    """The base of all that ptxkit raises. Its message includes its `diagnostics`."""

    diagnostics: Sequence[Finding] = ()


class VerifyError(Error):
    """The PTX is invalid, or has a denied finding."""


class DeviceUnavailable(Error):
    """There is no such device: no driver, a stub in its place, or no GPU. The message says which."""


class DriverError(Error):
    """A call to the CUDA driver failed with the CUresult `code`. After a kernel's fault, the GPU is of no more use."""

    code: int = 0
    is_kernel_fault: bool = False


class KernelFault(Error):
    """A kernel did something wrong on the emulator. The rule of its one diagnostic names the fault."""

    address: int = 0
    is_assertion: bool = False


def from_core(name: str, message: bytes, report: str, attributes: dict[str, object]) -> Error:
    error: Error = globals()[name](message.decode(errors="replace"))
    error.diagnostics = findings_from(report)
    vars(error).update(attributes)
    return error
