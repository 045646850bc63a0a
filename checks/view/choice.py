"""Whether a camera is a good choice for a subject. The catalogue only advises, so its worst word is a warning."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ...core.findings import Finding, Status
from ...core.limits import Limits
from .. import in_frame, subject_size, view_blocked
from .sightings import Sighting, View, listed

ID = "camera_choice"
MOSTLY = 50.0
SLIGHT_FILL = 1.0


def judge_entry(entry: Mapping[str, Any], limits: Limits) -> Iterator[Finding]:
    """One finding for each subject of a catalogue's entry; with no subject, one for the camera."""
    camera = entry["camera"]
    if entry["unmeasurable"]:
        yield Finding(
            ID,
            "not_measured",
            camera,
            cause=f"The view was not measured: {entry['unmeasurable']}.",
            details={"camera": camera},
        )
        return
    whole = view_blocked.judge_camera([View(**entry["view"])], limits)
    if not entry["sightings"]:
        status: Status = "passed" if whole.status == "passed" else "warning"
        yield replace(whole, check=ID, status=status, details={**whole.details, "camera": camera})
    for row in entry["sightings"]:
        seen = Sighting(**row)
        shown = seen.fills * (1 - seen.blocked / 100)
        details = {"camera": camera, "subject": seen.subject}
        finding = Finding(ID, "passed", f"{camera} for {seen.subject}", seen.frame, shown, None, "%", details=details)
        judged = [check.judge_subject([seen], limits) for check in (in_frame, view_blocked, subject_size)]
        faults = [each.cause for each in (*judged, whole) if each.status == "refused"]
        if fault := _crowding(entry, seen.subject, shown) or next(iter(faults), ""):
            cause = f"{camera} is a poor choice for {seen.subject}. {fault}"
            finding = replace(finding, status="warning", cause=cause, fix="Use another camera, or reframe this one.")
        yield finding


def _crowding(entry: Mapping[str, Any], subject: str, shown: float) -> str:
    in_front, others = entry["in_front"][subject], entry["others"][subject]
    if sum(in_front.values()) > MOSTLY:
        return f"Its view is mostly filled by what stands in front: {listed(in_front)}."
    if 0 < shown < SLIGHT_FILL and sum(others.values()) > MOSTLY:
        return f"Its view is mostly filled by {listed(others)}, and {subject} has {shown:.1f}% of it."
    return ""
