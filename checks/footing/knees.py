"""What a move does to the knees. `joints` are `(frames, feet, 3, 3)`, and figures `(frames, feet)` in degrees."""

import numpy as np

from ...core.arrays import Floats
from .brief import Brief
from .performance import ANKLE, HIP, KNEE, Performance
from .phases import segments

STRAIGHT = 10.0  # a knee that is bent by less points nowhere


def bend(joints: Floats) -> Floats:
    """0 for a straight leg."""
    return _angle(joints[..., KNEE, :] - joints[..., HIP, :], joints[..., ANKLE, :] - joints[..., KNEE, :])


def swing(source: Performance, result: Performance) -> Floats:
    """How far a knee's hinge is turned from the source's: 180 if it is reversed.

    Where the source's leg is straight, its hinge is that of the nearest bent frames, or else across the foot.
    """
    authored, frames = _hinge(source.joints), np.arange(len(source.joints))
    for foot, bent in enumerate((bend(source.joints) > STRAIGHT).T):
        if bent.any():
            authored[:, foot] = np.column_stack([np.interp(frames, frames[bent], x) for x in authored[bent, foot].T])
        else:
            hip, _, ankle = source.joints[:, foot].swapaxes(0, 1)
            authored[:, foot] = np.cross(source.outlines[:, foot].mean(axis=1) - ankle, ankle - hip)
    return np.where(bend(result.joints) > STRAIGHT, _angle(authored, _hinge(result.joints)), 0.0)


def lock(source: Performance, result: Performance) -> Floats:
    """How much further a knee goes into the last degrees before straight than the source's does."""
    return np.maximum(np.minimum(bend(source.joints), STRAIGHT) - bend(result.joints), 0.0)


def pop(brief: Brief, source: Performance, result: Performance) -> Floats:
    """How much faster a knee moves than the source's does on that frame or beside it, in degrees a second."""
    bends = np.array([bend(source.joints), bend(result.joints)])
    added = np.zeros(bends.shape[1:])
    for span in segments(brief.cuts, len(added)):
        rows, frames = brief.poses(span)
        steps = np.abs(np.diff(bends[1, rows], axis=0)) - own_steps(bends[0, rows])
        added[rows[1:]] = brief.fps * np.maximum(steps, 0.0) / frames[:-1, None]
    return added


def own_steps(bends: Floats) -> Floats:
    """`(poses - 1, feet)` the most that the source's knee moves in each step, or in one beside it."""
    steps = np.pad(np.abs(np.diff(bends, axis=0)), ((1, 1), (0, 0)))
    return np.max([steps[:-2], steps[1:-1], steps[2:]], axis=0)


def _hinge(joints: Floats) -> Floats:
    return np.cross(joints[..., KNEE, :] - joints[..., HIP, :], joints[..., ANKLE, :] - joints[..., KNEE, :])


def _angle(first: Floats, second: Floats) -> Floats:
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(first, second), axis=-1), (first * second).sum(axis=-1)))
