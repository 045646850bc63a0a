"""Where each foot comes down.

A stance is nudged, whole, where that gives the shoe flatter ground or more room to come and go.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...checks.footing.performance import ANKLE, HIP
from ...checks.footing.resting import centred, gaps_under, resting_slope, unevenness
from ...core.arrays import Floats, Ints
from .corridor import leg_range
from .problem import with_height
from .segment import Segment
from .trellis import cheapest_path

_ALONG_OF_LEG = 0.035 * np.arange(-7, 8)
_ACROSS_OF_LEG = 0.045 * np.array([0, -1, 1, -2, 2, 3, 4])  # outwards there is no other foot to tread on
_MARGIN_OF_LEG = 0.012
_FLAT_OF_LEG = 0.003
_HANGING_OF_LEG = 0.06
_APPROACH_SECONDS = np.array([0.04, 0.08, 0.125, 0.17])
_EASY_CLIMB_OF_LEG = 0.8  # a second

# Each is for one leg's length.
_COST_OF_BREAKING = 100.0
_COST_OF_NUDGING = 0.2
_COST_OF_AIR = 30.0
_COST_OF_HANGING = 1.5  # goes by the square of the share, so that a heel may hang and a whole sole may not
_COST_OF_ROCKING = 0.5  # goes by the root of the air, so that a little of it is worth a nudge too
_COST_OF_CLIMBING = 4.0
_COST_OF_CROUCHING = 0.5
_COST_OF_BOBBING = 5.0


@dataclass(frozen=True)
class _Options:
    """The places where one stance could be."""

    shifts: Floats
    """`(options, 2)`"""
    costs: Floats
    """`(options,)` zero where nothing is wrong."""


def flattest(segment: Segment, foot: int, span: slice) -> int:
    """Return the pose of a stance in which the shoe lies flattest: its footprint."""
    poses = span.start + np.flatnonzero(segment.support[span, foot])
    off_middle = 1e-5 * segment.leg_length * np.abs(poses - poses.mean())
    return int(poses[(unevenness(segment.shoe_clearance[poses, foot]) + off_middle).argmin()])


def widened(segment: Segment, shoes: Floats) -> Floats:
    """Return `shoes`, `(..., points, 3)`, with a margin all round, which keeps them off risers."""
    plan = centred(shoes)
    outwards = plan / np.maximum(np.linalg.norm(plan, axis=-1, keepdims=True), 1e-9)
    return with_height(shoes[..., :2] + _MARGIN_OF_LEG * segment.leg_length * outwards, shoes[..., 2])


def choose_holds(segment: Segment, foot: int, body: Floats) -> Floats:
    """Return one offset for each stance, `(stances, 2)`. Only stances in trouble are searched."""
    places = [_Stance(segment, foot, span, body[span].mean(axis=0)) for span in segment.stances[foot]]

    def swings(stops: list[_Options]) -> list[Floats]:
        return [
            _swing_costs(segment, foot, before, after, slice(early.stop - 1, late.start + 1))
            for (before, after), (early, late) in zip(pairwise(stops), pairwise(segment.stances[foot]), strict=True)
        ]

    stops = [place.weigh(np.zeros((1, 2))) for place in places]
    hurried = np.pad([cost.item() for cost in swings(stops)], 1) > 0
    troubled = np.pad([stop.costs[0] > 0 for stop in stops], 1)
    for index, place in enumerate(places):
        # A neighbour's nudge may only be in reach if this stance gives way too.
        if troubled[index : index + 3].any() or hurried[index : index + 2].any():
            stops[index] = place.weigh(place.nudges())
    path = cheapest_path([stop.costs for stop in stops], swings(stops))
    return np.array([stop.shifts[choice] for stop, choice in zip(stops, path, strict=True)])


class _Stance:
    """One stance of one foot, to be tried in several places."""

    def __init__(self, segment: Segment, foot: int, span: slice, middle: Floats) -> None:
        self.segment, self.foot, self.span, self.middle = segment, foot, span, middle
        self.flat = flattest(segment, foot, span)
        shoe = segment.shoes[self.flat, foot]
        own_plan, own_ground = centred(shoe), shoe[:, 2] - segment.shoe_clearance[self.flat, foot]
        self.own_slope = resting_slope(own_plan, own_ground[None])[0]
        self.own_cost = self._air(own_plan, own_ground, self.own_slope)
        self.footprint = self._shoes(np.array(self.flat))

    def nudges(self) -> Floats:
        """Return `(options, 2)`: at each distance along the stride, the best place across it."""
        segment = self.segment
        joints = segment.joints[:, self.foot]
        way = joints[min(self.span.stop, len(joints) - 1), HIP] - joints[max(self.span.start - 1, 0), HIP]
        toes = segment.shoes[self.flat, self.foot].mean(axis=0) - joints[self.flat, ANKLE]
        angle = np.arctan2(*(way if np.linalg.norm(way[:2]) > 0.1 * segment.leg_length else toes)[1::-1])
        along, across = segment.leg_length * np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
        across *= np.copysign(1, across @ (joints[self.flat, HIP] - segment.hips[self.flat])[:2])
        grid = _ALONG_OF_LEG[:, None, None] * along + _ACROSS_OF_LEG[:, None] * across
        costs = self._footing(grid)[0] + 2 * _COST_OF_NUDGING * np.abs(_ACROSS_OF_LEG)
        best = costs.argmin(axis=1)
        return np.vstack([grid[:, 0], grid[np.arange(len(grid)), best][best > 0]])

    def weigh(self, nudges: Floats) -> _Options:
        """Price the stance at each of `nudges`, `(options, 2)`."""
        segment, leg = self.segment, self.segment.leg_length
        footing, slopes = self._footing(nudges)
        ends = np.array([self.span.start, self.span.stop - 1])
        _, reach = leg_range(segment.joints[ends][:, [self.foot]], with_height(-nudges, 0 * footing)[None])
        costs = (
            footing
            + self._coming_and_going(self.middle + nudges, slopes - self.own_slope) / leg
            + _COST_OF_CROUCHING * np.maximum(-reach.min(axis=0) - 1e-9, 0.0) / leg
            + _COST_OF_NUDGING * np.linalg.norm(nudges, axis=1) / leg
        )
        return _Options(self.middle + nudges, costs)

    def _shoes(self, poses: Ints) -> Floats:
        locks = self.segment.locks[poses, self.foot]
        return (
            widened(self.segment, self.segment.shoes[poses, self.foot])
            + with_height(locks, np.zeros(poses.shape))[..., None, :]
        )

    def _air(self, plan: Floats, ground: Floats, slopes: Floats) -> Floats:
        """Price the air under a resting shoe, `(...)`."""
        gaps = np.nan_to_num(gaps_under(plan, ground, slopes) / self.segment.leg_length, nan=1.0)
        hanging = gaps > _HANGING_OF_LEG
        air = np.maximum(np.where(hanging, 0.0, gaps).mean(axis=-1) - _FLAT_OF_LEG, 0.0)
        share = hanging.mean(axis=-1)
        return _COST_OF_AIR * air + _COST_OF_ROCKING * np.sqrt(air) + _COST_OF_HANGING * share * (share + 0.1)

    def _footing(self, nudges: Floats) -> tuple[Floats, Floats]:
        """Return the price of the ground itself, `(...)`, and its slope, for `nudges`, `(..., 2)`."""
        plan = centred(self.footprint)
        ground = self.segment.ground_under(np.array(self.flat), self.footprint, self.middle + nudges)
        slopes = resting_slope(plan, ground)
        void = np.isnan(ground).mean(axis=-1) > 0.5
        return np.maximum(self._air(plan, ground, slopes) - self.own_cost, 0.0) + _COST_OF_BREAKING * void, slopes

    def _coming_and_going(self, shifts: Floats, slopes: Floats) -> Floats:
        """Price, `(options,)`, what the shoe meets as it slides or rolls, and just before and after the stance."""
        segment, span = self.segment, self.span
        away = np.unique(np.maximum(np.round(_APPROACH_SECONDS * segment.rate), 1)).astype(int)
        poses = np.r_[self.flat, span.start, span.stop - 1, span.start - away, span.stop - 1 + away]
        seconds = np.r_[0, 0, 0, away, away] / segment.rate
        within = (poses >= 0) & (poses < len(segment))
        poses, seconds = poses[within], seconds[within]
        shoes = self._shoes(poses)
        # All is asked of one moment, as the foot rides ground that moves.
        ride = segment.problem.brief.ride[segment.rows]
        shoes -= (ride[poses] - ride[self.flat])[:, None]
        ground = segment.ground_under(np.array(self.flat), shoes, shifts[:, None])
        lifts = np.fmax.reduce(ground - shoes[..., 2] - np.einsum("npi,oi->onp", shoes[..., :2], slopes), axis=-1)
        clearance = segment.clearance[poses, self.foot]
        lifts += np.where(seconds > 0, np.fmin(clearance, 0.0), clearance)
        lifts -= lifts[:, :1]
        climb = lifts[:, 3:] - _EASY_CLIMB_OF_LEG * segment.leg_length * seconds[3:]
        bob = np.abs(lifts[:, :3]) - 4 * segment.slack
        worst_climb, worst_bob = (np.fmax.reduce(each, axis=1, initial=0.0) for each in (climb, bob))
        return _COST_OF_CLIMBING * worst_climb + _COST_OF_BOBBING * worst_bob


def _swing_costs(segment: Segment, foot: int, before: _Options, after: _Options, swing: slice) -> Floats:
    """Price each way from one stance to the next, `(options before, options after)`."""
    shares = np.diff(segment.pace[swing, foot]) / np.ptp(segment.pace[swing, foot])
    furthest = 0.9 * (segment.strides[swing.start : swing.stop - 1] / shares).min()
    way = np.linalg.norm(after.shifts[None] - before.shifts[:, None], axis=-1)
    return _COST_OF_BREAKING * np.maximum(way - furthest, 0.0) / segment.leg_length
