"""Where each foot comes down.

A stance is nudged, whole, where that gives the shoe flatter ground or more room to come and go.
"""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...checks.footing.performance import ANKLE, HIP
from ...checks.footing.resting import centred, gaps_under, resting_slope, unevenness
from ...core.arrays import Floats, Ints, Mask
from .corridor import leg_range
from .problem import with_height
from .segment import Segment
from .trellis import cheapest_path

_ALONG_OF_LEG = 0.035 * np.arange(-7, 8)
_ACROSS_OF_LEG = 0.045 * np.array([0, -1, 1, -2, 2, 3, 4])  # outwards there is no other foot to tread on
_MARGIN_OF_LEG = 0.012
_FLAT_OF_LEG = 0.003
_HANGING_OF_LEG = 0.06
_SHUNNED_OF_LEG = 0.04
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
_COST_OF_FAILING = 1.0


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


class Footholds:
    """The places of one foot's stances. Only stances in trouble are searched."""

    def __init__(self, segment: Segment, foot: int, body: Floats) -> None:
        """`body` is its horizontal offsets, `(poses, 2)`."""
        self._segment, self._foot = segment, foot
        self._places = [_Stance(segment, foot, span, body[span].mean(axis=0)) for span in segment.stances[foot]]
        self._stops = [place.weigh(np.zeros((1, 2))) for place in self._places]
        hurried = np.pad([cost.item() for cost in self._swings()], 1) > 0
        for index, stop in enumerate([*self._stops]):
            if stop.costs[0] > 0:
                self._search(index - 1, index + 1)
            elif hurried[index : index + 2].any():
                self._search(index, index)
        self.chosen = self._cheapest()
        """`(stances, 2)` the offset of each."""

    def shun(self, poses: Mask) -> None:
        """Choose again, and keep away from the places of the stances that these poses lie in or between."""
        spans, blamed = [place.span for place in self._places], set()
        for pose in np.flatnonzero(poses).tolist():
            before = bisect_right(spans, pose, key=lambda span: span.start) - 1
            blamed |= {before} if before >= 0 and pose < spans[before].stop else {before, before + 1}
        for index in blamed & {*range(len(spans))}:
            self._search(index - 1, index + 1)
            stop = self._stops[index]
            apart = np.linalg.norm(stop.shifts - self.chosen[index], axis=1) / self._segment.leg_length
            stop.costs[:] += _COST_OF_FAILING * np.exp(-np.square(apart / _SHUNNED_OF_LEG))
        self.chosen = self._cheapest() if blamed else self.chosen

    def _search(self, first: int, last: int) -> None:
        """A stance's nudge may only be in reach if its neighbours give way too."""
        for index in range(max(first, 0), min(last + 1, len(self._stops))):
            if len(self._stops[index].costs) == 1:
                self._stops[index] = self._places[index].weigh(self._places[index].nudges())

    def _swings(self) -> list[Floats]:
        return [
            _swing_costs(self._segment, self._foot, *stops, slice(early.span.stop - 1, late.span.start + 1))
            for stops, (early, late) in zip(pairwise(self._stops), pairwise(self._places), strict=True)
        ]

    def _cheapest(self) -> Floats:
        path = cheapest_path([stop.costs for stop in self._stops], self._swings()) if self._stops else ()
        return np.array([stop.shifts[choice] for stop, choice in zip(self._stops, path, strict=True)]).reshape(-1, 2)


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
