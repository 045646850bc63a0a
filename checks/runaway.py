"""Runaway: nothing falls off its carrier, springs apart from an overlapping start, or blows up."""

import math
from collections.abc import Iterator

from ..core.findings import STATUSES, Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from ..core.summary import share
from .catalogue import Check
from .jitter import MOVEMENT
from .readings import Course, Readings, courses, faces

FALL = Limit("runaway", "Runaway", 50.0, "%")  # of its own size
SPRING = Limit("runaway_start", "Runaway Start", 1.0, "m/s")
SPEED = Limit("runaway_speed", "Runaway Speed", 100.0, "m/s")
BLOW_UP = Limit("runaway_blow_up", "Runaway Blow-Up", 1000.0, "m/s")

DRIFT, BODIES, SWARMS = (Track(name, Readings) for name in ("drift", "bodies", "swarms"))
_TRACKS = (MOVEMENT, DRIFT, BODIES, SWARMS)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    """Of each subject's figures, the most telling."""
    found = [_fall(course) for course in courses(recording, DRIFT, limits, FALL)]
    found += [_spring(course) for course in courses(recording, BODIES, limits, SPRING)]
    for track in _TRACKS:
        found += [_speed(course) for course in courses(recording, track, limits, SPEED)]
        found += [_speed(course) for course in courses(recording, track, limits, SPEED, BLOW_UP) if course.is_over]
    telling: dict[str, Finding] = {}
    for finding in sorted(found, key=lambda each: (STATUSES.index(each.status), -share(each))):
        telling.setdefault(finding.subject, finding)
    yield from telling.values()


def _fall(course: Course) -> Finding:
    carrier = course.reading["culprit"]
    away = f"{course.worst:.0f}% of its size from where its carrier ({carrier}) would hold it, at frame {course.frame}."
    cause = f"{course.subject} {'falls off: all of it is' if course.is_over else 'is at most'} {away}"
    fix = "Give it a pin group or a goal with weights in it, or a collider under it. If it is let go, raise its limit."
    return course.finding(FALL.id, cause, fix)


def _spring(course: Course) -> Finding:
    cause = f"Bodies that overlap at their start spring apart at {course.worst:.1f} m/s: {course.reading['culprit']}."
    fix = "Move them apart or shrink them, lower their collision margins, or choose shapes that fit them closer."
    return course.finding(FALL.id, cause if course.worst else "No bodies spring apart at their start.", fix)


def _speed(course: Course) -> Finding:
    what = course.reading["culprit"] or course.subject
    cause = f"At frame {course.frame}, {what} moves {course.worst:.3g} m/s faster than forces and carriers explain."
    if not math.isfinite(course.worst):
        cause = f"At frame {course.frame}, {what} is at no measurable place."
    if course.is_over:
        cause = f"{course.subject} blows up from frame {course.series.first_over(0)}. {cause}"
    elif not course.worst:
        cause = f"{course.subject} is never faster than forces and carriers explain."
    fix = "Raise its substeps or quality, lower its stiffness, and look for a step that feeds on its own result."
    return course.finding(FALL.id, cause, fix, past="refused" if course.limit == BLOW_UP else "warning")


CHECK = Check(
    FALL.id,
    FALL.title,
    (),
    judge,
    (FALL, SPRING, SPEED, BLOW_UP),
    may_read=tuple(track.name for track in _TRACKS),
    faces=faces,
    edition=2,
)
