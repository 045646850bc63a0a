"""The limits that a moved character is judged by."""

from ...core.limits import Limit
from ..replay_limit import REPLAY

SUPPORT = Limit("support", "Support Clearance Change", 20.0, "mm")
FOOT_SLIDE = Limit("foot_slide", "Added Slide", 2.0, "mm")
CORRECTION_SPEED = Limit("correction_speed", "Correction Speed", 0.5, "m/s")
OCCLUSION = Limit("occlusion", "Added Occlusion", 5.0, "points")
LIMB_LENGTH = Limit("limb_length", "Lower-Leg Length Change", 5.0, "%")
ATTACHMENT = Limit("attachment", "Attached Parts", 1.0, "mm")
PLACEMENT = Limit("placement", "Placement", 2.0, "mm")
BYSTANDER = Limit("bystander", "Other Objects", 0.1, "mm")
# Beyond these two, a finding is a warning.
PENETRATION = Limit("penetration", "Added Penetration", 20.0, "mm")
FRAMING = Limit("framing", "Added Share Out of Frame", 5.0, "points")

LIMITS = (
    SUPPORT,
    FOOT_SLIDE,
    CORRECTION_SPEED,
    OCCLUSION,
    LIMB_LENGTH,
    ATTACHMENT,
    PLACEMENT,
    BYSTANDER,
    REPLAY,
    PENETRATION,
    FRAMING,
)
