"""Hair: simulated strands keep their length, and their roots stay on their surface."""

from collections.abc import Iterator

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .catalogue import Check
from .readings import Readings, courses, faces

LENGTH = Limit("hair", "Hair", 25.0, "%")
ROOTS = Limit("hair_roots", "Hair Roots", 5.0, "mm")
STRANDS = Track("strands", Readings)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    for course in courses(recording, STRANDS, limits, LENGTH):
        cause = f"At frame {course.frame}, a strand of {course.subject} is {course.worst:.1f}% off its first length."
        fix = "Raise its quality steps or its stiffness against stretching. Nodes must restore each segment's length."
        yield course.finding(LENGTH.id, cause, fix)
    for course in courses(recording, STRANDS, limits, ROOTS):
        if not (surface := course.reading["culprit"]):
            cause = f"{course.subject} has no surface with faces, against which to measure its roots."
            yield ROOTS.not_measured(course.subject, course.bound, check=LENGTH.id, cause=cause)
            continue
        cause = f"At frame {course.frame}, a root of {course.subject} is {course.worst:.1f} mm off {surface}."
        fix = f"Parent it to {surface}, deform it on that surface before it is simulated, and pin its roots."
        yield course.finding(LENGTH.id, cause, fix)


CHECK = Check(LENGTH.id, LENGTH.title, (STRANDS.name,), judge, (LENGTH, ROOTS), faces=faces, edition=2)
