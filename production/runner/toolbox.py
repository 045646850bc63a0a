"""Built-in steps and kinds of gate: what they are given, and how a higher layer supplies its own."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, overload

from ...core.findings import Finding
from ...core.processes import Allowance
from ...core.progress import Steps
from ..workers.job import Answer, Job
from ..workers.launch import run_function, run_job

Figures = dict[str, int | float]  # as a job's answer, a count stays a whole number


@dataclass(frozen=True)
class Call:
    """What a built-in is given. Paths are absolute, and the outputs' folders exist."""

    folder: Path
    inputs: tuple[Path, ...]
    outputs: tuple[Path, ...]
    options: Mapping[str, Any]
    allowance: Allowance
    log: Path

    @overload
    def in_blender(self, job: Job[Answer]) -> Steps[Answer]: ...
    @overload
    def in_blender(self, job: str, **arguments: Any) -> Steps[Any]: ...
    def in_blender(self, job: Job[Answer] | str, **arguments: Any) -> Steps[Any]:
        """Run a job, or "module:function", in a fresh Blender, within the step's limits and with its log."""
        if isinstance(job, Job):
            return run_job(job, self.log.parent, self.allowance, self.log.stem)
        return run_function(job, arguments, self.log.parent, name=self.log.stem, allowance=self.allowance)


@dataclass(frozen=True)
class GateCall(Call):
    """What a gate is given. `options` are the gate's own, and `subject` is `file` as the pipeline spells it."""

    kind: str
    file: Path
    subject: str
    minimum: Mapping[str, float]
    maximum: Mapping[str, float]

    def judge(self, figures: Mapping[str, float | None]) -> list[Finding]:
        """One finding that the file decodes, with all its figures, and one for each figure that has a limit."""
        listed = ", ".join(f"{name} {_number(value)}" for name, value in figures.items() if value is not None)
        cause = f"{self.subject} decodes: {listed}." if listed else f"{self.subject} decodes."
        decodes = Finding(self.kind, "passed", self.subject, cause=cause, details=dict(figures))
        return [decodes, *(self._limited(name, figures.get(name)) for name in {**self.minimum, **self.maximum})]

    def _limited(self, figure: str, value: float | None) -> Finding:
        low, high = self.minimum.get(figure, -math.inf), self.maximum.get(figure, math.inf)
        if value is None or not math.isfinite(value):
            cause = f"{self.subject} has no finite {figure} to hold against its limit."
            return Finding(self.kind, "refused", self.subject, unit=figure, cause=cause, fix="Check the step's log.")
        limit, word = (low, "at least") if value - low < high - value else (high, "at most")
        passed = low <= value <= high
        return Finding(
            self.kind,
            "passed" if passed else "refused",
            self.subject,
            measured=value,
            limit=limit,
            unit=figure,
            cause=f"{self.subject} has {figure} {_number(value)} (limit: {word} {_number(limit)}).",
            fix="" if passed else "Change the step's settings or its inputs.",
        )


@dataclass(frozen=True)
class Builtin:
    """`run` writes the step's outputs. It may be a generator of `Progress`, and may return findings.

    It refuses by raising `BadInput` or `Failure`, or by returning a refusal. `options` names the options it takes, or
    is None for any. Raise `revision` when the same inputs start to give another result.
    """

    run: Callable[[Call], Steps[Any] | Iterable[Finding] | None]
    options: tuple[str, ...] | None = None
    revision: int = 1


@dataclass(frozen=True)
class GateKind:
    """`measure` returns findings, directly or as a generator of `Progress`; `BadInput` means "does not decode".

    `figures` and `options` name what a gate may limit and set, or are None for anything. `reads` names required
    options that hold a path: those files count as inputs of the step. `may_read` names optional ones.
    """

    measure: Callable[[GateCall], Steps[list[Finding]] | list[Finding]]
    figures: tuple[str, ...] | None = None
    options: tuple[str, ...] | None = None
    reads: tuple[str, ...] = ()
    revision: int = 1
    may_read: tuple[str, ...] = ()


@dataclass(frozen=True)
class Toolbox:
    """Built-ins and gates by the names that steps use. `a | b` holds both."""

    builtins: Mapping[str, Builtin] = field(default_factory=dict)
    gates: Mapping[str, GateKind] = field(default_factory=dict)

    def __or__(self, other: "Toolbox") -> "Toolbox":
        return Toolbox({**self.builtins, **other.builtins}, {**self.gates, **other.gates})


def _number(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.7g}"
