"""Cloth carrier: pinned fabric stays where its hook, parent, armature or shape key puts it."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..core.findings import Finding, within
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check
from .series import Series

STRAY = Limit("cloth_carrier", "Cloth Carrier", 3.0, "mm")


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    cloths, show = recording.facts("carriers")["cloths"], recording.timeline.show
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
        status = within(stray_mm, limits_mm[row])
        finding = Finding(STRAY.id, status, name, frame, stray_mm, limits_mm[row], "mm", cause, details=details)
        fix = f"Rebake it: on {series.frames_over(row)} its cache plays another movement than the scene's."
        yield finding if status == "passed" else replace(finding, fix=fix, repair="rebake")


CHECK = Check(STRAY.id, STRAY.title, ("carriers",), judge, (STRAY,))
