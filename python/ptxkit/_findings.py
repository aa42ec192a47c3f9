"""Findings, with the fields of ptxlint's JSON."""

import json
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Position:
    """A place in a source file: where the PTX was compiled from, or the use of a macro, which `what` names."""

    file: str
    line: int
    column: int
    what: str | None = None
    inlined_at: tuple["Position", ...] = ()


@dataclass(frozen=True, kw_only=True)
class Note:
    """A message about a range of PTX. Lines and columns count from 1, columns in bytes, and the end is exclusive."""

    message: str
    file: str | None = None
    line: int
    column: int
    end_line: int
    end_column: int
    source: Position | None = None
    expanded_from: tuple[Position, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Finding(Note):
    """What a rule, the checker or the emulator found. `severity` is "error", "warning" or "note"."""

    severity: str
    rule: str
    module: str | None = None
    function: str | None = None
    help: str | None = None
    estimate: bool = False
    notes: tuple[Note, ...] = ()

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.severity}[{self.rule}]: {self.message}"


def _from_object(fields: dict[str, Any]) -> Any:
    if "diagnostics" in fields:
        return fields["diagnostics"]
    kind: Any = Finding if "rule" in fields else Note if "message" in fields else Position
    return kind(**{name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()})


def findings_from(report: str | bytes) -> list[Finding]:
    findings: list[Finding] = json.loads(report, object_hook=_from_object)
    return findings
