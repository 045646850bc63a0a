"""A puppet's painted fingertip is on its target, in the picture plane, for as long as the touch is held."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.findings import Finding, within
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check

TOUCH_LIMIT = Limit("touch", "Touch", 5.0, "mm")


def apart_mm(fingertip: NDArray[Any], target: NDArray[Any], mm_per_unit: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """From two `(frames, 3)` paths, the `(frames,)` distance in the picture plane, and the gap in depth."""
    offset = (target - fingertip) * mm_per_unit
    return np.hypot(offset[:, 0], offset[:, 2]), offset[:, 1]


def _judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    for touch in recording.facts("play")["touches"]:
        yield _finding(recording, limits, touch)


def _finding(recording: Recording, limits: Limits, touch: dict[str, Any]) -> Finding:
    subject, owner, timeline = touch["name"], touch["who"], recording.timeline
    frames = range(max(touch["first"], timeline.first), min(touch["last"], timeline.last) + 1)
    if touch["rows"] is None or not frames:
        cause = f"The fingertip, the target or the frames of {subject} are no longer in the scene."
        return Finding("touch", "not_measured", subject, cause=cause, fix="Build the play again.", owner=owner)
    fingertip, target = recording.array("play", "points", frames)[:, touch["rows"]].swapaxes(0, 1)
    missed_mm, depth_mm = apart_mm(fingertip, target, timeline.mm_per_unit)
    worst, limit = int(missed_mm.argmax()), limits.of(TOUCH_LIMIT, subject)
    measured, depth = float(missed_mm[worst]), float(np.abs(depth_mm).max())
    status = within(measured, limit)
    return Finding(
        "touch",
        status,
        subject,
        frames[worst],
        measured,
        limit,
        "mm",
        cause=f"{owner}'s fingertip is {measured:.1f} mm from {touch['label']} in the picture plane at frame "
        f"{frames[worst]} (limit {limit:.1f} mm), and up to {depth:.0f} mm from it in depth.",
        fix="" if status == "passed" else "Move the rod or the target back, or build the play again from its book.",
        owner=owner,
        details={"depth_gap_mm": depth},
    )


CHECK = Check("touch", "Touches", ("play",), _judge, (TOUCH_LIMIT,))
