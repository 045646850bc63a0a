"""What is known of each fabric as it renders, and the judging that the two checks of its crossings share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypedDict

from ..core.findings import Finding, Status
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .faces import Faces, kept_faces
from .series import Series

# Kinds of fault. The first two are also the columns of the array `depth`.
COLLISION, SELF, STRETCH = "collision", "self", "stretch"


@dataclass(frozen=True)
class Fault:
    frame: int
    size: float  # a depth in the scene's units, or an edge's growth
    other: str  # what it crosses
    pixels: float


@dataclass
class Shown:
    """`worst` is by kind. Under "<kind> seen" is the deepest crossing that the camera sees."""

    name: str
    is_soft_body: bool = False
    is_rendered: bool = False
    is_excused: bool = False  # some of it is exempt, or crosses at rest
    colliders: list[str] = field(default_factory=list)
    worst: dict[str, Fault] = field(default_factory=dict)
    blown_up_from: int | None = None  # so that its crossings could not be measured
    rebuilt_from: int | None = None  # so that its edges could not be measured


class RenderedFabricFacts(TypedDict):
    fabrics: list[Shown]


RENDERED_FABRIC = Track("rendered_fabric", RenderedFabricFacts)


def crossings(
    recording: Recording, limits: Limits, limit: Limit, kind: str, if_seen: Status, fix: str, soft: Limit | None = None
) -> Iterator[Finding]:
    """One finding for each fabric: its deepest crossing in view if that is past the limit, and else its deepest.

    `soft` takes the place of `limit` for soft bodies.
    """
    fabrics, timeline = recording.facts(RENDERED_FABRIC)["fabrics"], recording.timeline
    bounds = [limits.of(soft if soft and each.is_soft_body else limit, each.name) for each in fabrics]
    series = Series(timeline.show, bounds)
    for frames in recording.pieces(RENDERED_FABRIC.name, "depth", timeline.show):
        depths = recording.array(RENDERED_FABRIC.name, "depth", frames)[..., (COLLISION, SELF).index(kind)]
        series.add(frames, depths.astype(float) * timeline.mm_per_unit)

    for row, (fabric, bound) in enumerate(zip(fabrics, bounds, strict=True)):
        if not fabric.is_rendered or (kind == COLLISION and not fabric.colliders):
            continue
        name, seen = fabric.name, fabric.worst.get(f"{kind} seen")
        is_seen = seen is not None and seen.size * timeline.mm_per_unit > bound
        fault = seen if is_seen else fabric.worst.get(kind)
        depth_mm = fault.size * timeline.mm_per_unit if fault else 0.0
        if depth_mm <= bound and fabric.blown_up_from is not None:
            cause = f"{name} has blown up at frame {fabric.blown_up_from}, so its crossings cannot be measured."
            yield limit.not_measured(name, bound, frame=fabric.blown_up_from, cause=cause)
            continue
        others = ", ".join(fabric.colliders) if kind == COLLISION else "all fabric"
        cause = f"{name} stays clear of {others}{', except where exempt or crossing at rest' * fabric.is_excused}."
        if fault:
            other = "itself" if fault.other == name else fault.other
            cause = f"{name} goes {depth_mm:.1f} mm into or through {other} at frame {fault.frame}."
        details: dict[str, object] = {"plot": series.plot(row)}
        if fault and depth_mm > bound:
            view = f"The camera sees it, {fault.pixels:.1f} px deep." if is_seen else "The camera does not see it."
            cause += f" {view} It is past the limit on {series.frames_over(row)}."
            details |= {"bad_frames": series.runs_over(row), "pixels": round(fault.pixels, 2), "crosses": fault.other}
        frame, past = fault.frame if fault else timeline.show_start, if_seen if is_seen else "warning"
        yield limit.finding(name, depth_mm, bound, past=past, frame=frame, cause=cause, fix=fix, details=details)


def crossing_faces(recording: Recording, finding: Finding, kind: str) -> Faces | None:
    fabrics = recording.facts(RENDERED_FABRIC)["fabrics"] if recording.has(RENDERED_FABRIC.name) else []
    for row, fabric in enumerate(fabrics):
        for key in (kind, f"{kind} seen"):
            if fabric.name == finding.subject and key in fabric.worst and fabric.worst[key].frame == finding.frame:
                return kept_faces(recording.folder, key, row)
    return None
