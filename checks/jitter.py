"""Jitter: fabric and hair do not tremble from frame to frame, unless their carriers do."""

from collections.abc import Iterator

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .catalogue import Check
from .readings import Readings, courses, faces

JITTER = Limit("jitter", "Jitter", 2.0, "mm")
MOVEMENT = Track("movement", Readings)
_FIX = (
    "Keep its collision distances well under the length of its edges, free it where colliders pinch it, "
    "and raise its quality steps or damping."
)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    for course in courses(recording, MOVEMENT, limits, JITTER):
        cause = f"{course.subject} trembles {course.worst:.1f} mm beyond its carriers at frame {course.frame}."
        yield course.finding(JITTER.id, cause if course.worst else f"{course.subject} does not tremble.", _FIX)


CHECK = Check(JITTER.id, JITTER.title, (MOVEMENT.name,), judge, (JITTER,), faces=faces, edition=2)
