"""Render jump: a frame that a farm starts on is the frame that playing in order gives."""

from collections.abc import Iterator

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check
from .render_settings import RENDER

JUMP = Limit("render_jump", "Render Jump", 0.1, "mm")
_FIX = (
    "It depends on the frame that was played before. Bake any linked simulation in its library, break any dependency "
    "cycle, and bake to keys what a script carries from frame to frame."
)
_NEGATIVE_START = (
    "In a file that has just been opened, Blender misreads rigid bodies whose cache starts before frame 0. Start it on "
    "frame 0 or later: to keep the pre-roll, move the shot to later frames."
)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    facts, found = recording.facts(RENDER), []
    fix = _NEGATIVE_START if recording.timeline.first < 0 else _FIX
    for jump in facts["jumps"]:
        apart_mm = float("inf") if jump.apart is None else jump.apart * recording.timeline.mm_per_unit
        how = "has other points than" if jump.apart is None else f"is {apart_mm:.3f} mm from where it is"
        cause = f"In a render that jumps to frame {jump.frame}, {jump.subject} {how} when frames come in order."
        bound = limits.of(JUMP, jump.subject)
        found.append(JUMP.finding(jump.subject, apart_mm, bound, frame=jump.frame, cause=cause, fix=fix))
    yield from found
    if not found:
        cause = "All that simulations move is the same on each frame, whether it is reached by a jump or in order."
        yield JUMP.finding("Scene", 0.0, limits.of(JUMP), cause=cause)


CHECK = Check(JUMP.id, JUMP.title, (RENDER.name,), judge, (JUMP,), edition=2)
