"""Inverse kinematics for a leg that has none: two bones, and the knee's own hinge."""

import numpy as np
from scipy.spatial.transform import Rotation

from ...checks.footing.performance import ANKLE, HIP, KNEE
from ...core.arrays import Floats
from .problem import shortest_turn

_PULL_OF_USUAL_HINGE = 0.05
_OVERSTRETCHED = 0.17
"""Sine of the most that a knee may be bent backwards and still be taken for a straight one."""


def bend_leg(joints: Floats, thigh: Floats, goal: Floats, forward: Floats, tilt: Floats) -> Floats:
    """Return the turns, `(frames, 3, 3)`, of thigh, shin and foot that put the ankle at `goal`.

    Each is a rotation vector in the source pose, to be passed on to the bones below it; the foot
    ends up turned by `tilt`, `(frames, 3)`. `joints` is `(frames, 3, 3)`; `thigh`, `(frames, 3, 3)`, is that
    bone's matrix. A knee that never bends in the source bends towards `forward`, `(frames, 3)`.
    """
    upper = joints[:, KNEE] - joints[:, HIP]
    lower = joints[:, ANKLE] - joints[:, KNEE]
    wanted = goal - joints[:, HIP]
    hinge = _hinge(upper, lower, thigh, forward)
    knee = Rotation.from_rotvec(hinge * _knee_angle(upper, lower, hinge, wanted)[:, None])
    hip = Rotation.from_rotvec(shortest_turn(upper + knee.apply(lower), wanted))
    foot = (hip * knee).inv() * Rotation.from_rotvec(tilt)
    return np.stack([turn.as_rotvec() for turn in (hip, knee, foot)], axis=1)


def _hinge(upper: Floats, lower: Floats, thigh: Floats, forward: Floats) -> Floats:
    """Return the knee's axis, `(frames, 3)`. A straight knee borrows it from the bent frames."""
    bend = np.cross(_unit(upper), _unit(lower))
    hint = bend + 1e-3 * np.cross(_unit(forward), _unit(upper))
    in_thigh = np.linalg.solve(thigh, hint[..., None])[..., 0]
    usual = _unit(thigh @ in_thigh.mean(axis=0))
    along = _dot(bend, usual)[:, None]
    own = np.where(along < 0, -bend, bend)
    # A straight leg may be bowed to one side. That is no way for it to bend.
    trusted = np.clip(np.linalg.norm(bend, axis=-1, keepdims=True) / _OVERSTRETCHED - 1, 0, 1)
    own = trusted * own + (1 - trusted) * np.abs(along) * usual
    return _unit(np.where(along < -_OVERSTRETCHED, bend, own + _PULL_OF_USUAL_HINGE * usual))


def _knee_angle(upper: Floats, lower: Floats, hinge: Floats, wanted: Floats) -> Floats:
    """Return the turn about `hinge`, `(frames,)`, that makes the leg as long as `wanted`."""
    fixed = _dot(upper, hinge) * _dot(lower, hinge)
    cosine = _dot(upper, lower) - fixed
    sine = _dot(hinge, np.cross(upper, lower))
    needed = (_dot(wanted, wanted) - _dot(upper, upper) - _dot(lower, lower)) / 2 - fixed
    bent = np.arccos(np.clip(needed / np.hypot(cosine, sine), -1.0, 1.0))
    angle: Floats = bent - np.arctan2(sine, cosine)
    return angle


def _dot(first: Floats, second: Floats) -> Floats:
    products: Floats = (first * second).sum(axis=-1)
    return products


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
    return units
