"""Foot slide: a foot that carries a character stays where it was put down."""

from collections.abc import Iterator

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check
from .footing.walkers import FOOTING, Worst, gaits_in, lost_to

ID = "foot_slide"
SLIDE = Limit("planted_slide", "Foot Slide", 60.0, "mm")  # `foot_slide` is the solver's limit on what a move adds
_FIX = "Match its travel to its steps, or use Clean Up Footing (stagecheck solve --clean)."


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    yield from lost_to(ID, recording)
    for gait in gaits_in(recording):
        rig, feet = gait.walker["rig"], gait.walker["feet"]
        worst = Worst.of(gait.slide(), gait.bound(SLIDE, limits), recording.timeline.show)
        if worst.value < 0:
            cause = f"{rig} puts no foot down to stay: it is off the ground, seated, or in a cycle on the spot."
            yield SLIDE.not_measured(rig, worst.bound, check=ID, cause=cause)
        else:
            foot = feet[worst.column]["name"]
            cause = f"{foot} of {rig} slides {worst.value:.0f} mm in one step, {worst.where}."
            yield worst.finding(SLIDE, ID, rig, "warning", cause, _FIX)


CHECK = Check(ID, "Foot Slide", (FOOTING.name,), judge, (SLIDE,), edition=3)
