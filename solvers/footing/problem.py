"""What the solver is given and what it answers. Lengths are real metres, in world space."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from ...checks.footing.brief import Brief
from ...checks.footing.intent import Intent
from ...checks.footing.performance import Performance
from ...core.arrays import Floats, Ints, Mask

Ground = Callable[[Ints, Floats], Floats]
"""Rows `(n,)` and points `(n, 3)` to what is asked about the surface under each; NaN where there is none."""

Sight = Callable[[Ints | int, Floats], tuple[Floats, Floats]]
"""Rows `(...)` and points `(..., regions, points, 3)` to the shares hidden and outside, each `(..., regions)`."""


@dataclass(frozen=True)
class Problem:
    """A performance, where it is to go, and the means to ask about that place."""

    source: Performance
    brief: Brief
    depths: Floats
    """`(depths,)` the evenly spaced candidates along the depth axis, with 0 in the middle."""
    ground: Ground
    """The terrain's height, `(n,)`."""
    drift: Ground
    """How far the terrain has moved since the last row, `(n, 3)`; never NaN."""
    surface: Ground
    """The height, `(n,)`, of the terrain or any other object just below."""
    sight: Sight

    @cached_property
    def intent(self) -> Intent:
        """What the judge will hold the answer to."""
        return Intent.of(self.brief, self.source)


@dataclass(frozen=True)
class Correction:
    """How the body, the feet and the hands are moved from where the intent's placed source has them."""

    body: Floats
    """`(frames, 3)` at the middle of the hips."""
    feet: Floats
    """`(frames, feet, 3)` at the ankles."""
    tilts: Floats
    """`(frames, 1 + feet, 3)` rotation vectors of the body and of each foot, about those same points."""
    hands: Floats
    """`(frames, arms, 3)` at the wrists, beyond where the body takes them."""

    @classmethod
    def level(cls, body: Floats, feet: Floats, arms: int) -> Self:
        """Tilt nothing, and let the hands go with the body."""
        return cls(body, feet, np.zeros((len(body), 1 + feet.shape[1], 3)), np.zeros((len(body), arms, 3)))

    @classmethod
    def joined(cls, pieces: list[Self], lengths: Ints) -> Self:
        """Put the poses of consecutive segments together, and hold each for its number of frames."""
        names = [field.name for field in fields(cls)]
        return cls(*(np.concatenate([getattr(piece, name) for piece in pieces]).repeat(lengths, 0) for name in names))


@dataclass(frozen=True)
class Lesson:
    """What replays through the real rig have shown that the arrays did not."""

    warp: Floats
    """`(frames, feet, points, 3)` where each shoe's skin came out, from where a stiff one would be, before its tilt."""
    protrusion: Floats
    """`(frames, feet)` how much further the skin then stood out beyond the shoe's outline."""
    rest_error: Floats
    """`(frames, rests)` how much higher each hand, knee or seat came out."""
    tilt_error: Floats
    """`(frames, feet, 3)` how far that warp turns the part of the sole that is down."""
    haste: Floats
    """`(frames, 1 + feet)` how much of the step to each frame the plan must leave unused, as it came out too fast."""
    shortest: Floats
    """`(frames, feet)` the least that a hip may be from its ankle, where the knee popped."""
    longest: Floats
    """`(frames, feet)` and the most, there and where it locked."""
    excess: Floats
    """`(frames, feet)` by what share the last proposal broke a foot's limits here."""
    misses: Ints
    """`(frames, feet)` how many proposals have done little better than the one before. The foothold is to blame."""
    blocked: Mask
    """`(frames, depths)` the candidates that hid too much of the character, or where no foothold would do."""
    depth: Floats | None = None
    """`(frames,)` that of the last proposal, for which all this was learnt."""

    @classmethod
    def none(cls, problem: Problem) -> Self:
        """Return the lesson of no replay at all."""
        frames, feet = shape = problem.brief.support.shape
        return cls(
            warp=np.zeros(problem.source.outlines.shape),
            protrusion=np.zeros(shape),
            rest_error=np.zeros(problem.brief.resting.shape),
            tilt_error=np.zeros((*shape, 3)),
            haste=np.zeros((frames, 1 + feet)),
            shortest=np.zeros(shape),
            longest=np.full(shape, np.inf),
            excess=np.full(shape, np.inf),
            misses=np.zeros(shape, np.int64),
            blocked=np.zeros((frames, len(problem.depths)), bool),
        )


class NoAnswerError(Exception):
    """There is nothing to propose: a foot has no ground, or a leg cannot reach it."""

    def __init__(self, check: str, foot: int, rows: Ints, shortfall: float | None = None) -> None:
        """Name the limit that binds, where it binds, and by how many metres if that is known."""
        super().__init__(check)
        self.check, self.foot, self.rows, self.shortfall = check, foot, rows, shortfall


def with_height(across: Floats, height: Floats) -> Floats:
    """Join horizontal parts, `(..., 2)`, and heights, `(...)`, into vectors, `(..., 3)`."""
    return np.concatenate([across, height[..., None]], axis=-1)


def matrices_of(turns: Floats) -> Floats:
    """Return `(..., 3, 3)` for rotation vectors, `(..., 3)`."""
    if not turns.size:
        return np.zeros((*turns.shape, 3))
    matrices: Floats = Rotation.from_rotvec(turns.reshape(-1, 3)).as_matrix().reshape(*turns.shape, 3)
    return matrices


def tilted(points: Floats, pivot: Floats, turn: Floats) -> Floats:
    """Turn `points`, `(..., points, 3)`, about `pivot`, `(..., 3)`, by a rotation vector, `(..., 3)`."""
    return (points - pivot[..., None, :]) @ matrices_of(turn).swapaxes(-1, -2) + pivot[..., None, :]


def shortest_turn(start: Floats, end: Floats) -> Floats:
    """Return the rotation vector, `(..., 3)`, that takes one direction to another."""
    axis = np.cross(start, end)
    sine = np.linalg.norm(axis, axis=-1, keepdims=True)
    turn: Floats = axis / np.maximum(sine, 1e-30) * np.arctan2(sine, (start * end).sum(axis=-1, keepdims=True))
    return turn
