"""The figures and carts of a play keep clear of one another."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Array
from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check
from .touch import PLAY

ROUTE_LIMIT = Limit("route", "Route Clearance", 10.0, "mm", ceiling=False)


def clearance(one: Array, other: Array) -> Array:
    """The room between `(..., 4)` boxes on the floor (left, front, right, back). Negative where they overlap."""
    return np.maximum(one[..., :2] - other[..., 2:], other[..., :2] - one[..., 2:]).max(axis=-1)


def _judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    movers = recording.facts(PLAY)["movers"]
    if len(movers) < 2:
        return
    boxes = recording.array("play", "boxes")
    for index, mover in enumerate(movers):
        clear_mm = clearance(boxes[:, index, None], boxes) * recording.timeline.mm_per_unit
        clear_mm[:, index] = np.inf
        row, nearest = np.unravel_index(clear_mm.argmin(), clear_mm.shape)
        measured, limit = float(clear_mm[row, nearest]), limits.of(ROUTE_LIMIT, mover["subject"])
        frame, other = recording.timeline.first + int(row), movers[nearest]["name"]
        cause = f"{mover['name']} clears {other} by {measured:.0f} mm at frame {frame} (least {limit:.0f} mm)."
        fix = "Send one of them another way, or let it wait."
        yield ROUTE_LIMIT.finding(
            mover["subject"], measured, limit, frame=frame, cause=cause, fix=fix, owner=mover["owner"]
        )


CHECK = Check("route", "Routes", ("play",), _judge, (ROUTE_LIMIT,))
