"""The heights that the limits leave open, once the horizontal offsets are chosen.

A track is the correction of the body (track 0) or of one foot. Every limit bounds one height or
the difference of two, so propagating the bounds tells whether an answer exists, and where not,
before any optimiser runs. It also lets a window of frames know what lies far ahead of it.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...checks.footing.performance import ANKLE, HIP, bone_lengths
from ...core.arrays import Floats, Mask
from .problem import Segment

_STRAIGHTEST = 0.99
_MOST_FOLDED = 0.3
_DEEPEST_CROUCH = 0.5
_MOST_SWEEPS = 50
_TOLERANCE = 1e-7
_EASING = 0.035  # the first easing uses up the margin that the plan leaves under the limit


@dataclass(frozen=True)
class Corridor:
    """Bounds on the tracks' heights."""

    low: Floats
    """`(frames, tracks)`"""
    high: Floats
    """`(frames, tracks)`"""
    step: Floats
    """`(frames - 1, tracks)` the most that a height may change by the next frame."""
    fold: Floats
    """`(frames, feet)` the least that the body's height less a foot's may be."""
    reach: Floats
    """`(frames, feet)` the most that it may be."""

    def tightened(self) -> Self:
        """Return the same corridor, with each bound as tight as all the others imply."""
        travel = np.vstack([np.zeros(self.low.shape[1]), self.step.cumsum(axis=0)])
        high = _lowest_ceiling(self.high, travel, self.reach, -self.fold)
        low = -_lowest_ceiling(-self.low, travel, -self.fold, self.reach)
        return replace(self, low=low, high=high)

    def conflict(self) -> Floats:
        """Return by how much the bounds cross, `(frames,)`: all zero if an answer exists."""
        tight = self.tightened()
        crossing = (tight.low - tight.high).max(axis=1)
        return np.where(crossing > _TOLERANCE, crossing, 0.0)

    def out_of_reach(self) -> Floats:
        """Return how far each foot's ground lies below its reach at any speed, `(frames, feet)`."""
        lowest_body = (self.low[:, 1:] + self.fold).max(axis=1, keepdims=True)
        return np.maximum(lowest_body - self.high[:, 1:] - self.reach, 0.0)

    def eased(self, stride: float) -> Self:
        """Allow more speed, only where it is lacking, until the corridor is open.

        The proposal made in it will be refused; it shows how much speed the move would take.
        """
        corridor, extra = self, _EASING * stride
        while (closed := corridor.conflict() > 0).any():
            lacking = closed[:-1] | closed[1:]
            corridor = replace(corridor, step=corridor.step + extra * lacking[:, None])
            extra *= 1.2
        return corridor

    def raised(self, floor: Floats) -> Self:
        """Keep the feet above `floor`, `(frames, feet)` or NaN, as far as the limits allow."""
        tight = self.tightened()
        low = tight.low.copy()
        low[:, 1:] = np.fmax(low[:, 1:], np.minimum(floor, tight.high[:, 1:]))
        return replace(tight, low=low).tightened()


def build_corridor(segment: Segment, body: Floats, feet: Floats, targets: Floats) -> Corridor:
    """Bound the heights, given the horizontal offsets and the supporting feet's `targets`.

    `body` is `(frames, 2)`, `feet` `(frames, feet, 2)` and `targets` `(frames, feet)` or NaN.
    """
    middle = np.column_stack([np.full(len(segment), np.nan), targets])
    free: Mask = np.isnan(middle)
    across = np.diff(np.concatenate([body[:, None], feet], axis=1), axis=0)
    fold, reach = leg_range(segment.joints, body[:, None] - feet)
    return Corridor(
        low=np.where(free, -np.inf, middle - segment.slack),
        high=np.where(free, np.inf, middle + segment.slack),
        step=_other_side(segment.stride, np.linalg.norm(across, axis=-1)),
        fold=fold,
        reach=reach,
    )


def leg_range(joints: Floats, lead: Floats) -> tuple[Floats, Floats]:
    """Return how far each hip may sink towards its ankle, and rise from it, `(frames, feet)`.

    `lead`, `(frames, feet, 2)`, is the hip's horizontal offset less the ankle's. The source's own
    pose is always allowed, however straight or folded it is.
    """
    upper, lower = np.moveaxis(bone_lengths(joints), -1, 0)
    leg = joints[:, :, HIP] - joints[:, :, ANKLE]
    span, height = np.linalg.norm(leg, axis=-1), leg[..., 2]
    across = np.linalg.norm(leg[..., :2] + lead, axis=-1)
    length = upper + lower
    top = _other_side(np.maximum(span, _STRAIGHTEST * length), across)
    nearest = np.minimum(span, np.maximum(1.05 * np.abs(upper - lower), _MOST_FOLDED * length))
    bottom = np.where((across < nearest) & (height > 0), _other_side(nearest, across), -top)
    reach = top - height
    return np.minimum(np.maximum(bottom - height, -_DEEPEST_CROUCH * length), reach), reach


def _other_side(hypotenuse: Floats | float, side: Floats) -> Floats:
    other: Floats = np.sqrt(np.maximum(np.square(hypotenuse) - np.square(side), 0.0))
    return other


def _lowest_ceiling(ceiling: Floats, travel: Floats, body_over: Floats, foot_over: Floats) -> Floats:
    """Lower `ceiling`, `(frames, tracks)`, along each track and through each leg, until it rests."""
    for _ in range(_MOST_SWEEPS):
        before = ceiling
        forward = np.minimum.accumulate(ceiling - travel, axis=0) + travel
        backward = np.minimum.accumulate((ceiling + travel)[::-1], axis=0)[::-1] - travel
        ceiling = np.minimum(forward, backward)
        ceiling[:, 0] = np.minimum(ceiling[:, 0], (ceiling[:, 1:] + body_over).min(axis=1))
        ceiling[:, 1:] = np.minimum(ceiling[:, 1:], ceiling[:, :1] + foot_over)
        if (ceiling >= before - _TOLERANCE).all():
            break
    return ceiling
