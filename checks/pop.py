"""Pop: fabric and hair do not jump for a frame or two."""

from collections.abc import Iterator
from dataclasses import replace

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check
from .jitter import MOVEMENT
from .readings import courses, faces

POP = Limit("pop", "Pop", 30.0, "mm")
_OWN_FIX = "Look there for a collider that snags it, or a keyed setting, and raise its quality steps."


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    for course in courses(recording, MOVEMENT, limits, POP):
        carrier, frame = course.reading["culprit"], course.frame
        cause = f"{course.subject} jumps {course.worst:.1f} mm on frame {frame}"
        cause += f", because {carrier} jumps there." if carrier else ", and none of its carriers does."
        fix = f"Smooth the animation of {carrier} round frame {frame}, and bake again." if carrier else _OWN_FIX
        finding = course.finding(POP.id, cause if course.worst else f"{course.subject} never jumps.", fix)
        yield replace(finding, details={**finding.details, "carrier": carrier or None})


CHECK = Check(POP.id, POP.title, (MOVEMENT.name,), judge, (POP,), faces=faces, edition=2)
