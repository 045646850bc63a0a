"""The figures and carts of a play keep clear of one another."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check

ROUTE_LIMIT = Limit("route", "Route Clearance", 10.0, "mm", ceiling=False)


def clearance(one: NDArray[Any], other: NDArray[Any]) -> NDArray[Any]:
    """The room between `(..., 4)` boxes on the floor (left, front, right, back). Negative where they overlap."""
    return np.maximum(one[..., :2] - other[..., 2:], other[..., :2] - one[..., 2:]).max(axis=-1)


def _judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    movers = recording.facts("play")["movers"]
    if len(movers) < 2:
        return
    boxes = recording.array("play", "boxes")
    for index, mover in enumerate(movers):
        clear_mm = clearance(boxes[:, index, None], boxes) * recording.timeline.mm_per_unit
        clear_mm[:, index] = np.inf
        row, nearest = np.unravel_index(clear_mm.argmin(), clear_mm.shape)
        measured, limit = float(clear_mm[row, nearest]), limits.of(ROUTE_LIMIT, mover["subject"])
        frame, passed = recording.timeline.first + int(row), measured >= limit
        yield Finding(
            "route",
            "passed" if passed else "refused",
            mover["subject"],
            frame,
            measured,
            limit,
            "mm",
            cause=f"{mover['name']} clears {movers[nearest]['name']} by {measured:.0f} mm at frame {frame} "
            f"(least {limit:.0f} mm).",
            fix="" if passed else "Send one of them another way, or let it wait.",
            owner=mover["owner"],
        )


CHECK = Check("route", "Routes", ("play",), _judge, (ROUTE_LIMIT,))
