"""Empty: every simulation has something in it during the show."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .catalogue import Check
from .series import Series

FILLED = Limit("empty", "Empty", 4.0, "frames", ceiling=False)
_FLUID_FIX = "Put a flow of the right type inside the domain, larger than a cell, and have it on during the show."
_FIXES = {
    "particles": "Check its number, its start and end, its lifetime, and colliders that kill particles.",
    "smoke or fire": _FLUID_FIX,
    "liquid": _FLUID_FIX,
    "points": "Check what feeds it, and whatever deletes its geometry.",
}


class Holder(TypedDict):
    subject: str
    stuff: str  # a key of `_FIXES`
    lifetime: float | None  # the frames for which its stuff is set to last


class ContentFacts(TypedDict):
    holders: list[Holder]


CONTENTS = Track("contents", ContentFacts)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    holders, show = recording.facts(CONTENTS)["holders"], recording.timeline.show
    amounts, gaps = (Series(show, [bound] * len(holders)) for bound in (np.inf, 0))
    filled = np.zeros(len(holders), int)
    for frames in recording.pieces(CONTENTS.name, "amounts", show):
        amount = recording.array(CONTENTS.name, "amounts", frames)
        amounts.add(frames, amount)
        gaps.add(frames, (amount == 0).astype(float))
        filled += (amount != 0).sum(axis=0)

    for row, holder in enumerate(holders):
        name, stuff, count, empty = holder["subject"], holder["stuff"], int(filled[row]), gaps.runs_over(row)
        needed, runs_out = limits.of(FILLED, name), bool(empty) and empty[-1][1] == show[-1]
        if not runs_out or (holder["lifetime"] or np.inf) <= needed:  # it begins late, or is meant to be brief
            needed = min(needed, 1)
        cause = f"{name} has {stuff} on {count} of the show's {len(show)} frames."
        details: dict[str, object] = {"amounts": amounts.plot(row)}
        frame = None
        if count < needed:
            frame = empty[-1][0]
            cause = f"{name} has no {stuff} {f'left from frame {frame}' if count else 'on any frame of the show'}."
            details["bad_frames"] = empty
        fix = _FIXES[stuff]
        yield FILLED.finding(name, count, needed, past="warning", frame=frame, cause=cause, fix=fix, details=details)


CHECK = Check(FILLED.id, FILLED.title, (CONTENTS.name,), judge, (FILLED,), edition=2)
