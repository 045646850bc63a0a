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
PENETRATION = Limit("penetration", "Added Penetration", 10.0, "mm")
FOOT_TILT = Limit("foot_tilt", "Foot Tilt Off the Ground", 5.0, "°")
KNEE_SWING = Limit("knee_swing", "Knee Direction Change", 60.0, "°")
KNEE_LOCK = Limit("knee_lock", "Added Knee Lock", 5.0, "°")
KNEE_POP = Limit("knee_pop", "Added Knee Speed", 480.0, "°/s")
CONTACT = Limit("contact", "Resting Hands, Knees and Seat", 10.0, "mm")
HOLD = Limit("hold", "Motion in Held Frames", 1.0, "mm")
# Beyond this one, a finding is a warning.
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
    FOOT_TILT,
    KNEE_SWING,
    KNEE_LOCK,
    KNEE_POP,
    CONTACT,
    HOLD,
    FRAMING,
)
