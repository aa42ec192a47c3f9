"""Registers each operation with torch.library."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.utils.dlpack import to_dlpack  # type: ignore[attr-defined]

from ptxkit import _core
from ptxkit._errors import Error
from ptxkit._operations import OPERATIONS, UPDATED
from ptxkit.torch._shapes import output_shapes

LIBRARY = torch.library.Library("ptxkit", "DEF")
INPUT_NAMES = {name: [tensor.name for tensor in operation.inputs] for name, operation in OPERATIONS.items()}


def _no_gradient(name: str) -> Error:
    return Error(f"{name} is forward only, and has no gradient; run it under torch.no_grad(), or detach its inputs")


class _ForwardOnly(torch.autograd.Function):
    """Ties an output to the inputs that require a gradient, so that asking for one is an error."""

    @staticmethod
    def forward(context: Any, name: str, output: torch.Tensor, *_inputs: torch.Tensor) -> torch.Tensor:
        context.operation = name
        context.mark_dirty(output)
        return output

    @staticmethod
    def backward(context: Any, *_gradients: torch.Tensor) -> None:
        raise _no_gradient(context.operation)


def _signature(operation: _core.Operation) -> str:
    parameters = [
        f"Tensor(a{at}!) {tensor.name}"
        if tensor.is_written
        else f"Tensor {tensor.name}"
        if tensor.is_required
        else f"Tensor? {tensor.name}=None"
        for at, tensor in enumerate(operation.inputs)
    ]
    parameters += [f"{scalar.kind} {scalar.name}={scalar.default}" for scalar in operation.scalars]
    results = [f"Tensor{'?' if tensor.leader else ''} {tensor.name}" for tensor in operation.outputs]
    return f"{operation.name}({', '.join(parameters)}) -> ({', '.join(results)})"


def _register(operation: _core.Operation) -> None:
    name, updated = operation.name, UPDATED[operation.name]
    dtypes = [getattr(torch, tensor.dtype) for tensor in operation.outputs]
    has_several = len(dtypes) > 1

    def allocate(like: torch.Tensor, shapes: Sequence[list[Any] | None]) -> list[torch.Tensor | None]:
        pairs = zip(shapes, dtypes, strict=True)
        return [None if shape is None else like.new_empty(shape, dtype=dtype) for shape, dtype in pairs]

    def run(*arguments: Any) -> Any:
        call = _core.Call(operation, arguments, to_dlpack)
        outputs = allocate(arguments[0], call.output_shapes())
        gpu = call.gpu
        call.run(outputs, 0 if gpu is None else torch.cuda.current_stream(gpu).cuda_stream)
        return tuple(outputs) if has_several else outputs[0]

    def run_fake(*arguments: Any) -> Any:
        outputs = allocate(arguments[0], output_shapes(operation, arguments))
        return tuple(outputs) if has_several else outputs[0]

    # torch.library.custom_op would do this too, but takes as long again as all the rest.
    def run_under_autograd(keys: torch._C.DispatchKeySet, *arguments: Any) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            result = operator.redispatch(keys & torch._C._after_autograd_keyset, *arguments)
        if updated:
            torch.autograd.graph.increment_version([arguments[at] for at in updated])
        if torch.is_grad_enabled() and torch._C._any_requires_grad(*arguments):
            inputs = [each for each in arguments if isinstance(each, torch.Tensor) and each.requires_grad]
            for output in result if has_several else [result]:
                if output is not None and output.is_floating_point():
                    _ForwardOnly.apply(name, output, *inputs)  # type: ignore[no-untyped-call]
        return result

    LIBRARY.define(_signature(operation), tags=[torch.Tag.pt2_compliant_tag, torch.Tag.needs_fixed_stride_order])
    operator = getattr(torch.ops.ptxkit, name).default
    for backend in ("CPU", "CUDA"):
        LIBRARY.impl(name, run, backend)
    LIBRARY.impl(name, run_under_autograd, "Autograd", with_keyset=True)
    torch.library.register_fake(operator, run_fake, lib=LIBRARY)


def call(name: str, arguments: Sequence[Any]) -> list[Any]:
    """Through the dispatcher, so that torch.compile and the profiler see it."""
    for tensor, value in zip(INPUT_NAMES[name], arguments, strict=False):
        if value is None:
            continue
        if not isinstance(value, torch.Tensor):
            first = INPUT_NAMES[name][0]
            raise Error(f"{name}: {tensor} is a {type(value).__name__}, but {first} is a PyTorch tensor")
        if value.device != arguments[0].device:
            raise Error(
                f"{name}: {tensor} is on {value.device}, but {INPUT_NAMES[name][0]} is on {arguments[0].device}"
            )
    result = getattr(torch.ops.ptxkit, name).default(*arguments)
    return list(result) if isinstance(result, tuple) else [result]


def prepare_to_write(name: str, arguments: Sequence[Any], written: Sequence[Any]) -> None:
    """For a call with outputs of the caller's, which goes past the dispatcher."""
    tensors = [each for each in written if isinstance(each, torch.Tensor)]
    if torch.is_grad_enabled() and torch._C._any_requires_grad(*arguments, *tensors):
        raise _no_gradient(name)
    torch.autograd.graph.increment_version(tensors)


for _operation in OPERATIONS.values():
    _register(_operation)
