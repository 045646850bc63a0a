"""What a pipeline declares, and what becomes of each step."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from ...core.findings import Finding


@dataclass(frozen=True)
class Gate:
    """A measurement of one output, the step's first unless `file` names another, and limits on its figures."""

    kind: str
    file: str | None = None
    minimum: Mapping[str, float] = field(default_factory=dict)
    maximum: Mapping[str, float] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """A `command`, or a `builtin` with JSON `options`. Paths name files or folders, from the pipeline's folder."""

    name: str
    command: tuple[str, ...] = ()
    builtin: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    gates: tuple[Gate, ...] = ()
    ok_exit: tuple[int, ...] = (0,)
    env: Mapping[str, str] = field(default_factory=dict)
    time_limit: float | None = None
    memory_limit_mb: float | None = None
    threads: int | None = None

    @property
    def file_name(self) -> str:
        """The name as part of a file's: safe everywhere, and distinct even where letter case is ignored."""
        if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", self.name):
            return self.name
        safe = re.sub(r"[^a-z0-9]+", "-", self.name.lower()).strip("-")[:40] or "step"
        return f"{safe}.{hashlib.sha256(self.name.encode()).hexdigest()[:8]}"


@dataclass(frozen=True)
class Pipeline:
    """Steps that run in `folder`. Pipelines that share a folder keep their receipts apart by `name`."""

    folder: Path
    name: str
    steps: tuple[Step, ...]

    @cached_property
    def state(self) -> Path:
        """The folder of receipts, logs, kept outputs and refused ones."""
        return self.folder / ".stagecheck" / self.name


@dataclass(frozen=True)
class Outcome:
    """What became of a step. `error` tells a built-in's bad input, or our failure, from a verdict on its output."""

    name: str
    status: Literal["ran", "skipped", "refused", "blocked", "would_run"]
    reason: str
    findings: tuple[Finding, ...] = ()
    seconds: float | None = None
    log: Path | None = None
    error: Literal["bad_input", "failure"] | None = None

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("name", "status", "reason", "seconds", "log", "error")}
