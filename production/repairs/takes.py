"""A take: the scene baked with some settings changed, and judged by the whole gate."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from ...core import summary
from ...core.findings import STATUSES, Finding, Report
from ...core.solver_settings import Setting, Solver
from ..gate.options import Treatment
from ..gate.prove import Proof
from ..workers.job import Job

_FAULTS = ("refused", "warning", "not_measured")


@dataclass(frozen=True)
class ReadSolvers(Job[list[Solver]], function=".solvers:read_solvers"):
    blend: Path  # a scratch copy
    scripts: bool


@dataclass(frozen=True)
class Take:
    treatment: Treatment
    proof: Proof
    folder: Path  # of its scene, its frames and its recordings
    seconds: float

    @property
    def report(self) -> Report:
        return self.proof.report


def latest(report: Report, like: Finding) -> Finding | None:
    """The gravest that the report says of the same check and subject."""
    return next((each for each in summary.readable(report.findings) if _name(each) == _name(like)), None)


def objections(after: Report, before: Report, faults: Collection[Finding]) -> list[Finding]:
    """Why a take does not pass: the `faults` that it leaves, and whatever is new or graver in it."""
    names = set(map(_name, faults))
    known = {_name(each): each.status for each in reversed(summary.readable(before.findings))}

    def is_graver(finding: Finding) -> bool:
        return STATUSES.index(finding.status) < STATUSES.index(known.get(_name(finding), "passed"))

    found = (each for each in summary.readable(after.findings) if each.status in _FAULTS)
    return [each for each in found if _name(each) in names or is_graver(each)]


def in_words(settings: Iterable[Setting]) -> str:
    """Such as "Skirt: Quality Steps from 3 to 6, Self Collisions from off to on."."""
    by_subject: dict[str, list[str]] = {}
    for setting in settings:
        by_subject.setdefault(setting.subject, []).append(str(setting))
    sentences = (f"{subject}: {', '.join(own)}." for subject, own in by_subject.items())
    return " ".join(sentences) or "Baked afresh, with the settings as they are."


def _name(finding: Finding) -> tuple[str, str]:
    return finding.check, finding.subject
