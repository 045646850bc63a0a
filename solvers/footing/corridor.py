"""The heights that the limits leave open, once the horizontal offsets are chosen.

A track is the correction of the body (track 0) or of one foot. Every limit bounds one height or
the difference of two, so propagating the bounds tells whether an answer exists, and where not,
before any optimiser runs. It also lets a window of poses know what lies far ahead of it.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import binary_dilation, maximum_filter1d

from ...checks.footing.performance import ANKLE, HIP, bone_lengths
from ...core.arrays import Floats, Mask

_STRAIGHTEST = 0.985
_MOST_FOLDED = 0.3
_DEEPEST_CROUCH = 0.5
_MOST_SWEEPS = 50
_TOLERANCE = 1e-7
_EASING = 0.1  # the first easing uses up the margin that the plan leaves under the limit


@dataclass(frozen=True)
class Corridor:
    """Bounds on the tracks' heights."""

    low: Floats
    """`(poses, tracks)`"""
    high: Floats
    """`(poses, tracks)`"""
    rise: Floats
    """`(poses - 1, tracks)` the most that a height may go up by the next pose."""
    fall: Floats
    """`(poses - 1, tracks)` and down."""
    fold: Floats
    """`(poses, feet)` the least that the body's height less a foot's may be."""
    reach: Floats
    """`(poses, feet)` the most that it may be."""

    def tightened(self) -> Self:
        """Return the same corridor, with each bound as tight as all the others imply."""
        up, down = (np.vstack([np.zeros(self.low.shape[1]), each.cumsum(axis=0)]) for each in (self.rise, self.fall))
        high = _lowest_ceiling(self.high, up, down, self.reach, -self.fold)
        low = -_lowest_ceiling(-self.low, down, up, -self.fold, self.reach)
        return replace(self, low=low, high=high)

    def conflict(self) -> Floats:
        """Return by how much the bounds cross, `(poses,)`: all zero if an answer exists."""
        return self._crossing().max(axis=1)

    def culprits(self) -> Mask:
        """Mark the feet, `(poses, feet)`, where each conflict is at its worst. One that is stuck alone comes first."""
        crossing = replace(self, fold=self.fold - np.inf, reach=self.reach + np.inf)._crossing()[:, 1:]
        crossing = crossing if crossing.any() else self._crossing()[:, 1:]
        return (crossing > 0) & (crossing >= maximum_filter1d(crossing, 5, axis=0) - _TOLERANCE)

    def _crossing(self) -> Floats:
        tight = self.tightened()
        crossing = tight.low - tight.high
        return np.where(crossing > _TOLERANCE, crossing, 0.0)

    def out_of_reach(self) -> Floats:
        """Return how far each foot's ground lies below its reach at any speed, `(poses, feet)`."""
        lowest_body = np.maximum((self.low[:, 1:] + self.fold).max(axis=1), self.low[:, 0])[:, None]
        return np.maximum(lowest_body - self.high[:, 1:] - self.reach, 0.0)

    def freed(self) -> Self:
        """Let the body's own bounds give way to the legs, where the two cannot both be kept."""
        low, high = self.low.copy(), self.high.copy()
        low[:, 0] = np.minimum(np.minimum(low[:, 0], high[:, 0]), (high[:, 1:] + self.reach).min(axis=1))
        high[:, 0] = np.maximum(high[:, 0], (low[:, 1:] + self.fold).max(axis=1))
        return replace(self, low=low, high=high)

    def lifted(self, spare: float) -> Self:
        """Let supporting feet hover by `spare` more, around the poses where the corridor is closed."""
        high = self.high.copy()
        high[:, 1:] += spare * binary_dilation(self.conflict() > 0, iterations=2)[:, None]
        return replace(self, high=high)

    def eased(self, stride: float) -> Self:
        """Allow more speed, only where it is lacking, until the corridor is open.

        The proposal made in it will be refused; it shows how much speed the move would take.
        """
        corridor, extra = self, _EASING * stride
        while (closed := corridor.conflict() > 0).any():
            lacking = closed[:-1] | closed[1:]
            more = extra * lacking[:, None]
            corridor = replace(corridor, rise=corridor.rise + more, fall=corridor.fall + more)
            extra *= 1.2
        return corridor

    def raised(self, floor: Floats) -> Self:
        """Keep the feet above `floor`, `(poses, feet)` or NaN, as far as the limits allow."""
        tight = self.tightened()
        low = tight.low.copy()
        low[:, 1:] = np.fmax(low[:, 1:], np.minimum(floor, tight.high[:, 1:]))
        return replace(tight, low=low).tightened()


def leg_range(
    joints: Floats, lead: Floats, shortest: Floats | float = 0.0, longest: Floats | float = np.inf
) -> tuple[Floats, Floats]:
    """Return how far each hip may sink towards its ankle, and rise from it, `(poses, feet)`.

    `lead`, `(poses, feet, 3)`, is the hip's offset less the ankle's. The source's own
    pose is allowed however straight or folded it is, if it spans between `shortest` and `longest`.
    """
    upper, lower = np.moveaxis(bone_lengths(joints), -1, 0)
    leg = joints[:, :, HIP] - joints[:, :, ANKLE]
    span, height = np.linalg.norm(leg, axis=-1), leg[..., 2]
    across = np.linalg.norm((leg + lead)[..., :2], axis=-1)
    length = upper + lower
    top = other_side(np.minimum(np.maximum(span, _STRAIGHTEST * length), longest), across)
    nearest = np.minimum(span, np.maximum(1.05 * np.abs(upper - lower), _MOST_FOLDED * length))
    nearest = np.maximum(nearest, shortest)
    bottom = np.where((across < nearest) & (height > 0), other_side(nearest, across), -top)
    reach = top - height
    fold = np.minimum(np.maximum(bottom - height, -_DEEPEST_CROUCH * length), reach)
    return fold - lead[..., 2], reach - lead[..., 2]


def other_side(hypotenuse: Floats | float, side: Floats) -> Floats:
    """Return the third side of a right triangle, or 0 if there is none."""
    other: Floats = np.sqrt(np.maximum(np.square(hypotenuse) - np.square(side), 0.0))
    return other


def _lowest_ceiling(ceiling: Floats, up: Floats, down: Floats, body_over: Floats, foot_over: Floats) -> Floats:
    """Lower `ceiling`, `(poses, tracks)`, along each track and through each leg, until it rests."""
    for _ in range(_MOST_SWEEPS):
        before = ceiling
        forward = np.minimum.accumulate(ceiling - up, axis=0) + up
        backward = np.minimum.accumulate((ceiling + down)[::-1], axis=0)[::-1] - down
        ceiling = np.minimum(forward, backward)
        ceiling[:, 0] = np.minimum(ceiling[:, 0], (ceiling[:, 1:] + body_over).min(axis=1))
        ceiling[:, 1:] = np.minimum(ceiling[:, 1:], ceiling[:, :1] + foot_over)
        if (ceiling >= before - _TOLERANCE).all():
            break
    return ceiling
