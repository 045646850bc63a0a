"""Subject size: each declared subject spans enough of the frame's width or height."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check
from .in_frame import VIEW
from .view.sightings import Sighting, frames_of, sightings_of, worst

ID = "subject_size"
SUBJECT_SIZE = Limit(ID, "Subject Size", 5.0, "%", ceiling=False)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    return (judge_subject(sightings, limits) for sightings in sightings_of(recording.facts(VIEW)).values())


def judge_subject(sightings: Sequence[Sighting], limits: Limits) -> Finding:
    seen = worst(sightings, lambda sighting: -sighting.size if sighting.fills else -math.inf)
    name, limit = seen.subject, limits.of(SUBJECT_SIZE, seen.subject)
    if not seen.fills:
        return Finding(ID, "not_measured", name)
    finding = SUBJECT_SIZE.finding(name, seen.size, limit, frame=seen.frame, details={"camera": seen.camera})
    if finding.status == "passed":
        return finding
    when = frames_of(each for each in sightings if each.fills and each.size < limit)
    cause = f"{name} spans {seen.size:.1f}% of the frame of {seen.camera} at frame {seen.frame} (limit {limit:g}%)."
    return replace(finding, cause=cause, fix=f"Move the camera closer or use a longer lens on {when}.")


CHECK = Check(ID, "Subject Size", ("view",), judge, (SUBJECT_SIZE,))
