"""Cloth stretch: fabric that stretches like rubber is a warning, and fabric that explodes a refusal."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypedDict

import numpy as np

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .catalogue import Check
from .series import Series

STRETCH = Limit("cloth_stretch", "Cloth Stretch", 50.0, "%")
EXPLOSION = Limit("cloth_explosion", "Cloth Explosion", 900.0, "%")  # of the mean edge
_FIX = "Raise its quality steps or stiffness, and look for a collider or a pin that tears at it."


class Cloth(TypedDict):
    name: str
    colliders: list[str]


class FabricFacts(TypedDict):
    cloths: list[Cloth]


FABRIC = Track("fabric", FabricFacts)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    names, show = [cloth["name"] for cloth in recording.facts(FABRIC)["cloths"]], recording.timeline.show
    longest, mean = (Series(show, [limits.of(limit, name) for name in names]) for limit in (STRETCH, EXPLOSION))
    for frames in recording.pieces("fabric", "stretch", show):
        percent = np.maximum(recording.array("fabric", "stretch", frames).astype(float) - 1, 0) * 100
        longest.add(frames, percent[..., 0])
        mean.add(frames, percent[..., 1])
    for row, name in enumerate(names):
        if mean.worst[row] > limits.of(EXPLOSION, name):
            finding = _finding(name, "edges are on average", mean, row, limits.of(EXPLOSION, name))
            cause = f"{name} explodes from frame {mean.first_over(row)}. {finding.cause}"
            yield replace(finding, status="refused", cause=cause)
        else:
            yield _finding(name, "worst edge is", longest, row, limits.of(STRETCH, name))


def _finding(name: str, which: str, series: Series, row: int, limit: float) -> Finding:
    percent, frame = float(series.worst[row]), int(series.worst_frame[row])
    cause = f"At frame {frame}, {name}'s {which} {percent:.1f}% longer than at rest."
    details = {"plot": series.plot(row)}
    return STRETCH.finding(name, percent, limit, past="warning", frame=frame, cause=cause, fix=_FIX, details=details)


CHECK = Check(STRETCH.id, STRETCH.title, ("fabric",), judge, (STRETCH, EXPLOSION))
