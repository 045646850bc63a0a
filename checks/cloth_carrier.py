"""Cloth carrier: pinned fabric stays where its hook, parent, armature or shape key puts it."""

import math
from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .catalogue import Check
from .series import Series

STRAY = Limit("cloth_carrier", "Cloth Carrier", 3.0, "mm")


class Pinned(TypedDict):
    name: str
    pins: int
    carriers: list[str]


class CarrierFacts(TypedDict):
    cloths: list[Pinned]


CARRIERS = Track("carriers", CarrierFacts)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    cloths, show = recording.facts(CARRIERS)["cloths"], recording.timeline.show
    limits_mm = [limits.of(STRAY, cloth["name"]) for cloth in cloths]
    series = Series(show, limits_mm)
    for frames in recording.pieces("carriers", "pins", show):
        pins = recording.array("carriers", "pins", frames).astype(float)
        series.add(frames, np.linalg.norm(pins[:, :, 0] - pins[:, :, 1], axis=-1) * recording.timeline.mm_per_unit)

    for row, cloth in enumerate(cloths):
        name, stray_mm, frame = cloth["name"], float(series.worst[row]), int(series.worst_frame[row])
        if not cloth["pins"]:
            yield Finding(STRAY.id, "not_measured", name, cause=f"{name} has no fully pinned vertex to measure.")
            continue
        carrier = ", ".join(cloth["carriers"]) or "its rest shape"
        cause = f"{name}'s pins stray {stray_mm:.3f} mm from their carrier ({carrier}) at frame {frame}."
        if not math.isfinite(stray_mm):
            cause = f"{name}'s pins have no measurable place at frame {frame}: the cloth blew up, or its mesh changed."
        details = {"pins": cloth["pins"], "carriers": cloth["carriers"], "plot": series.plot(row)}
        fix = f"Rebake it: on {series.frames_over(row)} its cache plays another movement than the scene's."
        yield STRAY.finding(
            name, stray_mm, limits_mm[row], frame=frame, cause=cause, fix=fix, repair="rebake", details=details
        )


CHECK = Check(STRAY.id, STRAY.title, ("carriers",), judge, (STRAY,))
