"""A puppet's painted fingertip is on its target, in the picture plane, for as long as the touch is held."""

from collections.abc import Iterator
from typing import NotRequired, TypedDict

import numpy as np

from ..core.arrays import Array
from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .catalogue import Check

TOUCH_LIMIT = Limit("touch", "Touch", 5.0, "mm")


class PromisedTouch(TypedDict):
    name: str
    who: str
    label: str
    fingertip: str
    target: str
    first: int
    last: int
    rows: NotRequired[list[int] | None]  # the probe adds those of its fingertip and target, if both are still there


class Mover(TypedDict):
    name: str
    subject: str
    owner: str
    parts: list[str]


class Prediction(TypedDict):
    owner: str
    gap_mm: float
    margin_mm: float


class PlayFacts(TypedDict):
    format: int
    touches: list[PromisedTouch]
    movers: list[Mover]
    predicted: dict[str, Prediction]  # by joint


PLAY = Track("play", PlayFacts)


def apart_mm(fingertip: Array, target: Array, mm_per_unit: float) -> tuple[Array, Array]:
    """From two `(frames, 3)` paths, the `(frames,)` distance in the picture plane, and the gap in depth."""
    offset = (target - fingertip) * mm_per_unit
    return np.hypot(offset[:, 0], offset[:, 2]), offset[:, 1]


def _judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    for touch in recording.facts(PLAY)["touches"]:
        yield _finding(recording, limits, touch)


def _finding(recording: Recording, limits: Limits, touch: PromisedTouch) -> Finding:
    subject, owner, timeline = touch["name"], touch["who"], recording.timeline
    frames = range(max(touch["first"], timeline.first), min(touch["last"], timeline.last) + 1)
    if touch["rows"] is None or not frames:
        cause = f"The fingertip, the target or the frames of {subject} are no longer in the scene."
        return Finding("touch", "not_measured", subject, cause=cause, fix="Build the play again.", owner=owner)
    fingertip, target = recording.array("play", "points", frames)[:, touch["rows"]].swapaxes(0, 1)
    missed_mm, depth_mm = apart_mm(fingertip, target, timeline.mm_per_unit)
    worst, limit = int(missed_mm.argmax()), limits.of(TOUCH_LIMIT, subject)
    measured, depth = float(missed_mm[worst]), float(np.abs(depth_mm).max())
    cause = (
        f"{owner}'s fingertip is {measured:.1f} mm from {touch['label']} in the picture plane at frame "
        f"{frames[worst]} (limit {limit:.1f} mm), and up to {depth:.0f} mm from it in depth."
    )
    fix, details = "Move the rod or the target back, or build the play again from its book.", {"depth_gap_mm": depth}
    return TOUCH_LIMIT.finding(
        subject, measured, limit, frame=frames[worst], cause=cause, fix=fix, owner=owner, details=details
    )


CHECK = Check("touch", "Touches", ("play",), _judge, (TOUCH_LIMIT,))
