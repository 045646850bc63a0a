"""A fingertip that meets its target in the picture plane is also near enough in depth to read as a touch."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Array
from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check
from .touch import PLAY, apart_mm

TOUCH_DEPTH = Limit("touch_depth", "Touch Depth", 300.0, "mm")


def judge_depth(subject: str, who: str, target: str, frames: range, depths_mm: Array, limits: Limits) -> Finding:
    """`depths_mm` has the gap in depth on each of `frames`."""
    worst, limit = int(np.abs(depths_mm).argmax()), limits.of(TOUCH_DEPTH, subject)
    measured, side = abs(float(depths_mm[worst])), "in front of" if depths_mm[worst] > 0 else "behind"
    cause = f"{who}'s fingertip is {measured:.0f} mm {side} {target} (limit {limit:.0f} mm)."
    fix = f"To read as a touch they must stand at about one depth. Give it an approach, or walk {who} nearer in y."
    return TOUCH_DEPTH.finding(
        subject, measured, limit, past="warning", frame=frames[worst], cause=cause, fix=fix, owner=who
    )


def _judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    """The check `touch` tells of one that cannot be measured."""
    timeline = recording.timeline
    for touch in recording.facts(PLAY)["touches"]:
        frames = range(max(touch["first"], timeline.first), min(touch["last"], timeline.last) + 1)
        if touch["rows"] and frames:
            fingertip, target = recording.array(PLAY.name, "points", frames)[:, touch["rows"]].swapaxes(0, 1)
            depths_mm = apart_mm(fingertip, target, timeline.mm_per_unit)[1]
            yield judge_depth(touch["name"], touch["who"], touch["label"], frames, depths_mm, limits)


CHECK = Check(TOUCH_DEPTH.id, TOUCH_DEPTH.title, (PLAY.name,), _judge, (TOUCH_DEPTH,), edition=3)
