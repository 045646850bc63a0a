"""Whether a camera is a good choice for a subject. The catalogue only advises, so its worst word is a warning."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ...core.findings import Finding, Status
from ...core.limits import Limits
from .. import in_frame, subject_size, view_blocked
from .sightings import Sighting, WholeView, listed

ID = "camera_choice"
MOSTLY = 50.0
SLIGHT_FILL = 1.0


@dataclass
class CameraEntry:
    """One camera of the catalogue. `in_front` and `others` give, for each subject, the shares of other objects."""

    camera: str
    unmeasurable: str  # why it has no `view`
    thumbnail: str = ""
    view: WholeView | None = None
    sightings: list[Sighting] = field(default_factory=list)
    shares: dict[str, float] = field(default_factory=dict)
    in_front: dict[str, dict[str, float]] = field(default_factory=dict)
    others: dict[str, dict[str, float]] = field(default_factory=dict)


def judge_entry(entry: CameraEntry, limits: Limits) -> Iterator[Finding]:
    """One finding for each subject; with no subject, one for the camera. A waived refusal makes no choice poor."""
    camera = entry.camera
    if entry.view is None:
        cause = f"The view was not measured: {entry.unmeasurable}."
        yield Finding(ID, "not_measured", camera, cause=cause, details={"camera": camera})
        return
    (whole,) = limits.waived([view_blocked.judge_camera([entry.view], limits)])
    if not entry.sightings:
        status: Status = "warning" if whole.status == "refused" else whole.status
        yield replace(whole, check=ID, status=status, details={**whole.details, "camera": camera})
    for seen in entry.sightings:
        shown = seen.fills * (1 - seen.blocked / 100)
        name, details = f"{camera} for {seen.subject}", {"camera": camera, "subject": seen.subject}
        finding = Finding(ID, "passed", name, frame=seen.frame, measured=shown, unit="%", details=details)
        judged = limits.waived(check.judge_subject([seen], limits) for check in (in_frame, view_blocked, subject_size))
        faults = [each.cause for each in (*judged, whole) if each.status == "refused"]
        if fault := _crowding(entry, seen.subject, shown) or next(iter(faults), ""):
            cause = f"{camera} is a poor choice for {seen.subject}. {fault}"
            finding = replace(finding, status="warning", cause=cause, fix="Use another camera, or reframe this one.")
        yield finding


def _crowding(entry: CameraEntry, subject: str, shown: float) -> str:
    in_front, others = entry.in_front[subject], entry.others[subject]
    if sum(in_front.values()) > MOSTLY:
        return f"Its view is mostly filled by what stands in front: {listed(in_front)}."
    if 0 < shown < SLIGHT_FILL and sum(others.values()) > MOSTLY:
        return f"Its view is mostly filled by {listed(others)}, and {subject} has {shown:.1f}% of it."
    return ""
