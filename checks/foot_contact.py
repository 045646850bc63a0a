"""Foot contact: a character that stands or walks neither floats over the ground nor is buried in it."""

from collections.abc import Iterator

import numpy as np

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check
from .footing.walkers import FOOTING, Worst, gaits_in, lost_to

CONTACT = Limit("foot_contact", "Foot Contact", 30.0, "mm")
_FIX = "Move it onto the ground, or use Clean Up Footing (stagecheck solve --clean)."


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    yield from lost_to(CONTACT.id, recording)
    for gait in gaits_in(recording):
        rig, feet = gait.walker["rig"], gait.walker["feet"]
        values = np.hstack([gait.floating(), gait.buried()])
        worst = Worst.of(values, gait.bound(CONTACT, limits), recording.timeline.show)
        if worst.value < 0:
            cause = f"{rig} stands on no ground: it flies, is seated, or is in a cycle on the spot."
            yield CONTACT.not_measured(rig, worst.bound, cause=cause)
        else:
            is_buried, foot = divmod(worst.column, len(feet))
            what = f"is {worst.value:.0f} mm under" if is_buried else f"floats {worst.value:.0f} mm over"
            cause = f"{feet[foot]['name']} of {rig} {what} the ground that it stands on, {worst.where}."
            yield worst.finding(CONTACT, CONTACT.id, rig, "warning", cause, _FIX)


CHECK = Check(CONTACT.id, CONTACT.title, (FOOTING.name,), judge, (CONTACT,), edition=3)
