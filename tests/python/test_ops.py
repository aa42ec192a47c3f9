"""ptxkit.ops on NumPy arrays. The C++ tests hold the kernels to references, so here `ptxkit op` is the judge."""

import inspect
import json
import subprocess

import numpy as np
import pytest
from samples import BATCH, LENGTH, OPERATIONS, PROGRAMS, run_on_a_driver, sample, token_inputs

import ptxkit
from ptxkit import ops

each_operation = pytest.mark.parametrize("name", ops.__all__)


def results_of(name, inputs):
    return getattr(ops, name)(**inputs)._asdict()


def assert_same(got, wanted):
    assert got.keys() == wanted.keys()
    for name in wanted:
        np.testing.assert_array_equal(got[name].reshape(wanted[name].shape), wanted[name], name, strict=True)


@each_operation
def test_the_results_are_those_of_the_command(name, tmp_path):
    inputs = sample(name)
    for tensor, values in inputs.items():
        np.save(tmp_path / tensor, values)
    parameters = inspect.signature(getattr(ops, name)).parameters
    scalars = {scalar.name: parameters[scalar.name].default for scalar in OPERATIONS[name].scalars}
    scalars |= {"lr": 0.1} if "lr" in scalars else {}
    (tmp_path / "params.json").write_text(json.dumps(scalars))
    subprocess.run(
        [PROGRAMS / "ptxkit", "op", name, "--device=cpu", "--in", tmp_path, "--out", tmp_path / "out"], check=True
    )
    results = results_of(name, inputs | scalars)
    assert_same(results, {path.stem: np.load(path) for path in (tmp_path / "out").iterdir()})
    assert all(results[updated] is inputs[updated] for updated in results.keys() & inputs.keys())


@pytest.mark.parametrize("name", sorted(set(ops.__all__) - {"oja_update"}))
def test_a_batch_of_slices_is_the_same_as_packed_tokens(name):
    inputs = sample(name)
    inputs.pop("cu_seqlens", None)
    for tensor in token_inputs(name):
        values = inputs[tensor]
        wide = np.zeros((BATCH, LENGTH, values[0].size + 8), values.dtype)
        wide[..., 8:] = values.reshape(BATCH, LENGTH, -1)
        inputs[tensor] = wide[..., 8:].reshape(BATCH, LENGTH, *values.shape[1:])
        assert np.shares_memory(inputs[tensor], wide)
    results = results_of(name, inputs)
    assert_same(results, results_of(name, sample(name)))
    first = next(iter(results.values()))
    assert first.shape[name == "engram_hash" :][:2] == (BATCH, LENGTH)


def test_given_outputs_are_written_and_optional_ones_are_none():
    inputs = sample("mhc_post")
    wanted = ops.mhc_post(**inputs).out
    assert ops.mhc_post(**inputs, out=inputs["residual"]).out is inputs["residual"]
    assert np.array_equal(inputs["residual"], wanted)
    norms = {name: values for name, values in sample("bcnorm_fused").items() if name[0] in "bc"}
    assert ops.bcnorm_fused(**norms).dt is None


def test_float32_is_rounded_to_bfloat16():
    table = np.float32([[1 + 2**-8, 1 + 3 * 2**-8, 1 + 2**-8 + 2**-20, np.nan, np.inf, -np.inf, 3.4e38, -0.0]])
    out = ops.engram_lookup(indices=np.int32([[0]]), table=table).out
    np.testing.assert_array_equal(out[0, 0], [1, 1 + 2**-6, 1 + 2**-7, np.nan, np.inf, -np.inf, np.inf, 0])


def test_no_tokens_give_empty_results():
    assert ops.sinkhorn_fused(logits=np.zeros((0, 4, 4), "f4")).matrix.shape == (0, 4, 4)


def read_only(values):
    values.flags.writeable = False
    return values


@pytest.mark.parametrize(
    ("name", "tensor", "spoil", "words"),
    [
        ("mhc_post", "x", lambda x: x.astype("f8"), "cannot be used: it is float64, but must be float32"),
        ("mhc_post", "post_mix", lambda x: x.astype("f2"), "is float16, but must be float32"),
        ("mhc_post", "post_mix", lambda x: x.tolist(), "cannot be used: it is a list"),
        ("mhc_post", "post_mix", lambda x: None, "is missing"),
        ("mhc_post", "post_mix", lambda x: x[:5], r"is \[5, 4\], but must be \[T = 6, 4\]"),
        ("mhc_post", "post_mix", lambda x: x[::-1], "has a stride of -4"),
        ("mhc_post", "comb_mix", lambda x: x.transpose(0, 2, 1), "has the strides .* each of its tokens must be dense"),
        ("mhc_post", "comb_mix", lambda x: x[None, None], "is .* but must have 3 axes"),
        ("mhc_pre", "fn", lambda x: np.asfortranarray(x), "has the strides .* must be dense"),
        ("sinkhorn_fused", "logits", lambda x: x.reshape(2, 3, 4, 4)[:, :2], "has the strides .* evenly spaced"),
        ("sinkhorn_fused", "iters", lambda _: 2.5, "is 2.5, but must be a whole number"),
        ("sinkhorn_fused", "iters", lambda _: 0, "must be at least 1"),
        ("sinkhorn_fused", "eps", lambda _: "small", "is 'small', but must be a number"),
        ("ssd_exp_trap", "x", lambda x: x[..., :32], "has P = 32, which must be 64 or 128"),
        ("ssd_exp_trap", "cu_seqlens", lambda x: None, "is missing"),
        ("ssd_exp_trap", "cu_seqlens", lambda x: x * 2, "must start at 0 and end at T = 6"),
        ("ssd_exp_trap", "cu_seqlens", lambda x: x.astype("i8"), "is int64, but must be int32"),
        ("decode_siso", "slots", lambda x: x * 0, "names the state 0 twice"),
        ("oja_update", "w", read_only, "cannot be used: it is read-only"),
    ],
)
def test_what_is_wrong_is_refused_by_name(name, tensor, spoil, words):
    inputs = sample(name)
    with pytest.raises(ptxkit.Error, match=f"^{name}: {tensor} {words}"):
        results_of(name, inputs | {tensor: spoil(inputs.get(tensor))})


def test_arrays_on_a_gpu_stay_there():
    script = """
import numpy as np, ptxkit, pytest, samples

device, inputs = ptxkit.Device.cuda(), samples.sample("mhc_post")
on_gpu = {name: device.upload(values, None if "mix" in name else "bfloat16") for name, values in inputs.items()}
out = ptxkit.ops.mhc_post(**on_gpu).out
with pytest.raises(ptxkit.Error, match="residual is on the CPU, but x is on cuda:0"):
    ptxkit.ops.mhc_post(**on_gpu | {"residual": inputs["residual"]})
print(out.dtype, np.array_equal(out.download(), ptxkit.ops.mhc_post(**inputs).out))
"""
    assert run_on_a_driver(script) == "bfloat16 True\n"
