"""Times the diagnostics that follow an edit, beside `ptxlint --ptxas off` on the same file of 10,000 lines."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests/tools"))
from lsp_client import Client, position_after  # noqa: E402
from programs import BIN, ROOT  # noqa: E402

LINES = 10_000
ROUNDS = 21
MOST_RATIO = 2
KERNELS = ("triton_matmul", "triton_attention", "triton_layernorm", "cub_sort")


def repeated(name: str) -> str:
    """A module with copies of the file's kernels, under new names."""
    text = (ROOT / f"tests/lint/pipelines/{name}.ptx").read_text()
    start = text.index(".visible .entry")
    end = text.rindex("\n}", 0, text.find(".section") if ".section" in text else None) + 2
    copies = range(LINES // text.count("\n", start, end))
    return text[:end] + "".join("\n" + text[start:end].replace(".entry ", f".entry c{n}_") for n in copies) + text[end:]


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def measure(path: Path) -> float:
    text, uri = path.read_text(), path.as_uri()
    client = Client()
    client.start()
    client.open(uri, text)
    assert all(each["severity"] > 1 for each in client.diagnostics(uri)), "the rules must run"
    place = position_after(text[: text.index("ld.param", len(text) // 2)])
    versions = iter(range(2, 2 + 2 * ROUNDS))

    def edit() -> int:
        version = next(versions)
        client.change(uri, version, {"range": {"start": place, "end": place}, "text": " "})
        return version

    def complete() -> None:
        edit()
        client.call("textDocument/completion", {"textDocument": {"uri": uri}, "position": place})

    command = [BIN / "ptxlint", "--ptxas", "off", path]
    actions = (
        lambda: subprocess.run(command, capture_output=True, check=True),
        lambda: client.diagnostics(uri, edit()),
    )
    rounds = [[milliseconds(each) for each in actions] for _ in range(ROUNDS)]
    base, diagnostics = map(statistics.median, zip(*rounds, strict=True))
    completion = statistics.median(milliseconds(complete) for _ in range(ROUNDS))
    client.close()
    print(
        f"| `{path.stem}` | {text.count(chr(10)):,} | {base:.1f} | {diagnostics / base:.2f} | {completion / base:.2f} |"
    )
    return max(diagnostics, completion) / base


with tempfile.TemporaryDirectory() as folder:
    paths = [Path(folder, f"{name}.ptx") for name in KERNELS]
    for each in paths:
        each.write_text(repeated(each.stem))
    print("| copies of | lines | `ptxlint`, ms | diagnostics | completion |\n| --- | --- | --- | --- | --- |")
    sys.exit(max(map(measure, paths)) >= MOST_RATIO)
