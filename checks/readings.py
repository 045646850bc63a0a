"""What the checks of a take's movement share: a figure on every frame, and how its worst places look to the camera.

`scene/gauges.py` records them. A track's facts are its readings, and each has an array of the same number.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np

from ..core.findings import Finding, Status
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .faces import Faces
from .series import NOT_MEASURED, Series


class Reading(TypedDict):
    subject: str
    limit: str
    culprit: str  # on the worst frame; what it means is up to the check
    pixels: float | None  # None for a figure so far within the default limit that nobody looked
    faces: str | None  # a file of the recording


class Readings(TypedDict):
    readings: list[Reading]


@dataclass(frozen=True)
class Course:
    """One reading through the show. `unmeasured` counts the frames that have no figure."""

    reading: Reading
    limit: Limit
    bound: float
    series: Series
    unmeasured: int

    @property
    def subject(self) -> str:
        return self.reading["subject"]

    @property
    def worst(self) -> float:
        return float(self.series.worst[0])

    @property
    def frame(self) -> int:
        return int(self.series.worst_frame[0])

    @property
    def is_over(self) -> bool:
        return self.worst > self.bound

    def finding(self, check: str, cause: str, fix: str, past: Status = "warning") -> Finding:
        if self.unmeasured and not self.is_over:
            cause = f"On {self.unmeasured} frames {self.subject}'s points cannot be followed: their number changes."
            return self.limit.not_measured(self.subject, self.bound, check=check, cause=cause)
        details: dict[str, Any] = {"plot": self.series.plot(0)}
        if self.is_over:
            details |= {"bad_frames": self.series.runs_over(0), "faces": self.reading["faces"]}
            if (pixels := self.reading["pixels"]) is not None:
                details["pixels"] = pixels
                cause += f" The camera sees {pixels:.1f} pixels of it." if pixels else " The camera does not see it."
        fields = {"check": check, "frame": self.frame, "cause": cause, "fix": fix, "details": details}
        return self.limit.finding(self.subject, self.worst, self.bound, past=past, **fields)


def courses(
    recording: Recording, track: Track[Readings], limits: Limits, limit: Limit, judged_by: Limit | None = None
) -> Iterator[Course]:
    """The track's readings for `limit`, if it was recorded. Another limit may judge the same figure."""
    show, judged_by = recording.timeline.show, judged_by or limit
    for row, reading in enumerate(recording.facts(track)["readings"] if recording.has(track.name) else ()):
        if reading["limit"] == limit.id:
            bound, unmeasured = limits.of(judged_by, reading["subject"]), 0
            series = Series(show, [bound])
            for frames in recording.pieces(track.name, str(row), show):
                values = recording.array(track.name, str(row), frames)
                series.add(frames, values[:, None])
                unmeasured += int((values == NOT_MEASURED).sum())
            yield Course(reading, judged_by, bound, series, unmeasured)


def faces(recording: Recording, finding: Finding) -> Faces | None:
    file = finding.details.get("faces")
    return Faces(np.load(recording.folder / file)) if file and (recording.folder / file).exists() else None
