"""Solved footing: a character that was moved or cleaned up still meets the ground within that solve's limits."""

from collections.abc import Iterator

import numpy as np

from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Recording
from .catalogue import Check
from .footing.limits import PENETRATION, SUPPORT
from .footing.walkers import FOOTING, Rejudged, Worst, lost_to

ID = "solved_footing"
_FIX = "The ground or the animation has changed since. Put it back, solve again, or remove the move."


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    yield from lost_to(ID, recording)
    feet = recording.facts(FOOTING)["solved"]
    for rig in dict.fromkeys(foot["rig"] for foot in feet):
        findings = [each for foot in feet if foot["rig"] == rig for each in _findings(foot, recording.timeline.show)]
        yield max(findings, key=lambda each: (each.measured or 0) / (each.limit or 1))


def _findings(foot: Rejudged, show: range) -> Iterator[Finding]:
    figures = (
        (PENETRATION, foot["deeper"], foot["penetration_mm"], "deeper in"),
        (SUPPORT, foot["off"], foot["support_mm"], "further from"),
    )
    for limit, values, bound, way in figures:
        worst = Worst.of(np.array(values)[:, None], bound, show)
        what = f"is {worst.value:.0f} mm {way} the ground than" if np.isfinite(worst.value) else "has lost the ground"
        what += " when it was solved" if np.isfinite(worst.value) else " that it was solved on"
        yield worst.finding(
            limit, ID, foot["rig"], "refused", f"{foot['foot']} of {foot['rig']} {what}, {worst.where}.", _FIX
        )


CHECK = Check(ID, "Solved Footing", (FOOTING.name,), judge, edition=3)
