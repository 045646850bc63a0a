"""Finite: nothing in the show is at a place that is not a number."""

from collections.abc import Iterator

import numpy as np

from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Recording
from . import geometry, motion
from .catalogue import Check
from .replay import point_subjects

ID = "finite"


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    first_bad: dict[str, int] = {}
    shapes = _bad_shapes(recording) if limits.edition > 1 else ()  # the first edition looked at boxes and samples
    for subject, frame in (*shapes, *_bad_points(recording), *_bad_objects(recording)):
        first_bad[subject] = min(frame, first_bad.get(subject, frame))
    yield from (refusal(subject, frame) for subject, frame in first_bad.items())
    if not first_bad:
        objects, frames = len(recording.facts(motion.OBJECTS)["names"]), len(recording.timeline.show)
        cause = f"Every coordinate of {objects} objects is a number on all {frames} frames."
        if limits.edition == 1:
            cause = f"The boxes of {objects} objects are numbers on all {frames} frames."
        yield Finding(ID, "passed", "Scene", cause=cause)


def refusal(subject: str, frame: int) -> Finding:
    cause = f"{subject} has NaN or infinite coordinates from frame {frame}."
    fix = "Look for a driver that divides by zero, a damaged cache, or a simulation that blows up."
    return Finding(ID, "refused", subject, frame=frame, cause=cause, fix=fix, repair="rebake")


def _bad_shapes(recording: Recording) -> Iterator[tuple[str, int]]:
    shapes, seen = geometry.shapes_of(recording), set()
    for piece in geometry.entries(recording):
        for row, index in piece[~piece["is_finite"]][["row", "index"]].tolist():
            if index not in seen:
                seen.add(index)
                yield shapes[index].subject, recording.timeline.show_start + row


def _bad_objects(recording: Recording) -> Iterator[tuple[str, int]]:
    names = recording.facts(motion.OBJECTS)["names"]
    seen = np.zeros(len(names), bool)
    for piece in motion.pieces(recording):
        if not np.isfinite(piece["corners"]).all():
            bad = piece[~np.isfinite(piece["corners"]).all(axis=(1, 2)) & ~seen[piece["index"]]]
            seen[bad["index"]] = True
            for row, index in bad[["row", "index"]].tolist():
                yield names[index], recording.timeline.show_start + row


def _bad_points(recording: Recording) -> Iterator[tuple[str, int]]:
    for row, subject in enumerate(point_subjects(recording)):
        for frames in recording.pieces("points", str(row), recording.timeline.show):
            finite = np.isfinite(recording.array("points", str(row), frames)).all(axis=(1, 2))
            if not finite.all():
                yield subject, frames[int(finite.argmin())]
                break


CHECK = Check(ID, "Finite Coordinates", ("objects",), judge, may_read=("points", "geometry"))
