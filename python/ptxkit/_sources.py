"""Linting, verifying and tokenizing PTX."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

from ptxkit import _core, _programs
from ptxkit._errors import Error
from ptxkit._findings import Finding, findings_from


@runtime_checkable
class TritonKernel(Protocol):
    """What `triton.compile`, or the launch of a `triton.jit` function, returns."""

    asm: Any
    metadata: Any


Source = str | bytes | os.PathLike[str] | TritonKernel
Levels = Mapping[str, Literal["allow", "warn", "deny", "forbid"]]
COULD_NOT_RUN = 2


class Token(NamedTuple):
    """As `ptxkit tokenize` prints it. What is no token of PTX has the kind "Invalid"."""

    kind: str
    text: str
    line: int
    column: int


class VerifiedModule:
    """PTX that has passed `verify`. Nothing else can be loaded."""

    def __init__(self, core: _core.VerifiedModule, name: str, shared_bytes: int) -> None:
        self._core, self._shared_bytes = core, shared_bytes
        self.name = name

    @property
    def text(self) -> str:
        """Expanded, if the source has `#pragma expand`."""
        return self._core.text.decode(errors="replace")

    @property
    def diagnostics(self) -> list[Finding]:
        """The warnings and notes."""
        return findings_from(self._core.diagnostics)

    @property
    def hash(self) -> str:
        """32 hex digits that depend on the tokens alone."""
        return self._core.hash


def _path_of(source: Source) -> str | None:
    if isinstance(source, os.PathLike):
        return os.fspath(source)
    if isinstance(source, str) and (re.fullmatch(r"[^\n;{]*\w\.[A-Za-z]\w*", source) or os.path.exists(source)):
        return source
    return None


def _read(source: Source, name: str | None) -> tuple[str, bytes]:
    if (path := _path_of(source)) is not None:
        return name or path, _core.read(os.fsencode(path))
    if isinstance(source, str | bytes):
        return name or "<string>", os.fsencode(source)
    if not isinstance(source, TritonKernel):
        raise TypeError(f"expected PTX, a path or a compiled Triton kernel, not {type(source).__name__}")
    if "ptx" not in source.asm:
        raise Error(f"the Triton kernel {source.metadata.name} has no PTX: it was compiled for another kind of GPU")
    return name or f"{source.metadata.name}.ptx", os.fsencode(source.asm["ptx"])


def _level_named(level: str) -> _core.Level:
    if level not in _core.Level.__members__:
        raise Error(f"a level is allow, warn, deny or forbid, not {level!r}")
    return _core.Level[level]


def _options(source: Source, levels: Levels | None, gpus: list[str], use_ptxas: bool) -> _core.Options:
    ptxas = str(_programs.packaged_ptxas() or "ptxas") if use_ptxas else None
    options = _core.options([(rule, _level_named(level)) for rule, level in (levels or {}).items()], gpus, ptxas)
    if launch := getattr(source, "metadata", None):
        cluster = [launch.num_ctas, 1, 1] if launch.num_ctas > 1 else None
        options.set_launch([32 * launch.num_warps, 1, 1], cluster, launch.shared)
    return options


def _lint_path(path: str, levels: Levels | None, gpus: list[str], use_ptxas: bool) -> list[Finding]:
    flags = [f"--{_level_named(level).name}={rule}" for rule, level in (levels or {}).items()]
    flags += [f"--arch={gpu}" for gpu in gpus] + ([] if use_ptxas else ["--ptxas=off"])
    command = [str(_programs.FOLDER / "ptxlint"), "--format=json", *flags, "--", path]
    run = subprocess.run(command, env=_programs.environment(), stdin=subprocess.DEVNULL, capture_output=True)
    if not 0 <= run.returncode < COULD_NOT_RUN:
        error = Error(run.stderr.decode(errors="replace").strip() or f"ptxlint ended with status {run.returncode}")
        error.diagnostics = findings_from(run.stdout) if run.stdout else ()
        raise error
    return findings_from(run.stdout)


def lint(
    source: Source,
    *,
    levels: Levels | None = None,
    arch: str | Iterable[str] = (),
    use_ptxas: bool = True,
    name: str | None = None,
) -> list[Finding]:
    """Returns the errors and findings of PTX text, of a path, or of a compiled Triton kernel with its launch shape.

    A string is a path if it exists, or is one line that ends like a file name. A path is linted as ptxlint does it, so
    it may be a folder or a CUDA binary, and its ptxlint.toml applies.

    Args:
        levels: By rule, such as `{"warnings": "deny"}`. They apply in order.
        arch: The GPUs to check for, such as "sm_90". The default is the file's `.target`.
        use_ptxas: Whether to use ptxas, if it is found, for exact figures.
        name: What findings call a text.
    """
    gpus = [arch] if isinstance(arch, str) else list(arch)
    if (path := _path_of(source)) is not None:
        return _lint_path(path, levels, gpus, use_ptxas)
    name, text = _read(source, name)
    return findings_from(_core.lint(os.fsencode(name), text, _options(source, levels, gpus, use_ptxas)))


def verify(
    source: Source, *, levels: Levels | None = None, use_ptxas: bool = False, name: str | None = None
) -> VerifiedModule:
    """Checks PTX text, a PTX file or a compiled Triton kernel, so that a Device can load it.

    The arguments are those of `lint`, but no ptxlint.toml is read. Raises a VerifyError for invalid PTX, an unresolved
    `.extern`, or a denied finding that is not an estimate.
    """
    name, text = _read(source, name)
    core = _core.verify(os.fsencode(name), text, _options(source, levels, [], use_ptxas))
    return VerifiedModule(core, name, source.metadata.shared if isinstance(source, TritonKernel) else 0)


def tokenize(source: Source) -> list[Token]:
    """Returns the tokens of PTX text or of a PTX file, without the comments."""
    _, text = _read(source, None)
    tokens = _core.tokenize(text)
    return [Token(kind, word.decode(errors="replace"), line, column) for kind, word, line, column in tokens]
