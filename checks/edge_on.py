"""A flat puppet may turn through it, but does not stand edge-on to the live camera, where it all but vanishes."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check
from .lines import AUDIENCE

EDGE_ON = Limit("edge_on", "Edge On", 1.5, "s")
_DEGREES = 10  # a card then shows a sixth of its width


def is_edge_on(normals: Floats, sights: Floats) -> Mask:
    """For `(..., 3)` normals of cards, and the lines of sight to them."""
    lengths = np.linalg.norm(normals, axis=-1) * np.linalg.norm(sights, axis=-1)
    return np.abs((normals * sights).sum(axis=-1)) < math.sin(math.radians(_DEGREES)) * lengths


def judge_puppet(name: str, frames: Sequence[int], fps: float, limits: Limits) -> Finding:
    """`frames` are those on which it is in view and edge-on, in order. The longest run counts."""
    runs = ([frame for _, frame in run] for _, run in itertools.groupby(enumerate(frames), lambda at: at[1] - at[0]))
    longest, subject = max(runs, key=len, default=[]), f"{name}.Body"
    seconds, limit = len(longest) / fps, limits.of(EDGE_ON, subject)
    cause = f"{name} is flat, and shows the camera only its edge for {seconds:.1f} s (limit {limit:.1f} s)."
    return EDGE_ON.finding(
        subject,
        seconds,
        limit,
        past="warning",
        frame=longest[0] if longest else None,
        cause=cause if longest else "",
        fix="Turn it to within 60 degrees of right or left, or turn it on sooner.",
        owner=name,
    )


def _judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    for name, frames in recording.facts(AUDIENCE)["edge_on"].items():
        yield judge_puppet(name, frames, recording.timeline.fps, limits)


CHECK = Check(EDGE_ON.id, EDGE_ON.title, (AUDIENCE.name,), _judge, (EDGE_ON,), edition=3)
