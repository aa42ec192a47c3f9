"""mHC around any block."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from ptxkit._errors import Error

STREAMS = 4
MIXES = 2 * STREAMS + STREAMS**2
CHANNEL_STEP = 64


class HyperConnection(nn.Module):
    """Wraps a block in manifold-constrained hyper-connections, for inference.

    It maps a residual of four streams, [tokens, 4, dim] or [batch, length, 4, dim], to another. The block takes a mix
    of the streams, with any further arguments, and returns a tensor of that shape. The streams are rounded to bfloat16.

    The parameters `fn`, `scale` and `base`, and the settings, are those of `ptxkit.ops.mhc_pre`.
    """

    def __init__(
        self,
        block: nn.Module,
        dim: int,
        *,
        rms_eps: float = 1e-6,
        pre_eps: float = 1e-6,
        sinkhorn_eps: float = 1e-6,
        post_mult: float = 2.0,
        iters: int = 20,
        device: torch.device | str | None = None,
    ) -> None:
        super().__init__()
        if dim <= 0 or dim % CHANNEL_STEP:
            raise Error(f"HyperConnection: dim is {dim}, but must be a positive multiple of {CHANNEL_STEP}")
        self.block = block
        self.settings = (rms_eps, pre_eps, sinkhorn_eps, post_mult, iters)
        width = STREAMS * dim
        self.fn = nn.Parameter(torch.randn(MIXES, width, device=device) / width**0.5, requires_grad=False)
        self.scale = nn.Parameter(torch.full([3], 0.01, device=device), requires_grad=False)
        self.base = nn.Parameter(torch.zeros(MIXES, device=device), requires_grad=False)

    @staticmethod
    def expand(x: torch.Tensor) -> torch.Tensor:
        """The first residual of a model: each stream is a copy of x."""
        return torch.stack([x] * STREAMS, dim=-2)

    def forward(self, residual: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        return self._around(self.block, residual, args, kwargs)

    def step(self, residual: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        """The same around the block's `step`."""
        block: Any = self.block
        return self._around(block.step, residual, args, kwargs)

    def _around(
        self, block: Callable[..., torch.Tensor], residual: torch.Tensor, args: Any, kwargs: Any
    ) -> torch.Tensor:
        streams = residual.bfloat16()
        weights = self.fn.float(), self.scale.float(), self.base.float()
        layer_input, post_mix, comb_mix = torch.ops.ptxkit.mhc_pre(streams, *weights, *self.settings)
        x = block(layer_input.to(residual.dtype), *args, **kwargs).bfloat16().contiguous()
        out: torch.Tensor = torch.ops.ptxkit.mhc_post(x, streams, post_mix, comb_mix)
        return out.to(residual.dtype)
