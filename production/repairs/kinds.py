"""Which repairs are worth trying on a finding."""

from collections.abc import Collection
from typing import Literal

from ...core.findings import Finding

Kind = Literal["hold", "relink", "rebake", "substeps", "slow", "tune", "shutter"]

# A title and a tooltip for each.
REPAIRS: dict[Kind, tuple[str, str]] = {
    "hold": ("Insert Held Frame", "Start the rigid-body cache one frame early, with nothing moving. No key moves"),
    "relink": ("Relink Cache Folder", "Copy the frames from the folder that a rename of this file left behind"),
    "rebake": ("Rebake This Cache", "Bake this simulation afresh, with those that depend on it"),
    "substeps": ("Find Lowest Substeps", "Find the lowest substeps and iterations that hold this joint"),
    "slow": ("Find Mildest Slow-Down", "Find the fewest extra frames for the control's move that hold this joint"),
    "shutter": ("Open Shutter on Frame", "Start the motion blur on each frame, so that none looks before the show"),
    "tune": ("Find the Fix", "Bake takes with other solver settings, and offer the cheapest that passes"),
}
# The checks whose faults a solver's settings can cause.
TUNABLE = ("cloth_collision", "self_collision", "cloth_stretch", "jitter", "pop", "runaway", "joint_gap")


def offers(finding: Finding, refused_checks: Collection[str]) -> list[Kind]:
    """The likeliest first. While the held frame is refused, nothing else can close a joint."""
    if finding.check in TUNABLE and finding.check != "joint_gap":  # a joint has searches of its own
        return ["tune"] if finding.status in ("refused", "warning") else []
    if finding.status != "refused":
        return []
    if finding.repair == "hold" or (finding.check == "joint_gap" and "held_frame" in refused_checks):
        return ["hold"]
    reason = finding.details.get("reason")
    worthwhile: dict[Kind, object] = {
        "relink": finding.details.get("orphan"),
        "substeps": finding.check == "joint_gap" and reason in (None, "speed", "load"),
        "slow": finding.check == "joint_gap" and reason in (None, "speed") and finding.details.get("control_speed_m_s"),
        "rebake": finding.repair == "rebake",
        "shutter": finding.repair == "shutter",
    }
    return [kind for kind, is_so in worthwhile.items() if is_so]
