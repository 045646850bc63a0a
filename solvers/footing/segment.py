"""The stretch between two cuts, which is solved as one. A pose that is held for several frames counts once."""

from functools import cached_property

import numpy as np

from ...checks.footing.intent import pace, stances, travel
from ...checks.footing.limits import CORRECTION_SPEED, OCCLUSION, PENETRATION, SUPPORT
from ...checks.footing.performance import ANKLE, REGIONS, leg_lengths
from ...core.arrays import Floats, Ints
from .problem import Ground, Lesson, Problem, tilted, with_height

_SLACK_OF_SUPPORT = 0.2
_SLACK_OF_PENETRATION = 0.4
_SPEED_OF_LIMIT = 0.9
_LEVEL_SECONDS = 0.25


class Segment:
    """Every array begins with `(poses,)`."""

    def __init__(self, problem: Problem, span: slice, lesson: Lesson) -> None:
        """Take the rows in `span`. Where subjects have limits of their own, the plan keeps to the tightest."""
        self.problem, brief, intent = problem, problem.brief, problem.intent
        rows, frames = brief.poses(span)
        self.rows, self.rate = rows, brief.pose_rate(span)
        self.lengths = np.diff(rows, append=span.stop)
        """For how many frames each pose is held."""
        self.support, self.resting = brief.support[rows], brief.resting[rows]
        self.stances = [stances(support, self.rate) for support in self.support.T]
        self.joints, self.hips = intent.placed.joints[rows], intent.placed.hips[rows]
        self.shoes, self.shoe_clearance = intent.placed.outlines[rows], intent.placed.outline_clearance[rows]
        self.clearance, self.locks, self.pivots = intent.clearance[rows], intent.locks[rows], intent.pivots[rows]
        self.steps, self.rest_error = intent.steps[rows], lesson.rest_error[rows]
        self._warp, self._protrusion = lesson.warp[rows], lesson.protrusion[rows]
        self.tilt_error, self.haste = lesson.tilt_error[rows], lesson.haste[rows[1:]]
        self.spans, self.misses = (lesson.shortest[rows], lesson.longest[rows]), lesson.misses[rows]
        self.last_depth = None if lesson.depth is None else lesson.depth[rows]
        self.blocked = np.maximum.reduceat(lesson.blocked[span], rows - span.start, axis=0)
        self.travel = travel(self.joints)
        self.pace = pace(self.travel, self.support)
        self.leg_length = float(leg_lengths(self.joints).mean())

        support, sinking = (brief.bounds(limit, brief.feet).min() / 1000 for limit in (SUPPORT, PENETRATION))
        self.slack = min(_SLACK_OF_SUPPORT * support, _SLACK_OF_PENETRATION * sinking)
        """How far a supporting shoe may be from its target."""
        speed = _SPEED_OF_LIMIT * brief.bounds(CORRECTION_SPEED, ("body", *brief.feet)).min()
        self.strides = speed * frames[:-1] / brief.fps
        """`(poses - 1,)` how far a correction may change by the next pose, beyond what the ground demands."""
        self.stride = speed / self.rate
        """The same, on average."""
        self.most_hidden = brief.bounds(OCCLUSION, REGIONS).min() / 100

    def __len__(self) -> int:
        """Count the poses."""
        return len(self.rows)

    def poses_in(self, seconds: float) -> int:
        """Return the number of poses in so many seconds, and at least one."""
        return max(1, round(seconds * self.rate))

    def shift_at(self, depth: Floats) -> Floats:
        """Return the horizontal offsets, `(..., 2)`, at the depths `(...)`."""
        return self.problem.brief.move[:2] + depth[..., None] * self.problem.brief.depth_axis

    @cached_property
    def level(self) -> Floats:
        """`(poses,)` roughly how much higher the new ground is.

        It is followed along the path, so that a ramp is climbed and a bridge is walked under.
        """
        level = np.empty(len(self))
        move, soles = self.problem.brief.move, self.problem.intent.placed.soles[self.rows]
        floor = soles[..., 2] - self.problem.source.clearance[self.rows]
        current, every = float(move[2]), self.poses_in(_LEVEL_SECONDS)
        for pose in range(0, len(self), every):
            rises = self.problem.ground(np.full(len(floor[pose]), self.rows[pose]), soles[pose] + (*move[:2], current))
            rises -= floor[pose]
            if np.isfinite(rises).any():
                current = float(np.nanmean(rises))
            level[pose : pose + every] = current
        return level

    def ask(self, about: Ground, poses: Ints, points: Floats, shift: Floats) -> Floats:
        """Ask about the place under each of `points`, `(..., 3)`, once they are shifted.

        `poses`, `(...)`, and the horizontal `shift`, `(..., 2)`, are broadcast with them.
        """
        across = points[..., :2] + shift
        shape = across.shape[:-1]
        up = np.broadcast_to(points[..., 2] + self.level[poses], shape)
        answer = about(np.broadcast_to(self.rows[poses], shape).ravel(), with_height(across, up).reshape(-1, 3))
        return answer.reshape(*shape, *answer.shape[1:])

    def ground_under(self, poses: Ints, points: Floats, shift: Floats) -> Floats:
        """Return the terrain's height, `(..., points)`, under shoes, `(..., points, 3)`, each with its own shift."""
        return self.ask(self.problem.ground, poses[..., None], points, shift[..., None, :])

    def tilted_shoes(self, tilts: Floats) -> Floats:
        """Return the shoes, `(poses, feet, points, 3)`, turned about their ankles by `tilts`, `(poses, feet, 3)`."""
        return tilted(self.shoes + self._warp, self.joints[:, :, ANKLE], tilts)

    def lifts(self, shoes: Floats, shifts: Floats) -> Floats:
        """Return the rise, `(poses, feet, points)`, at which each point of the shifted `shoes` touches the ground."""
        ground = self.ground_under(np.arange(len(self))[:, None], shoes, shifts)
        return ground - shoes[..., 2] + self._protrusion[..., None]

    def targets(self, lifts: Floats) -> Floats:
        """Return the rise, `(poses, feet)`, that gives a supporting shoe its clearance; NaN for the others."""
        return np.where(self.support, np.fmax.reduce(lifts, axis=-1) + self.clearance, np.nan)

    def sight_change(self, poses: Ints, offsets: Floats) -> tuple[Floats, Floats]:
        """Return the worst added shares, hidden and outside, of a body moved by `offsets`, `(poses, 3)`."""
        placed, lengths = self.problem.intent.placed, self.lengths[poses]
        rows = np.concatenate(
            [first + np.arange(count) for first, count in zip(self.rows[poses], lengths, strict=True)]
        )
        hidden, outside = self.problem.sight(rows, placed.samples[rows] + offsets.repeat(lengths, 0)[:, None, None])
        return (
            np.fmax.reduce(hidden - placed.hidden[rows], axis=None, initial=0.0),
            np.fmax.reduce(outside - placed.outside[rows], axis=None, initial=0.0),
        )
