"""Generates tokens with a small stack of Mamba-3 layers in mHC. Its weights are random, so the tokens mean nothing."""

import torch
from torch import Tensor, nn

from ptxkit.torch import HyperConnection, Mamba3, Mamba3Cache

VOCABULARY, WIDTH, NEW_TOKENS = 256, 256, 8


class Block(nn.Module):
    def __init__(self, is_mimo: bool) -> None:
        super().__init__()
        self.norm = nn.RMSNorm(WIDTH)
        self.mixer = Mamba3(WIDTH, d_state=64, is_mimo=is_mimo)

    def forward(self, x: Tensor, cache: Mamba3Cache) -> Tensor:
        return self.mixer.prefill(self.norm(x), cache)

    def step(self, x: Tensor, cache: Mamba3Cache) -> Tensor:
        return self.mixer.step(self.norm(x), cache)


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, WIDTH)
        self.layers = nn.ModuleList(HyperConnection(Block(is_mimo), WIDTH) for is_mimo in (False, True))
        self.head = nn.Sequential(nn.RMSNorm(WIDTH), nn.Linear(WIDTH, VOCABULARY, bias=False))

    def choose(self, residual: Tensor) -> Tensor:
        return self.head(residual.mean(dim=-2)).argmax(dim=-1)

    @torch.inference_mode()
    def generate(self, prompts: Tensor) -> Tensor:
        caches = [layer.block.mixer.allocate_inference_cache(len(prompts)) for layer in self.layers]
        residual = HyperConnection.expand(self.embedding(prompts))
        for layer, cache in zip(self.layers, caches, strict=True):
            residual = layer(residual, cache)
        tokens = [self.choose(residual[:, -1])]

        while len(tokens) < NEW_TOKENS:
            residual = HyperConnection.expand(self.embedding(tokens[-1]))
            for layer, cache in zip(self.layers, caches, strict=True):
                residual = layer.step(residual, cache)
            tokens.append(self.choose(residual))
        return torch.stack(tokens, dim=1)


torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
print("on", torch.cuda.get_device_name() if device == "cuda" else "the emulator")
prompts = torch.randint(VOCABULARY, (2, 12), device=device)
for prompt, tokens in zip(prompts, Model().to(device).generate(prompts), strict=True):
    print(*prompt.tolist(), "->", *tokens.tolist())
