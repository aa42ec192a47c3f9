"""The manual's Python examples print what it shows."""

import doctest
import importlib.util
import itertools
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HAS_TORCH = importlib.util.find_spec("torch") is not None


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/kernels.md", "docs/pytorch.md"])
def test_examples(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    usable = blocks if HAS_TORCH else itertools.takewhile(lambda block: "torch" not in block, blocks)
    test = doctest.DocTestParser().get_doctest("\n".join(usable), {}, page, page, 0)
    if not test.examples:
        pytest.skip("needs PyTorch")
    assert doctest.DocTestRunner().run(test).failed == 0
