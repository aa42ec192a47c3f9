"""The two layers in plain PyTorch and float64, a token at a time."""

import torch
import torch.nn.functional as F


def rounded(values):
    """The kernels take bfloat16."""
    return values.bfloat16().double()


def rms_norm(values, eps):
    return values * (values.square().mean(-1, keepdim=True) + eps).rsqrt()


def rotated(keys, angles, is_mimo):
    """keys is [heads, rank, N], and angles [heads, A]."""
    pairs = torch.arange(angles.shape[-1])
    first, second = (pairs, pairs + keys.shape[-1] // 2) if is_mimo else (2 * pairs, 2 * pairs + 1)
    turned = torch.complex(keys[..., first], keys[..., second]) * torch.exp(1j * angles[:, None])
    keys = keys.clone()
    keys[..., first], keys[..., second] = turned.real, turned.imag
    return keys


def mamba3(layer, sequence):
    weights = {name: value.double() for name, value in layer.state_dict().items()}
    heads, rank, groups, width = layer.nheads, layer.mimo_rank, layer.ngroups, layer.d_state
    ones = torch.ones(heads, 1, layer.headdim)
    mimo_x, mimo_z, mimo_o = (weights.get(f"mimo_{name}", ones) for name in "xzo")
    sizes = [layer.d_inner] * 2 + [rank * groups * width] * 2 + [heads] * 3 + [layer.num_rope_angles]
    state = last = angles = 0
    outputs = []
    for token in sequence.double():
        z, x, b, c, dt, a, trap, theta = rounded(weights["in_proj.weight"] @ token).split(sizes)
        dt = F.softplus(dt + weights["dt_bias"])
        decay = torch.exp(-torch.where(a >= 0, 1 + a, 1 / (1 - a)).clamp(min=layer.A_floor) * dt)[:, None, None]
        angles = angles + torch.pi * theta.tanh() * dt[:, None]
        k, q = (
            rotated(
                (rms_norm(raw.view(rank, groups, width), 1e-5) * weights[f"{name}_norm.weight"])
                .repeat_interleave(heads // groups, 1)
                .transpose(0, 1)
                + weights[f"{name}_bias"],
                angles,
                layer.is_mimo,
            )
            for name, raw in (("B", b), ("C", c))
        )
        u = x.view(heads, 1, -1) * mimo_x
        term, gamma = u.mT @ k, (trap.sigmoid() * dt)[:, None, None]
        state = decay * (state + (dt[:, None, None] - gamma) * last) + gamma * term
        last = term
        y = q @ state.mT + weights["D"][:, None, None] * u
        if layer.is_outproj_norm:
            y = rms_norm(y, 1e-5) * weights["norm.weight"].view(heads, 1, -1)
        y = (y * F.silu(z.view(heads, 1, -1) * mimo_z) * mimo_o).sum(1)
        outputs.append(weights["out_proj.weight"] @ y.flatten())
    return torch.stack(outputs)


def hyper_connection(layer, residual, block):
    streams = rounded(residual)
    h = rms_norm(streams.flatten(-2), 1e-6) @ layer.fn.double().T
    pre, post, comb = (h * layer.scale.repeat_interleave(torch.tensor([4, 4, 16])) + layer.base).split([4, 4, 16], -1)
    comb = comb.unflatten(-1, (4, 4)).softmax(-1) + 1e-6
    for axis in [-2, *[-1, -2] * 19]:
        comb = comb / (comb.sum(axis, keepdim=True) + 1e-6)
    x = block(((pre.sigmoid() + 1e-6)[..., None] * streams).sum(-2))
    return 2 * post.sigmoid()[..., None] * x[..., None, :] + comb.mT @ streams
