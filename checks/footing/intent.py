"""What the result should do: the source, turned and carried as the brief says, and cleaned if that was asked."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...core.arrays import Floats, Ints, Mask
from .brief import Brief
from .performance import ANKLE, Performance, leg_lengths
from .phases import runs, segments

_SHORTEST_SWING_SECONDS = 0.1
_STILLNESS = 0.25  # of two points that are about as low, the one that moves less bears the weight
_CREEP_OF_LEG = 0.002  # a step on the spot makes progress too
_PACE_OF_MEAN = 0.8


@dataclass(frozen=True)
class Intent:
    placed: Performance
    """The source with the brief's heading and ride, but not yet moved."""
    planted: Mask
    """`(frames, feet)` it supports on this frame and on the last."""
    pivots: Ints
    """`(frames, feet)` the point of the shoe that bears the weight since the last frame."""
    steps: Floats
    """`(frames, feet, 2)` how far that point should go over its ground."""
    locks: Floats
    """`(frames, feet, 2)` the offsets that undo the source's slide; zero unless it is cleaned."""
    clearance: Floats
    """`(frames, feet)` what the whole shoe should have."""

    @classmethod
    def of(cls, brief: Brief, source: Performance) -> Self:
        planted = brief.support & np.roll(brief.support, 1, axis=0)
        planted[[0, *brief.cuts]] = False
        moves = over_ground(source)
        heights = source.outline_clearance + np.roll(source.outline_clearance, 1, axis=0)
        pivots = np.nan_to_num(heights + _STILLNESS * np.linalg.norm(moves, axis=-1), nan=np.inf).argmin(axis=-1)
        steps = at_pivots(moves, pivots) @ heading_matrices(brief.heading)[:, :2, :2].swapaxes(1, 2)
        intent = cls(
            placed(source, brief.heading, brief.ride),
            planted,
            pivots,
            steps,
            np.zeros_like(steps, np.float64),
            source.lowest,
        )
        return intent._cleaned(brief) if brief.clean else intent

    def _cleaned(self, brief: Brief) -> Self:
        """Each stance stays where it was on average, and comes down by its usual clearance."""
        slides = self.steps * self.planted[..., None]
        fixes = np.zeros((*self.planted.shape, 3))
        for rows in segments(brief.cuts, len(fixes)):
            paces = pace(travel(self.placed.joints[rows]), brief.support[rows])
            for foot, own in enumerate(fixes[rows].swapaxes(0, 1)):
                spans = stances(brief.support[rows, foot], brief.fps)
                for span in spans:
                    slid = slides[rows][span, foot].cumsum(axis=0)
                    own[span, :2] = slid.mean(axis=0) - slid
                    own[span, 2] = -np.nanmedian(self.clearance[rows][span, foot])
                own[:] = bridged(own, spans, paces[:, foot])
        clearance = np.maximum(self.clearance + fixes[..., 2], 0.0)
        return replace(self, steps=self.steps - slides, locks=fixes[..., :2], clearance=clearance)


def placed(source: Performance, heading: Floats, ride: Floats) -> Performance:
    """The character turned about its hips by `heading`, `(frames,)`, and shifted by `ride`, `(frames, 3)`."""
    if not heading.any() and not ride.any():
        return source
    turns, hips = heading_matrices(heading).swapaxes(1, 2), source.hips[:, None]

    def moved(points: Floats) -> Floats:
        flat = points.reshape(len(points), points[0].size // 3, 3)
        return ((flat - hips) @ turns + hips + ride[:, None]).reshape(points.shape)

    names = ("joints", "soles", "outlines", "samples", "arms", "rests")
    fields: dict[str, Any] = {name: moved(getattr(source, name)) for name in names}
    return replace(source, **fields)


def heading_matrices(heading: Floats) -> Floats:
    """`(..., 3, 3)` of turns about the vertical, `(...)`."""
    cosine, sine, zero = np.cos(heading), np.sin(heading), np.zeros_like(heading)
    return np.stack([cosine, -sine, zero, sine, cosine, zero, zero, zero, zero + 1], -1).reshape(*zero.shape, 3, 3)


def over_ground(played: Performance) -> Floats:
    """`(frames, feet, points, 2)` how far each point of a shoe has gone over its ground since the last frame."""
    return (np.diff(played.outlines, axis=0, prepend=played.outlines[:1]) - played.ground_steps)[..., :2]


def at_pivots(values: Floats, pivots: Ints) -> Floats:
    """Pick one point, `(...)`, of each shoe's `values`, `(..., points, n)`."""
    return np.take_along_axis(values, pivots[..., None, None], axis=-2)[..., 0, :]


def stances(support: Mask, rate: float) -> list[slice]:
    """One foot's stances, at `rate` rows a second. Two that are parted by a mere flicker count as one."""
    merged: list[slice] = []
    for run in runs(support):
        if merged and run.start - merged[-1].stop <= max(1, round(_SHORTEST_SWING_SECONDS * rate)):
            merged[-1] = slice(merged[-1].start, run.stop)
        else:
            merged.append(run)
    return merged


def travel(joints: Floats) -> Floats:
    """`(frames, feet)` how far each ankle has come on the plan. It always grows."""
    ankles = joints[:, :, ANKLE, :2]
    steps = np.linalg.norm(np.diff(ankles, axis=0, prepend=ankles[:1]), axis=-1)
    return (steps + _CREEP_OF_LEG * leg_lengths(joints).mean()).cumsum(axis=0)


def pace(travelled: Floats, support: Mask) -> Floats:
    """`travel` without its peaks. What changes at this pace waits for the foot to leave, and is then even."""
    steps = np.diff(travelled, axis=0, prepend=0.0)
    for foot in range(support.shape[1]):
        for swing in runs(~support[:, foot]):
            own = steps[swing.start : swing.stop + 1, foot]
            np.minimum(own, _PACE_OF_MEAN * own.mean(), out=own)
    return steps.cumsum(axis=0)


def bridged(values: Floats, spans: list[slice], along: Floats) -> Floats:
    """`values`, `(frames, n)`, within `spans`, and between those a straight line against `along`, `(frames,)`."""
    if not spans:
        return values
    known = np.r_[tuple(spans)]
    return np.column_stack([np.interp(along, along[known], column[known]) for column in values.T])
