"""Stale bake: a bake plays what the scene would simulate today."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .catalogue import Check

STALE = Limit("stale_bake", "Stale Bake", 1.0, "mm")
_INPUTS_NAMED = 6


@dataclass(frozen=True)
class Audit:
    """The facts of the `audits` track, for one bake that this run did not make."""

    subject: str
    mm: float = 0.0
    frame: int | None = None
    compared: int | None = None  # frames that were simulated again, now or for its record
    frames: int | None = None
    changed: tuple[str, ...] = ()  # inputs that differ from its record
    by_record: bool = False
    is_other_blender: bool = False
    unmeasured: str | None = None
    first_wrong: int | None = None


AUDITS = Track("audits", list[Audit])


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    return (_finding(audit, limits.of(STALE, audit.subject)) for audit in recording.facts(AUDITS))


def _finding(audit: Audit, limit_mm: float) -> Finding:
    name, mm = audit.subject, math.inf if math.isnan(audit.mm) else audit.mm
    if audit.unmeasured:
        cause = f"{name} cannot be compared with a new simulation: {audit.unmeasured}."
        return Finding(STALE.id, "not_measured", name, cause=cause)
    details = {"changed": list(audit.changed), "frames_compared": audit.compared, "by_record": audit.by_record}
    if audit.by_record and audit.compared is None:
        cause = f"Neither {name}'s frames nor anything that it depends on has changed since it was baked."
        return Finding(STALE.id, "passed", name, cause=cause, details=details)

    distance = f"is {mm:.3f} mm from" if math.isfinite(mm) else "has other points than"
    earlier = " by an earlier run; nothing has changed since" if audit.by_record else ""
    cause = (
        f"{name}'s bake {distance} a new simulation at frame {audit.frame} "
        f"({audit.compared} of {audit.frames} frames compared{earlier})."
    )
    finding = STALE.finding(name, mm, limit_mm, frame=audit.frame, cause=cause, details=details)
    if finding.status == "passed" and (left_out := (audit.frames or 0) - (audit.compared or 0)):
        cause = (
            f"A quick check left out the last {left_out} of {name}'s {audit.frames} frames. "
            f"On the others its bake is within {mm:.3f} mm of a new simulation."
        )
        fix = "Run once without the quick check to compare them all."
        return STALE.not_measured(name, limit_mm, cause=cause, fix=fix, details=details)
    if finding.status == "passed":
        return finding
    if audit.first_wrong is not None:
        cause += f" It is wrong from frame {audit.first_wrong}."
        finding = replace(finding, details={**details, "first_wrong_frame": audit.first_wrong})
    if audit.changed:
        more = f" and {len(audit.changed) - _INPUTS_NAMED} more" if len(audit.changed) > _INPUTS_NAMED else ""
        cause += f" Changed since it was baked: {', '.join(audit.changed[:_INPUTS_NAMED])}{more}."
    elif audit.is_other_blender:
        cause += " It comes from another version of Blender, which may be all that differs."
        return replace(finding, status="warning", cause=cause, fix="Rebake it if the scene has changed since.")
    else:
        cause += " The scene, or the cache's files, changed after it was baked."
    return replace(finding, cause=cause, fix="Rebake it, or undo the change.", repair="rebake")


CHECK = Check(STALE.id, STALE.title, ("audits",), judge, (STALE,))
