"""The bundled operations in PyTorch. Importing this registers each as `torch.ops.ptxkit.NAME`.

They are for inference, and have no gradients.
"""

from ptxkit.torch import _operators  # noqa: F401
from ptxkit.torch._hyper_connection import HyperConnection
from ptxkit.torch._mamba3 import Mamba3, Mamba3Cache

__all__ = ["HyperConnection", "Mamba3", "Mamba3Cache"]
