"""Mamba3 and HyperConnection."""

import subprocess
import sys

import pytest
from samples import ROOT

import ptxkit

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
layers = pytest.importorskip("ptxkit.torch")
reference = pytest.importorskip("layer_reference")

WIDTH = 64


def shaken(layer):
    """No parameter keeps a value that could hide a mix-up."""
    for parameter in layer.parameters():
        parameter.mul_(1 + 0.3 * torch.randn_like(parameter))
    return layer


def assert_near(got, wanted, tolerance=1e-2):
    assert got.shape == wanted.shape
    assert (got.double() - wanted).norm() <= tolerance * wanted.norm()


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.mark.parametrize(
    "settings",
    [
        {"expand": 8, "ngroups": 2, "d_state": 64},
        {"headdim": 128, "rope_fraction": 1.0, "is_outproj_norm": True},
        {"is_mimo": True, "ngroups": 2},
        {"is_mimo": True, "headdim": 128, "d_state": 64, "rope_fraction": 1.0},
    ],
    ids=str,
)
def test_prefill_and_steps_follow_the_recurrence(settings):
    layer, u = shaken(layers.Mamba3(WIDTH, **settings)), torch.randn(2, 90, WIDTH)
    wanted = torch.stack([reference.mamba3(layer, sequence) for sequence in u])
    cache, slots = layer.allocate_inference_cache(4), torch.tensor([3, 1])
    assert_near(layer(u[:, :60], cache, slots), wanted[:, :60])
    assert_near(layer.prefill(u[:, 60:70], cache, slots, resume=True), wanted[:, 60:70])
    assert_near(torch.stack([layer.step(token, cache, slots) for token in u[:, 70:].unbind(1)], 1), wanted[:, 70:])
    assert not any(state[0::2].any() for state in cache)


def test_packed_prompts_a_narrow_cache_and_padding():
    layer, u = shaken(layers.Mamba3(WIDTH, d_state=64)), torch.randn(13, WIDTH)
    cache = layer.allocate_inference_cache(2, ssm_dtype=torch.bfloat16)
    first, second = reference.mamba3(layer, u[:5]), reference.mamba3(layer, u[5:])
    assert_near(layer(u[None, :12], cache, cu_seqlens=torch.tensor([0, 5, 12]))[0], torch.cat([first, second[:-1]]))
    stepped = layer.step(u[-2:, None], cache, torch.tensor([-1, 1]))
    assert_near(stepped[1], second[-1:])
    assert not stepped[0].any()


def test_the_parameters_have_upstreams_names_and_shapes():
    shapes = {name: list(value.shape) for name, value in layers.Mamba3(256, is_mimo=True).state_dict().items()}
    assert shapes == {
        "in_proj.weight": [2 * 512 + 2 * 4 * 128 + 3 * 8 + 32, 256],
        "out_proj.weight": [256, 512],
        **{name: [8] for name in ("dt_bias", "D")},
        **{name: [128] for name in ("B_norm.weight", "C_norm.weight")},
        **{name: [8, 4, 128] for name in ("B_bias", "C_bias")},
        **{name: [8, 4, 64] for name in ("mimo_x", "mimo_z", "mimo_o")},
    }


def test_what_cannot_work_is_refused():
    for settings, words in [
        ({"headdim": 32}, "headdim is 32, but must be 64 or 128"),
        ({"is_mimo": True, "mimo_rank": 2}, "mimo_rank is 2, but must be 4"),
        ({"is_mimo": True, "is_outproj_norm": True}, "is_outproj_norm"),
        ({"ngroups": 3}, "multiple of headdim"),
    ]:
        with pytest.raises(ptxkit.Error, match=words):
            layers.Mamba3(WIDTH, **settings)
    layer = layers.Mamba3(WIDTH)
    with pytest.raises(ptxkit.Error, match="1 sequences, but 3 slots"):
        layer(torch.randn(1, 2, WIDTH), layer.allocate_inference_cache(3))


def test_a_hyper_connection_mixes_around_its_block():
    layer, residual = layers.HyperConnection(torch.nn.Tanh(), WIDTH), torch.randn(2, 5, 4, WIDTH)
    layer.scale.uniform_(0.5, 1)
    layer.base.normal_()
    assert_near(layer(residual), reference.hyper_connection(layer, residual, torch.tanh), 4e-3)


def test_a_compiled_step_is_the_eager_one():
    layer = layers.HyperConnection(shaken(layers.Mamba3(WIDTH, d_state=64, is_mimo=True)), WIDTH)
    eager, compiled = (layer.block.allocate_inference_cache(3) for _ in range(2))
    step, slots = torch.compile(layer.step, fullgraph=True), torch.tensor([2, 0], dtype=torch.int32)
    for residual in torch.randn(3, 2, 4, WIDTH):
        assert_near(step(residual, compiled, slots), layer.step(residual, eager, slots).double(), 4e-3)
    assert_near(compiled.ssm, eager.ssm.double(), 4e-3)


def test_the_example_generates_tokens():
    result = subprocess.run([sys.executable, ROOT / "examples/generate.py"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert [len(line.split("->")[1].split()) for line in result.stdout.splitlines()[1:]] == [8, 8]
