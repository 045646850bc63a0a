"""Why a joint opens, and what to do about that cause."""

import math
from dataclasses import dataclass

import numpy as np

from ..held_frame import FORMING
from .mechanism import Mechanism

_ROUGHLY = 3  # a length explains a gap of up to this many times itself
_FRAMES_BEFORE = 3  # a blow stops a body, so its speed shows on the frames before the gap
_LOCKING = math.radians(70)  # about Y; from here a Generic joint was seen to throw its bodies apart
_HEAVY = 10  # times a body's own mass
_ROOM = 1.1  # over the substeps that would just do


@dataclass(frozen=True)
class Opening:
    """A joint at its widest. `when` is such as "frames 3-8", and `driver` is its control with its speed in m/s."""

    joint: int
    frame: int
    gap_mm: float
    limit_mm: float
    when: str
    is_lasting: bool
    driver: tuple[str, float] | None


def advise(mechanism: Mechanism, opening: Opening) -> tuple[str, str]:
    """The first cause that fits, as a word for programs, and its fix."""
    for reason, explain in _CAUSES:
        if fix := explain(mechanism, opening):
            return reason, fix
    return "unknown", (
        "Nothing moves fast enough to explain the gap. Rebake if the scene changed after baking. Otherwise look for "
        f"bodies that collide with each other, or a joint held against its angle limits, on {opening.when}."
    )


def _compound(mechanism: Mechanism, opening: Opening) -> str | None:
    for part, whole in mechanism.facts["joints"][opening.joint]["compounds"].items():
        return f"{part} is a child of the Compound body {whole}, so a joint to it holds nothing. Join {whole} instead."
    return None


def _unsimulated(mechanism: Mechanism, opening: Opening) -> str | None:
    if any(mechanism.facts["masses"][body] for body in mechanism.pairs[opening.joint]):
        return None
    first, second = mechanism.names(opening.joint)
    return (
        f"Neither {first} nor {second} is simulated, so the joint cannot move them. Make one Active and not Animated."
    )


def _control_speed(mechanism: Mechanism, opening: Opening) -> str | None:
    """This gap shrinks in proportion as the substeps grow."""
    if not opening.driver or not _is_explained(mechanism, opening, opening.driver[1]):
        return None
    now = mechanism.facts["substeps"]
    needed = f" to about {math.ceil(_ROOM * now * opening.gap_mm / opening.limit_mm)}" if opening.limit_mm > 0 else ""
    return f"Slow {opening.driver[0]} on {opening.when}, or raise the rigid-body world's substeps from {now}{needed}."


def _forming(mechanism: Mechanism, opening: Opening) -> str | None:
    if not opening.is_lasting or not mechanism.recording.has(FORMING.name):
        return None
    travels_mm = mechanism.recording.facts(FORMING)["travel_mm"]
    name = max(mechanism.names(opening.joint), key=lambda name: travels_mm.get(name, 0))
    if opening.gap_mm <= _ROUGHLY * travels_mm.get(name, 0):
        return f"{name} moves {travels_mm[name]:.1f} mm while the joint forms, and that stays. Insert the held frame."
    return None


def _gimbal_lock(mechanism: Mechanism, opening: Opening) -> str | None:
    joints = mechanism.facts["joints"]
    if not (suspects := mechanism.around(opening.joint) & [joint["can_lock"] for joint in joints]).any():
        return None
    first = max(opening.frame - round(mechanism.recording.timeline.fps), mechanism.frames.start)
    turns = np.where(suspects, mechanism.turns_about_y(range(first, opening.frame + 1)), 0)
    if not turns.max() >= _LOCKING:
        return None
    return (
        f"{joints[turns.argmax()]['name']} turns {math.degrees(turns.max()):.0f}° about its Y axis, where a Generic "
        "joint's angle limits become unstable. Keep the Y Angle limits of such joints within 70°, or turn them so that "
        "the wide swing is about X."
    )


def _body_speed(mechanism: Mechanism, opening: Opening) -> str | None:
    """A blow passes from joint to joint only by iterations, so more substeps alone may not cure it."""
    frames = range(max(opening.frame - _FRAMES_BEFORE, mechanism.frames.start), opening.frame + 1)
    speed = max(float(mechanism.speeds(frame)[mechanism.around(opening.joint)].max()) for frame in frames)
    if not _is_explained(mechanism, opening, speed):
        return None
    return (
        f"The assembly moves at up to {speed:.2f} m/s there. Double the rigid-body world's substeps (now "
        f"{mechanism.facts['substeps']}) and solver iterations (now {mechanism.facts['iterations']}) together, "
        "until it holds."
    )


def _reach(mechanism: Mechanism, opening: Opening) -> str | None:
    """A chain between two held ends must part when they move further from each other than they began."""
    facts = mechanism.facts
    held = [body for body in np.unique(mechanism.pairs[mechanism.around(opening.joint)]) if not facts["masses"][body]]
    if len(held) < 2:
        return None
    now = mechanism.recording.array("joints", "poses", range(opening.frame, opening.frame + 1))[0]
    places = np.array([np.array(facts["rest"], float)[held, :, 3], now[held, :, 3]])
    before, after = np.linalg.norm(places[:, None] - places[:, :, None], axis=-1)
    wider_mm = (after - before) * mechanism.recording.timeline.mm_per_unit
    if not opening.gap_mm <= _ROUGHLY * wider_mm.max():
        return None
    first, second = (facts["bodies"][held[row]] for row in np.unravel_index(wider_mm.argmax(), wider_mm.shape))
    return (
        f"{first} and {second} are {wider_mm.max():.0f} mm further apart than they began, which may be more than "
        f"the bodies between them reach. Keep them closer on {opening.when}."
    )


def _load(mechanism: Mechanism, opening: Opening) -> str | None:
    masses, names = mechanism.facts["masses"], mechanism.facts["bodies"]
    light = min((body for body in mechanism.pairs[opening.joint] if masses[body]), key=masses.__getitem__)
    heavy = max(mechanism.pairs[mechanism.around(opening.joint)].flat, key=masses.__getitem__)
    if masses[heavy] < _HEAVY * masses[light]:
        return None
    return (
        f"{names[heavy]} weighs {masses[heavy] / masses[light]:.0f} times as much as {names[light]}. Bring the masses "
        f"closer together, or raise the rigid-body world's solver iterations (now {mechanism.facts['iterations']})."
    )


def _is_explained(mechanism: Mechanism, opening: Opening, speed: float) -> bool:
    """A speed explains a gap of about its travel in one substep."""
    return opening.gap_mm <= _ROUGHLY * speed * 1000 / mechanism.recording.timeline.fps / mechanism.facts["substeps"]


_CAUSES = (
    ("compound", _compound),
    ("unsimulated", _unsimulated),
    ("speed", _control_speed),
    ("forming", _forming),
    ("gimbal_lock", _gimbal_lock),
    ("speed", _body_speed),
    ("reach", _reach),
    ("load", _load),
)
