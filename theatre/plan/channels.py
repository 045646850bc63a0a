"""A channel is one thing that cues move, such as a puppet's turn, as a function of time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats
from ...solvers.planner import eased
from ..book.cues import Cue

# From (n,) seconds since the move began, and its duration, to (n, k) values.
Course = Callable[[Floats, float], Floats]


@dataclass(frozen=True, eq=False)
class Move:
    """`key` is the cue's key that sets this move's duration; None for a held touch, which lasts until its release."""

    cue: Cue
    start: float
    duration: float
    course: Course
    key: str | None = "duration"

    @property
    def span(self) -> tuple[float, float]:
        return self.start, self.start + self.duration


@dataclass(frozen=True, eq=False)
class Channel:
    initial: Floats
    moves: tuple[Move, ...] = ()

    def sample(self, times: Floats) -> Floats:
        """(n, k) values at (n,) rising times. Each move holds its last value until the next one starts."""
        values = np.tile(self.initial, (len(times), 1))
        edges = [*np.searchsorted(times, [move.start for move in self.moves]).tolist(), len(times)]
        for move, first, last in zip(self.moves, edges, edges[1:], strict=False):
            if first < last:
                values[first:last] = move.course(
                    np.minimum(times[first:last] - move.start, move.duration), move.duration
                )
        return values

    def at(self, time: float) -> Floats:
        return self.sample(np.array([time]))[0]

    def adding(self, move: Move) -> "Channel":
        return replace(self, moves=tuple(sorted((*self.moves, move), key=lambda each: each.start)))

    def replacing(self, old: Move, new: Move) -> "Channel":
        return replace(self, moves=tuple(new if each is old else each for each in self.moves))

    def easing(self, cue: Cue, goal: Floats, start: float | None = None) -> "Channel":
        """With one more move: from wherever the channel is, to (k,) `goal`."""
        start = cue.at if start is None else start
        return self.adding(Move(cue, start, cue.duration, through(np.array([self.at(start), goal]))))

    def retimed(self, move: Move, start: float, duration: float) -> "Channel":
        """With `move` timed otherwise, and nothing after it."""
        return replace(
            self, moves=(*self.moves[: self.moves.index(move)], replace(move, start=start, duration=duration))
        )


def through(stops: Floats) -> Course:
    """A smooth course through (stops, k) values, evenly spaced in time, that never overshoots one."""
    if len(stops) > 2:
        return timed(range(len(stops)), stops)

    def course(elapsed: Floats, duration: float) -> Floats:
        share = eased(elapsed, duration) if duration else np.ones(len(elapsed))
        return stops[0] + (stops[1] - stops[0]) * share[:, None]

    return course


def timed(times: Sequence[float], stops: Floats) -> Course:
    """A monotone cubic course from rest to rest, through (stops, k) values at times that rise from 0.

    The times are stretched to the move's duration.
    """
    knots = np.array(times, dtype=float)
    spans, steps = np.diff(knots)[:, None], np.diff(stops, axis=0)
    before, after = (steps / spans)[:-1], (steps / spans)[1:]
    early, late = 2 * spans[1:] + spans[:-1], spans[1:] + 2 * spans[:-1]
    onward = before * after > 0
    slopes = np.zeros_like(stops)
    slopes[1:-1] = onward * (early + late) * before * after / np.where(onward, early * after + late * before, 1)

    def course(elapsed: Floats, duration: float) -> Floats:
        reached = elapsed / duration * knots[-1]
        leg = np.clip(np.searchsorted(knots, reached, side="right") - 1, 0, len(steps) - 1)
        done = (reached - knots[leg])[:, None] / spans[leg]
        bend = spans[leg] * done * (1 - done) * (slopes[leg] * (1 - done) - slopes[leg + 1] * done)
        return stops[leg] + steps[leg] * done**2 * (3 - 2 * done) + bend

    return course
