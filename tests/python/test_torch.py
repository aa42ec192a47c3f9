"""The operations as PyTorch's operators."""

import numpy as np
import pytest
from samples import BATCH, LENGTH, OPERATIONS, SAXPY, sample, token_inputs

import ptxkit
from ptxkit import ops

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
pytest.importorskip("ptxkit.torch")

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]
each_operation = pytest.mark.parametrize("name", ops.__all__)


def tensors(name, device="cpu"):
    types = {tensor.name: getattr(torch, tensor.dtype) for tensor in OPERATIONS[name].inputs}
    return {tensor: torch.from_numpy(values).to(device, types[tensor]) for tensor, values in sample(name).items()}


def sliced(name, device="cpu"):
    """As a model has them: [batch, length], and a part of something wider."""
    inputs = tensors(name, device)
    inputs.pop("cu_seqlens", None)
    tokens = [BATCH * LENGTH] if name == "oja_update" else [BATCH, LENGTH]
    for tensor in token_inputs(name):
        values = inputs[tensor]
        wide = torch.nn.functional.pad(values.reshape(*tokens, -1), (8, 0))
        inputs[tensor] = wide[..., 8:].view(*tokens, *values.shape[1:])
    return inputs


@each_operation
def test_the_results_are_those_on_numpy(name):
    wanted = getattr(ops, name)(**sample(name))
    for inputs in (tensors(name), sliced(name)):
        for got, values in zip(getattr(ops, name)(**inputs), wanted, strict=True):
            assert np.array_equal(got.double().numpy().reshape(values.shape), values)


@each_operation
@pytest.mark.parametrize("layout", [tensors, sliced])
@pytest.mark.parametrize("device", DEVICES)
def test_opcheck(name, layout, device):
    torch.library.opcheck(getattr(torch.ops.ptxkit, name).default, (), layout(name, device))


def test_opcheck_without_the_optional_outputs():
    inputs = {name: values for name, values in tensors("bcnorm_fused").items() if name[0] in "bc"}
    torch.library.opcheck(torch.ops.ptxkit.bcnorm_fused.default, (), inputs)


def test_a_compiled_function_has_no_break_and_updates_its_states():
    def decode(inputs):
        return ops.decode_siso(**inputs).y * 2

    eager, compiled = sliced("decode_siso"), sliced("decode_siso")
    assert torch.equal(torch.compile(decode, fullgraph=True, backend="aot_eager")(compiled), decode(eager))
    assert torch.equal(compiled["ssm_state"], eager["ssm_state"])
    assert not torch.equal(eager["ssm_state"], tensors("decode_siso")["ssm_state"])


def test_a_bfloat16_state_is_the_rounded_one():
    wide, narrow = tensors("decode_mimo"), tensors("decode_mimo")
    narrow["ssm_state"] = narrow["ssm_state"].bfloat16()
    torch.testing.assert_close(ops.decode_mimo(**narrow).y, ops.decode_mimo(**wide).y)
    assert torch.equal(narrow["ssm_state"], wide["ssm_state"].bfloat16())


@pytest.mark.parametrize("name", ["sinkhorn_fused", "mhc_pre", "decode_siso"])
def test_asking_for_a_gradient_is_an_error(name):
    inputs = tensors(name)
    next(iter(inputs.values())).requires_grad_()
    result = getattr(ops, name)(**inputs)[0]
    with pytest.raises(ptxkit.Error, match=f"{name} is forward only"):
        result.sum().backward()
    with torch.no_grad():
        assert not getattr(ops, name)(**inputs)[0].requires_grad


def test_autograd_learns_of_writes():
    inputs = tensors("oja_update")
    out = torch.empty(6, 3)
    ops.oja_update(**inputs)
    assert ops.oja_update(**inputs, y=out).y is out
    assert (inputs["w"]._version, out._version) == (2, 1)
    inputs["x"].requires_grad_()
    with pytest.raises(ptxkit.Error, match="forward only"):
        ops.oja_update(**inputs, y=out)


def test_what_is_wrong_is_refused_by_name():
    inputs = tensors("mhc_post")
    residual = inputs["residual"]
    for wrong, words in [
        (residual.float(), "is float32, but must be bfloat16"),
        (residual.to("meta"), "is on meta, but x is on cpu"),
        (residual.float().numpy(), "is a ndarray, but x is a PyTorch tensor"),
        (residual.mT.contiguous().mT, "has the strides"),
        (residual[:1].expand(6, -1, -1), "has a stride of 0"),
    ]:
        with pytest.raises(ptxkit.Error, match=f"mhc_post: residual {words}"):
            ops.mhc_post(**inputs | {"residual": wrong})


@pytest.mark.parametrize("device", DEVICES)
def test_a_kernel_launches_on_tensors(device):
    x, y = torch.arange(8.0, device=device, requires_grad=True), torch.ones(8, device=device)
    runner = ptxkit.Device.cpu() if device == "cpu" else ptxkit.Device.cuda()
    runner.load(ptxkit.verify(SAXPY)).kernel("saxpy").launch(2.0, x, y, 8, block=8)
    assert torch.equal(y, 2 * x + 1)


@each_operation
@pytest.mark.skipif("cuda" not in DEVICES, reason="there is no GPU")
def test_a_cuda_graph_replays_it(name):
    wanted, inputs, graph = getattr(ops, name)(**sliced(name, "cuda")), sliced(name, "cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        got = getattr(ops, name)(**inputs)
    graph.replay()
    assert all(map(torch.equal, got, wanted))
