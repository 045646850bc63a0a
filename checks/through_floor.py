"""Through floor: no simulated body falls through a passive one."""

from collections.abc import Iterator
from typing import TypedDict

from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Recording, Track
from .catalogue import Check

ID = "through_floor"
_FIX = (
    "Make the floor thicker or give it a margin, raise the substeps, and check that both share a collision collection."
)


class Fall(TypedDict):
    body: str
    floor: str
    frame: int


class FloorFacts(TypedDict):
    bodies: int
    floors: int
    falls: dict[int, Fall]  # by the body's number


FLOORS = Track("floors", FloorFacts)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    facts = recording.facts(FLOORS)
    for fall in facts["falls"].values():
        cause = f"{fall['body']} falls through {fall['floor']} at frame {fall['frame']}."
        yield Finding(ID, "warning", fall["body"], frame=fall["frame"], cause=cause, fix=_FIX)
    if not facts["falls"]:
        cause = f"None of {facts['bodies']} bodies falls through any of {facts['floors']} passive ones."
        yield Finding(ID, "passed", "Rigid Body World", cause=cause)


CHECK = Check(ID, "Through Floor", ("floors",), judge)
