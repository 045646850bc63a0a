"""The joint gaps that the planner predicted for a play, beside those that playback measured."""

from collections import defaultdict
from collections.abc import Iterator

from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Recording
from . import joint_gap
from .catalogue import Check
from .touch import PLAY

ID = "gap_prediction"
# The planner's margin is measured on gaps this wide and wider. Narrower ones decide nothing.
TELLING_MM = joint_gap.GAP.default / 2


def _judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    """One finding for each puppet. A wrong prediction only warns: `joint_gap` has the last word."""
    predicted = recording.facts(PLAY)["predicted"]
    by_puppet = defaultdict(list)
    for finding in joint_gap.judge(recording, limits):
        if finding.subject in predicted and finding.measured is not None:
            by_puppet[predicted[finding.subject]["owner"]].append(finding)
    for puppet, findings in by_puppet.items():
        joints = {
            each.subject: {"predicted_mm": predicted[each.subject]["gap_mm"], "measured_mm": each.measured}
            for each in findings
        }
        covered_mm = {name: predicted[name]["gap_mm"] + predicted[name]["margin_mm"] for name in joints}
        wrong = [each for each in findings if not (each.measured or 0) <= max(covered_mm[each.subject], TELLING_MM)]
        worst = max(wrong or findings, key=lambda each: each.measured or 0)
        yield Finding(
            ID,
            "warning" if wrong else "passed",
            worst.subject,
            frame=worst.frame,
            measured=worst.measured,
            limit=max(covered_mm[worst.subject], TELLING_MM),
            unit="mm",
            cause=f"{worst.subject} was predicted to open {joints[worst.subject]['predicted_mm']:.3f} mm, "
            f"and opens {worst.measured:.3f} mm.",
            fix=f"If {puppet}'s rods still move as the book says, probe the puppet again." if wrong else "",
            owner=puppet,
            details={"joints": joints},
        )


CHECK = Check(ID, "Predicted Gaps", ("play", "joints"), _judge)
