"""Cloth collision: fabric stays out of its colliders."""

from collections.abc import Iterator

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check
from .cloth_stretch import FABRIC
from .series import Series

DEPTH = Limit("cloth_collision", "Cloth Collision", 5.0, "mm")
_FIX = (
    "Raise the cloth's collision quality or the collider's thickness, and check that the collider's normals face out."
)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    cloths, show = recording.facts(FABRIC)["cloths"], recording.timeline.show
    series = Series(show, [limits.of(DEPTH, cloth["name"]) for cloth in cloths])
    for frames in recording.pieces("fabric", "depth", show):
        series.add(frames, recording.array("fabric", "depth", frames).astype(float) * recording.timeline.mm_per_unit)
    for row, cloth in enumerate(cloths):
        if cloth["colliders"]:
            name, depth_mm, frame = cloth["name"], float(series.worst[row]), int(series.worst_frame[row])
            collider = cloth["colliders"][recording.array("fabric", "collider", range(frame, frame + 1))[0, row]]
            cause = f"{name} goes {depth_mm:.1f} mm into or through {collider} at frame {frame}."
            limit_mm, details = limits.of(DEPTH, name), {"plot": series.plot(row)}
            yield DEPTH.finding(
                name, depth_mm, limit_mm, past="warning", frame=frame, cause=cause, fix=_FIX, details=details
            )


CHECK = Check(DEPTH.id, DEPTH.title, ("fabric",), judge, (DEPTH,))
