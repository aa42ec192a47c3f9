"""A Mamba-3 layer on the bundled kernels."""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ptxkit._errors import Error

NORM_EPS = 1e-5
ALIGNED_VALUES = 8  # Of bfloat16, in the 16 bytes that the kernels load at once.


class Mamba3Cache(NamedTuple):
    """All that a sequence's next token inherits, for each of a number of slots. The layout is mamba_ssm's."""

    angle: Tensor
    ssm: Tensor
    k: Tensor
    v: Tensor


def _require(setting: str, value: object, *choices: object) -> None:
    if value not in choices:
        raise Error(f"Mamba3: {setting} is {value}, but must be {' or '.join(map(str, choices))}")


class Mamba3(nn.Module):
    """Mamba-3 for inference, with the arguments and parameters of `mamba_ssm.Mamba3`, whose `state_dict` it loads.

    The two projections run in the module's type, and all between them in bfloat16 with float32 sums. `d_state` and
    `headdim` are 64 or 128, and `mimo_rank` is 4. Only SISO can have `is_outproj_norm`. Arguments that do not change
    the result, such as `chunk_size`, are taken and ignored.
    """

    def __init__(
        self,
        d_model: int,
        d_state: int = 128,
        expand: float = 2,
        headdim: int = 64,
        ngroups: int = 1,
        rope_fraction: float = 0.5,
        dt_min: float = 0.001,
        dt_max: float = 0.1,
        dt_init_floor: float = 1e-4,
        A_floor: float = 1e-4,
        is_outproj_norm: bool = False,
        is_mimo: bool = False,
        mimo_rank: int = 4,
        fuse_pregate_headwise_norm: bool = True,
        chunk_size: int = 64,
        dropout: float = 0.0,
        layer_idx: int | None = None,
        n_layer: int | None = None,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        _require("d_state", d_state, 64, 128)
        _require("headdim", headdim, 64, 128)
        _require("rope_fraction", rope_fraction, 0.5, 1.0)
        if is_mimo:
            _require("mimo_rank", mimo_rank, 4)
            _require("is_outproj_norm, in MIMO,", is_outproj_norm, False)
        self.d_model, self.d_state, self.headdim, self.ngroups = d_model, d_state, headdim, ngroups
        self.is_mimo, self.is_outproj_norm, self.A_floor, self.layer_idx = is_mimo, is_outproj_norm, A_floor, layer_idx
        self.mimo_rank = rank = mimo_rank if is_mimo else 1
        self.d_inner = int(expand * d_model)
        self.nheads = heads = self.d_inner // headdim
        if heads < 1 or ngroups < 1 or self.d_inner % (headdim * ngroups):
            raise Error(f"Mamba3: expand * d_model is {self.d_inner}, but must be a multiple of headdim * ngroups")
        self.num_rope_angles = int(d_state * rope_fraction) // 2
        keys = rank * ngroups * d_state
        self._widths = [self.d_inner, self.d_inner, keys, keys, heads, heads, heads, self.num_rope_angles]

        def filled(value: float, *shape: int) -> nn.Parameter:
            return nn.Parameter(torch.full(shape, value, device=device))

        self.in_proj = nn.Linear(d_model, sum(self._widths), bias=False, device=device, dtype=dtype)
        steps = torch.empty(heads, device=device).uniform_(math.log(dt_min), math.log(dt_max)).exp()
        self.dt_bias = nn.Parameter(steps.clamp(min=dt_init_floor).expm1().log())
        self.B_bias, self.C_bias = filled(1.0, heads, rank, d_state), filled(1.0, heads, rank, d_state)
        self.B_norm = nn.RMSNorm(d_state, NORM_EPS, device=device, dtype=dtype)
        self.C_norm = nn.RMSNorm(d_state, NORM_EPS, device=device, dtype=dtype)
        if is_mimo:
            self.mimo_x = filled(1 / rank, heads, rank, headdim)
            self.mimo_z = filled(1.0, heads, rank, headdim)
            self.mimo_o = filled(1 / rank, heads, rank, headdim)
        self.D = filled(1.0, heads)
        if is_outproj_norm:
            self.norm = nn.RMSNorm(self.d_inner, NORM_EPS, device=device, dtype=dtype)
        self.out_proj = nn.Linear(self.d_inner, d_model, bias=False, device=device, dtype=dtype)
        self.requires_grad_(False)

    def allocate_inference_cache(
        self, batch_size: int, max_seqlen: int | None = None, *, ssm_dtype: torch.dtype = torch.float32
    ) -> Mamba3Cache:
        """Zeros for `batch_size` slots. Its size does not depend on `max_seqlen`.

        With the `ssm_dtype` bfloat16, a step moves half the bytes, and rounds the state.
        """
        _require("ssm_dtype", ssm_dtype, torch.float32, torch.bfloat16)

        def zeros(dtype: torch.dtype, *shape: int) -> Tensor:
            return torch.zeros(batch_size, *shape, dtype=dtype, device=self.D.device)

        return Mamba3Cache(
            zeros(torch.float32, self.nheads, self.num_rope_angles),
            zeros(ssm_dtype, self.nheads, self.headdim, self.d_state),
            zeros(torch.bfloat16, self.mimo_rank, self.nheads, self.d_state),
            zeros(torch.bfloat16, self.nheads, self.headdim),
        )

    def prefill(
        self,
        u: Tensor,
        cache: Mamba3Cache | None = None,
        slots: Tensor | None = None,
        *,
        cu_seqlens: Tensor | None = None,
        resume: bool = False,
    ) -> Tensor:
        """Takes whole sequences: u is [batch, length, d_model], or packed tokens with `cu_seqlens`.

        Sequence i leaves its state in slot `slots[i]` of the cache, or in slot i. It starts anew, or with `resume` from
        what the slot holds.
        """
        inputs, z = self._inputs(u)
        if resume:
            if cache is None:
                raise Error("Mamba3: resume needs a cache")
            angle, ssm, k, v = (state if slots is None else state.index_select(0, slots) for state in cache)
            inputs |= {"ssm_init": ssm.float(), "angle_init": angle, "k_init": self._by_rank(k, 1), "v_init": v}
        scan = torch.ops.ptxkit.ssd_mimo_prefill if self.is_mimo else torch.ops.ptxkit.ssd_exp_trap
        y, ssm, angle, k, v = scan(**inputs, cu_seqlens=None if cu_seqlens is None else cu_seqlens.int())
        if cache is not None:
            count = cache.ssm.shape[0] if slots is None else slots.shape[0]
            if count != ssm.shape[0]:
                raise Error(f"Mamba3: there are {ssm.shape[0]} sequences, but {count} slots; name theirs in `slots`")
            for kept, state in zip(cache, (angle, ssm, k if self.is_mimo else k.unsqueeze(1), v), strict=True):
                if slots is None:
                    kept.copy_(state)
                else:
                    kept.index_copy_(0, slots.long(), state.to(kept.dtype))
        return self._output(y, z)

    def forward(self, u: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The same as `prefill`."""
        return self.prefill(u, *args, **kwargs)

    def step(self, u: Tensor, cache: Mamba3Cache, slots: Tensor | None = None) -> Tensor:
        """Takes one token of each sequence, [batch, d_model] or [batch, 1, d_model], and updates the cache in place.

        Token i uses slot `slots[i]`, or slot i. Slots must be distinct. A negative one is padding, which changes none.
        """
        if u.dim() == 3:
            _require("the length of a step", u.shape[1], 1)
        inputs, z = self._inputs(u)
        decode = torch.ops.ptxkit.decode_mimo if self.is_mimo else torch.ops.ptxkit.decode_siso
        y = decode(
            **inputs,
            slots=None if slots is None else slots.int().view(u.shape[:-1]),
            ssm_state=cache.ssm,
            angle_state=cache.angle,
            k_state=self._by_rank(cache.k, 1),
            v_state=cache.v,
        )
        return self._output(y, z)

    def _by_rank(self, tensor: Tensor, axis: int) -> Tensor:
        """The SISO operations have no axis for it."""
        return tensor if self.is_mimo else tensor.squeeze(axis)

    def _inputs(self, u: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        """Slices of one projection. They are copied only if the number of heads leaves them misaligned."""
        slices = self.in_proj(u).bfloat16().split(self._widths, dim=-1)
        if self.nheads % ALIGNED_VALUES:
            slices = [each.clone(memory_format=torch.contiguous_format) for each in slices]
        z, x, b, c, dt_raw, a_raw, trap, theta = slices
        z, x = (each.unflatten(-1, (self.nheads, self.headdim)) for each in (z, x))
        b, c = (each.unflatten(-1, (-1, self.d_state)) for each in (b, c))
        weights = self.B_norm.weight.float(), self.C_norm.weight.float()
        b, c, dt, adt = torch.ops.ptxkit.bcnorm_fused(
            b, c, *weights, dt_raw, a_raw, self.dt_bias.float(), NORM_EPS, self.A_floor
        )
        b, c = (self._by_rank(each.unflatten(-2, (self.mimo_rank, self.ngroups)), -3) for each in (b, c))
        inputs = {"x": x, "b": b, "c": c, "dt": dt, "adt": adt, "trap": trap, "theta": theta, "d": self.D.float()}
        inputs |= {"b_bias": self._by_rank(self.B_bias.float(), 1), "c_bias": self._by_rank(self.C_bias.float(), 1)}
        if self.is_mimo:
            inputs |= {"mimo_x": self.mimo_x.float(), "mimo_o": self.mimo_o.float(), "mimo_z": self.mimo_z.float()}
        return inputs if self.is_outproj_norm else inputs | {"z": z}, z

    def _output(self, y: Tensor, z: Tensor) -> Tensor:
        if self.is_outproj_norm:
            weight = self.norm.weight.view(self.nheads, self.headdim)
            y = nn.functional.rms_norm(y.float(), [self.headdim], eps=NORM_EPS) * weight * nn.functional.silu(z.float())
        out: Tensor = self.out_proj(y.flatten(-2).to(self.out_proj.weight.dtype))
        return out
