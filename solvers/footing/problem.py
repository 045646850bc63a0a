"""What the solver is given and what it answers. Lengths are real metres, in world space."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ...checks.footing.brief import Brief
from ...checks.footing.limits import CORRECTION_SPEED, OCCLUSION, SUPPORT
from ...checks.footing.performance import REGIONS, Performance, leg_lengths
from ...core.arrays import Floats, Ints, Mask

Ground = Callable[[Ints, Floats], Floats]
"""Rows `(n,)` and points `(n, 3)` to the terrain's height there, `(n,)`; NaN where it has none."""

Sight = Callable[[Ints | int, Floats], tuple[Floats, Floats]]
"""Rows `(...)` and points `(..., regions, points, 3)` to the shares hidden and outside, each `(..., regions)`."""

_SLACK_OF_LIMIT = 0.75
_SPEED_OF_LIMIT = 0.96
_LEVEL_SECONDS = 0.25


@dataclass(frozen=True)
class Problem:
    """A performance, where it is to go, and the means to ask about that place."""

    source: Performance
    brief: Brief
    depths: Floats
    """`(depths,)` the evenly spaced candidates along the depth axis, with 0 in the middle."""
    ground: Ground
    sight: Sight


@dataclass(frozen=True)
class Correction:
    """How far the body and each foot are moved from where the source has them."""

    body: Floats
    """`(frames, 3)`"""
    feet: Floats
    """`(frames, feet, 3)`"""

    @classmethod
    def joined(cls, pieces: list[Self]) -> Self:
        """Put the corrections of consecutive segments together."""
        return cls(
            np.concatenate([piece.body for piece in pieces]),
            np.concatenate([piece.feet for piece in pieces]),
        )


@dataclass(frozen=True)
class Lesson:
    """What replays through the real rig have shown that the arrays did not."""

    sole_error: Floats
    """`(frames, feet)` how much higher above the terrain each sole came out than planned."""
    blocked: Mask
    """`(frames, depths)` the candidates at which too much of the character was hidden."""

    @classmethod
    def none(cls, problem: Problem) -> Self:
        """Return the lesson of no replay at all."""
        frames = len(problem.brief.support)
        return cls(np.zeros(problem.brief.support.shape), np.zeros((frames, len(problem.depths)), bool))


class NoAnswerError(Exception):
    """There is nothing to propose: a foot has no ground, or a leg cannot reach it."""

    def __init__(self, check: str, foot: int, rows: Ints, shortfall: float | None = None) -> None:
        """Name the limit that binds, where it binds, and by how many metres if that is known."""
        super().__init__(check)
        self.check, self.foot, self.rows, self.shortfall = check, foot, rows, shortfall


class Segment:
    """The frames between two cuts, which are solved together."""

    def __init__(self, problem: Problem, span: slice, lesson: Lesson) -> None:
        """Take the rows in `span`. Where subjects have limits of their own, the plan keeps to the tightest."""
        self.problem, brief = problem, problem.brief
        self.rows: Ints = np.arange(span.start, span.stop)
        self.support = brief.support[span]
        self.joints = problem.source.joints[span]
        self.soles = problem.source.soles[span]
        self.floor = self.soles[..., 2] - problem.source.clearance[span]
        self.sole_error = lesson.sole_error[span]
        self.blocked = lesson.blocked[span]
        self.leg_length = float(leg_lengths(self.joints).mean())
        self.slack = _SLACK_OF_LIMIT * brief.bounds(SUPPORT, brief.feet).min() / 1000
        """How far a supporting sole may be from its target."""
        self.stride = _SPEED_OF_LIMIT * brief.bounds(CORRECTION_SPEED, ("body", *brief.feet)).min() / brief.fps
        """How far a correction may change from one frame to the next."""
        self.most_hidden = brief.bounds(OCCLUSION, REGIONS).min() / 100

    def __len__(self) -> int:
        """Count the frames."""
        return len(self.rows)

    def frames_in(self, seconds: float) -> int:
        """Return the number of frames in so many seconds, and at least one."""
        return max(1, round(seconds * self.problem.brief.fps))

    def shift_at(self, depth: Floats) -> Floats:
        """Return the horizontal offsets, `(..., 2)`, at the depths `(...)`."""
        return self.problem.brief.move[:2] + depth[..., None] * self.problem.brief.depth_axis

    @cached_property
    def level(self) -> Floats:
        """`(frames,)` roughly how much higher the new ground is.

        It is followed along the path, so that a ramp is climbed and a bridge is walked under.
        """
        level = np.empty(len(self))
        current = float(self.problem.brief.move[2])
        every = self.frames_in(_LEVEL_SECONDS)
        for frame in range(0, len(self), every):
            soles = self.soles[frame] + (*self.problem.brief.move[:2], current)
            rises = self.problem.ground(np.full(len(soles), self.rows[frame]), soles)
            rises -= self.floor[frame]
            if np.isfinite(rises).any():
                current = float(np.nanmean(rises))
            level[frame : frame + every] = current
        return level

    def ground_under(self, frames: Ints, points: Floats, shift: Floats) -> Floats:
        """Return the terrain's height, `(...)`, under `points`, `(..., 3)`, once they are shifted.

        `frames`, `(...)`, and the horizontal `shift`, `(..., 2)`, are broadcast with them.
        """
        across = points[..., :2] + shift
        shape = across.shape[:-1]
        up = np.broadcast_to(points[..., 2] + self.level[frames], shape)
        rows = np.broadcast_to(self.rows[frames], shape).ravel()
        return self.problem.ground(rows, with_height(across, up).reshape(-1, 3)).reshape(shape)

    def lift(self, frames: Ints, feet: Ints | int, shift: Floats) -> Floats:
        """Return how far the shifted soles must rise to keep their clearance, `(...)`."""
        ground = self.ground_under(frames, self.soles[frames, feet], shift)
        lift: Floats = ground - self.floor[frames, feet] - self.sole_error[frames, feet]
        return lift

    def targets(self, shifts: Floats) -> Floats:
        """Return `lift` for the supporting feet, `(frames, feet)`, and NaN for the others."""
        frames, feet = np.nonzero(self.support)
        targets = np.full(self.support.shape, np.nan)
        targets[frames, feet] = self.lift(frames, feet, shifts[frames, feet])
        return targets

    def lift_to_clear(self, frames: Ints, feet: Ints | int, shift: Floats) -> Floats:
        """Return the least rise, `(...)`, at which shifted feet sink no deeper than authored."""
        source, rows = self.problem.source, self.rows[frames]
        outline = source.outlines[rows, feet]
        authored = np.fmin(source.outline_clearance[rows, feet], 0.0)
        ground = self.ground_under(frames[..., None], outline, shift[..., None, :])
        lift: Floats = np.fmax.reduce(ground - outline[..., 2] + authored, axis=-1)
        return lift

    def sight_change(self, frames: Ints | int, offsets: Floats) -> tuple[Floats, Floats]:
        """Return the worst added shares, hidden and outside, `(...)`, of a body moved by `offsets`, `(..., 3)`."""
        source, rows = self.problem.source, self.rows[frames]
        hidden, outside = self.problem.sight(rows, source.samples[rows] + offsets[..., None, None, :])
        return (
            np.fmax.reduce(hidden - source.hidden[rows], axis=-1, initial=0.0),
            np.fmax.reduce(outside - source.outside[rows], axis=-1, initial=0.0),
        )


def with_height(across: Floats, height: Floats) -> Floats:
    """Join horizontal parts, `(..., 2)`, and heights, `(...)`, into vectors, `(..., 3)`."""
    return np.concatenate([across, height[..., None]], axis=-1)
