"""Render settings: a renderer receives what the viewport plays, wherever a simulation moves it, and has a camera."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TypedDict

from ..core.findings import Finding, Status
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .catalogue import Check
from .drivers import SETUP

SHAPE = Limit("render_settings", "Render Settings", 3.0, "%")
NEGLIGIBLE = 0.001  # of a subject's size; shapes that are closer count as the same
_STILL = 0.01  # of the other playback's travel
_FIX = "Give the viewport and renders the same setting. If it comes before the simulation, rebake."


@dataclass(frozen=True)
class Difference:
    """Lengths are in scene units. Each pair is the viewport's, then the render's."""

    subject: str
    frame: int
    apart: float
    size: float
    counts: tuple[int, int] = (0, 0)  # of the points of an input
    travels: tuple[float, float] = (0.0, 0.0)
    culprits: list[str] = field(default_factory=list)

    @property
    def percent(self) -> float:
        return 100 * self.apart / self.size if self.size else 0.0

    @property
    def reasons(self) -> str:
        return f" {'; '.join(self.culprits)}." if self.culprits else ""


@dataclass(frozen=True)
class Absence:
    subject: str
    reason: str


@dataclass(frozen=True)
class Jump:
    subject: str
    frame: int
    apart: float | None  # None if it has other points


@dataclass(frozen=True)
class Smear:
    subject: str
    frame: int
    offset: float  # of the subframe
    move: float
    excess: float  # the part of the move that no whole frame explains


class RenderFacts(TypedDict):
    simulations: dict[str, list[str]]  # each with the subjects that it moves
    differences: list[Difference]
    inputs: list[Difference]
    is_fatal_input: dict[str, bool]
    absences: list[Absence]
    jumps: list[Jump]
    shutter: list[float]
    smears: list[Smear]


RENDER = Track("render", RenderFacts)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    if not recording.facts(SETUP)["has_camera"]:
        cause = "The scene has no camera, so it cannot render."
        yield Finding(SHAPE.id, "warning", "Scene", cause=cause, fix="Give it one.")
    if not recording.has(RENDER.name):
        return
    facts, mm_per_unit = recording.facts(RENDER), recording.timeline.mm_per_unit
    absent = {each.subject for each in facts["absences"]}
    found = [
        *(_input(each, facts["is_fatal_input"][each.subject], limits, mm_per_unit) for each in facts["inputs"]),
        *(_shape(each, limits, mm_per_unit) for each in facts["differences"]),
        *map(_absence, facts["absences"]),
    ]
    faults: dict[str, Finding] = {}
    for finding in sorted(found, key=lambda each: each.status != "refused"):
        is_unseen_input = finding.subject in absent and "input" in finding.details
        if finding.status != "passed" and not is_unseen_input:
            faults.setdefault(finding.subject, finding)
    yield from faults.values()
    for subject, moved in facts["simulations"].items():
        if faults.keys().isdisjoint(moved):
            widest = max((each.measured or 0.0 for each in found if each.subject in moved), default=0.0)
            cause = f"{subject} and all that follows it render as they play, to within {widest:.1f}% of their size."
            yield SHAPE.finding(subject, widest, max(widest, limits.of(SHAPE, subject)), cause=cause)


def _shape(difference: Difference, limits: Limits, mm_per_unit: float) -> Finding:
    subject, (played, rendered) = difference.subject, difference.travels
    is_frozen, moves_unseen = rendered < _STILL * played, played < _STILL * rendered
    how = "is frozen in the render" if is_frozen else "does not render as it plays"
    cause = (
        f"{subject} {'moves only in the render' if moves_unseen else how}: at frame {difference.frame} it is "
        f"{difference.apart * mm_per_unit:.1f} mm from the viewport's shape, {difference.percent:.1f}% of its size."
    )
    bound = limits.of(SHAPE, subject)
    return SHAPE.finding(
        subject,
        difference.percent,
        min(bound, 100 * NEGLIGIBLE) if is_frozen else bound,
        past="warning" if moves_unseen else "refused",
        frame=difference.frame,
        cause=cause + difference.reasons,
        fix=_FIX,
        details={"modifiers": difference.culprits},
    )


def _input(difference: Difference, is_fatal: bool, limits: Limits, mm_per_unit: float) -> Finding:
    subject, (baked, rendered) = difference.subject, difference.counts
    status: Status = "refused" if is_fatal else "warning"
    finding = SHAPE.finding(
        subject,
        difference.percent,
        limits.of(SHAPE, subject),
        past=status,
        frame=difference.frame,
        cause=f"A render feeds {subject} points up to {difference.apart * mm_per_unit:.1f} mm from those that were "
        f"simulated, at frame {difference.frame}.{difference.reasons}",
        fix=_FIX,
        details={"modifiers": difference.culprits, "input": difference.counts},
    )
    if baked == rendered:
        return finding
    cause = f"{subject} was simulated from {baked} points, and a render feeds it {rendered}.{difference.reasons}"
    return replace(finding, status=status, measured=None, limit=None, unit=None, cause=cause, fix=_FIX)


def _absence(absence: Absence) -> Finding:
    cause = f"{absence.subject} is simulated, but does not show in the render: {absence.reason}."
    fix = "Make it render. If the shot does not need it, switch it off in the viewport too."
    return Finding(SHAPE.id, "warning", absence.subject, cause=cause, fix=fix)


CHECK = Check(SHAPE.id, SHAPE.title, ("setup",), judge, (SHAPE,), may_read=(RENDER.name,), edition=2)
