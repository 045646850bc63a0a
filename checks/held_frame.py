"""Held frame: nothing may command motion while Blender forms the joints, on the cache's second frame."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TypedDict

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .catalogue import Check

STILLNESS = Limit("held_frame", "Held Frame", 0.01, "mm")


class FormingFacts(TypedDict):
    frame: int  # the cache's second
    travel_mm: dict[str, float]  # of each jointed body and joint
    controls: list[str]
    assemblies: dict[str, str]  # of each joint, and each body that can move
    motors: dict[str, dict[str, float]]  # their speeds, by "lin" and "ang"


FORMING = Track("forming", FormingFacts)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    assemblies = recording.facts(FORMING)["assemblies"]
    for finding in _findings(recording, limits):
        yield replace(finding, details={"assembly": assemblies.get(finding.subject, finding.subject)})


def _findings(recording: Recording, limits: Limits) -> Iterator[Finding]:
    facts = recording.facts(FORMING)
    frame = facts["frame"]
    fix = "Insert the held frame: with its button, with Repair, or with the hold command."
    if frame - 1 > recording.timeline.show_start:
        fix = (
            f"The cache starts inside the show. Keep it still on frames {frame - 1}-{frame}, or start the cache sooner."
        )

    travels_mm = {name: math.inf if math.isnan(travel) else travel for name, travel in facts["travel_mm"].items()}
    moving = [name for name, travel_mm in travels_mm.items() if travel_mm > limits.of(STILLNESS, name)]
    # Controls always answer. Other bodies and the joints do if they move, or if there is no control to speak for them.
    subjects = {*facts["controls"], *moving} or {max(sorted(travels_mm), key=travels_mm.__getitem__)}
    for name in sorted(subjects - facts["motors"].keys() | facts["motors"].keys() & moving):
        travel_mm, limit_mm = travels_mm[name], limits.of(STILLNESS, name)
        cause = f"{name} moves {travel_mm:.3f} mm while the joints form, on frame {frame}."
        if name in moving:
            cause += " That offset stays in its joints for the whole show."
        yield STILLNESS.finding(name, travel_mm, limit_mm, frame=frame, cause=cause, fix=fix, repair="hold")

    for name, speeds in facts["motors"].items():
        if name not in moving:
            speed, unit = _fastest(speeds, recording.timeline.mm_per_unit)
            cause = f"The motor {name} is set to {speed:.3g} {unit} while the joints form, on frame {frame}."
            yield replace(STILLNESS, unit=unit).finding(
                name, speed, 0.0, frame=frame, cause=cause, fix=fix, repair="hold"
            )


def _fastest(speeds: dict[str, float], mm_per_unit: float) -> tuple[float, str]:
    return (abs(speeds["lin"]) * mm_per_unit / 1000, "m/s") if speeds["lin"] else (abs(speeds["ang"]), "rad/s")


CHECK = Check(STILLNESS.id, STILLNESS.title, ("forming",), judge, (STILLNESS,))
