"""Everything but the heights, for one path of the body: footholds, tilts, and the corridor that they leave."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ...checks.footing.demand import Demand, roll_on_tilt, smoothed
from ...checks.footing.intent import bridged
from ...checks.footing.performance import ANKLE, HIP
from ...checks.footing.resting import centred, normal_of
from ...core.arrays import Floats, Mask
from .corridor import Corridor, leg_range, other_side
from .feet import Feet
from .footholds import Footholds, widened
from .problem import shortest_turn, tilted, with_height
from .rests import Rests
from .segment import Segment

_LEAN_SECONDS = 0.6
_UPRIGHT_OF_LEG = 0.12  # hips that are not much further than this from their middle hardly lean the body
_ROOM_OF_LEG = 0.02
_ROLL_COUNTED_ON = 0.85  # the final tilts are a little different


@dataclass(frozen=True)
class Plan:
    """Track 0 is the body, and the others are the feet."""

    feet: Feet
    rests: Rests
    across: Floats
    """`(poses, tracks, 2)` the horizontal offsets."""
    tilts: Floats
    """`(poses, tracks, 3)` those that the ground suggests."""
    shoes: Floats
    """`(poses, feet, points, 3)` so tilted."""
    lifts: Floats
    """`(poses, feet, points)` the height of a foot's track at which each point of its shoe touches."""
    hip_rise: Floats
    """`(poses, feet)` what the body's lean adds to each hip's height."""
    demand: Demand
    corridor: Corridor
    hurry: Floats
    """`(poses, feet)` how much too far each foot would have to come, on the plan alone, from the pose before."""

    @classmethod
    def at(cls, segment: Segment, depth: Floats, tries: int) -> "Plan":
        """Lay out a body that keeps to `depth`, `(poses,)`, with up to so many tries at footholds that will do."""
        body = segment.shift_at(depth)
        footholds = [Footholds(segment, foot, body) for foot in range(len(segment.stances))]

        def shun(blamed: Mask) -> None:
            for own, poses in zip(footholds, blamed.T, strict=True):
                own.shun(poses)

        def mended() -> "Plan":
            best = plan = cls._on(segment, body, footholds)
            for _ in range(tries - 1):
                if not plan.trouble.any():
                    break
                shun(plan.corridor.culprits() | (plan.hurry > 0))
                plan = cls._on(segment, body, footholds)
                best = min(best, plan, key=lambda each: each.trouble.sum())
            return best

        plan = mended()
        for misses in range(1, segment.misses.max() + 1):
            shun(segment.misses >= misses)
            plan = min(mended(), plan, key=lambda each: each.trouble.sum())
        return plan

    @cached_property
    def trouble(self) -> Floats:
        """`(poses,)` by how many metres the limits cannot be kept."""
        return self.corridor.conflict() + self.hurry.sum(axis=1)

    @classmethod
    def _on(cls, segment: Segment, body: Floats, footholds: list[Footholds]) -> Self:
        feet = Feet(segment, body, footholds)
        tilts = feet.tilts()
        shoes, shifts = segment.tilted_shoes(tilts), feet.shifts(tilts)
        lifts = segment.lifts(shoes, shifts)
        touch = np.fmax.reduce(lifts, axis=-1)
        keep, clear = touch + segment.clearance, touch + np.fmin(segment.clearance, 0.0)
        demand = Demand.of(keep, clear, segment.support, segment.travel, segment.rate)

        lean = _lean(segment, keep)
        hips = tilted(segment.joints[:, :, HIP], segment.hips, lean) - segment.joints[:, :, HIP]
        fold, reach = leg_range(segment.joints, hips + with_height(body[:, None] - shifts, 0 * touch), *segment.spans)
        rests = Rests(segment, body, lean)
        lowest, highest = rests.body_range()
        across = np.concatenate([body[:, None], shifts], axis=1)
        unlocked = across - np.pad(segment.locks, ((0, 0), (1, 0), (0, 0)))
        rolled = roll_on_tilt(segment.joints[:, :, ANKLE], np.linalg.norm(tilts, axis=-1), segment.support)
        allowed = np.maximum(segment.strides[:, None] + _ROLL_COUNTED_ON * rolled - segment.haste, 0.0)
        steps = np.linalg.norm(np.diff(unlocked, axis=0), axis=-1)
        spare, hurry = other_side(allowed, steps), np.pad(np.maximum(steps - allowed, 0.0)[:, 1:], ((1, 0), (0, 0)))
        corridor = Corridor(
            low=np.fmax(np.column_stack([lowest, np.where(segment.support, keep, clear) - segment.slack]), -np.inf),
            high=np.fmin(np.column_stack([highest, segment.targets(lifts) + segment.slack]), np.inf),
            rise=spare + demand.rise,
            fall=spare + demand.fall,
            fold=fold,
            reach=reach,
        ).freed()
        tilts = np.concatenate([lean[:, None], tilts], axis=1)
        return cls(feet, rests, across, tilts, shoes, lifts, hips[..., 2], demand, corridor, hurry)

    def roomy_floor(self, segment: Segment) -> Floats:
        """Return the heights, `(poses, feet)`, at which swinging shoes pass with a margin; NaN for the others."""
        wide = widened(segment, self.shoes)
        touch = np.fmax.reduce(self.lifts, axis=-1)
        edges = np.fmax.reduce(segment.lifts(wide, self.across[:, 1:]), axis=-1)
        room = _ROOM_OF_LEG * segment.leg_length
        floor = np.where(edges > touch + room / 2, edges, touch) + np.fmin(segment.clearance, room)
        return np.where(segment.support, np.nan, floor)


def _lean(segment: Segment, keep: Floats) -> Floats:
    """Return the body's turn, `(poses, 3)`, that follows its feet. On two legs it stays upright."""
    if keep.shape[1] <= 2:
        return np.zeros((len(segment), 3))
    time, heights = np.arange(len(segment), dtype=float), np.nan_to_num(keep)
    paths = np.hstack([bridged(heights[:, [foot]], spans, time) for foot, spans in enumerate(segment.stances)])
    plan = centred(segment.joints[:, :, HIP])
    spread = plan.swapaxes(1, 2) @ plan + keep.shape[1] * (_UPRIGHT_OF_LEG * segment.leg_length) ** 2 * np.eye(2)
    slope = np.linalg.solve(spread, plan.swapaxes(1, 2) @ paths[..., None])[..., 0]
    return shortest_turn(np.array([0.0, 0.0, 1.0]), normal_of(smoothed(slope, _LEAN_SECONDS * segment.rate)))
