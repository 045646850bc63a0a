"""Timing of movements, and the joint gap that a movement will open.

Bullet carries a body one substep ahead of its moving control, so a joint opens by about its own travel in a
substep. Weight and inertia add a little. The weights of that model are fitted to playback, joint by joint.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from ..core.arrays import Floats

TIMING_STEP = 0.05
# The margin is the worst under-prediction seen in a sample, and the next movement may be worse than the sample.
MARGIN_FACTOR = 2.0
LEAST_MARGIN_MM = 0.05
# Under these peaks of exertion, a figure neither spins nor twists.
_CALM = np.array([np.inf, np.inf, np.inf, 40.0, 5.0])
_TELLING_SHARE = 0.5


def eased(elapsed: Floats, duration: float) -> Floats:
    """Return the share done at each elapsed time, starting and ending at rest."""
    return np.asarray((1 - np.cos(np.pi * np.clip(elapsed / duration, 0, 1))) / 2)


def carried(elapsed: Floats, duration: float, ramp: float) -> Floats:
    """Return the share done of a walk that gathers speed for ``ramp`` seconds, keeps it, and loses it again."""
    ramp = min(ramp, duration / 2)
    elapsed = np.clip(elapsed, 0, duration)

    def since(start: float) -> Floats:
        time = np.maximum(elapsed - start, 0)
        rising = np.minimum(time, ramp)
        return np.asarray((rising - np.sin(np.pi * rising / ramp) * ramp / np.pi) / 2 + time - rising)

    return (since(0) - since(duration - ramp)) / (duration - ramp)


def peak_speed(length: float, duration: float, ramp: float) -> float:
    """Return the top speed of a carried walk."""
    return length / (duration - min(ramp, duration / 2))


def shortest_walk(length: float, speed: float, ramp: float) -> float:
    """Return the shortest duration in which a carried walk has its full ramps and stays within a speed."""
    return max(length / speed + ramp, 2 * ramp)


def rounded_up(seconds: float) -> float:
    """Return the next time that a person would write."""
    return round(math.ceil(seconds / TIMING_STEP - 1e-9) * TIMING_STEP, 2)


def shortest_passing(duration: float, passes: Callable[[float], bool], longest: float) -> float | None:
    """Return the shortest round duration above ``duration`` that passes, or None if ``longest`` does not."""
    failing, passing = math.floor(duration / TIMING_STEP + 1e-9), math.ceil(longest / TIMING_STEP)
    if not passes(passing * TIMING_STEP):
        return None
    while passing - failing > 1:
        middle = (failing + passing) // 2
        failing, passing = (failing, middle) if passes(middle * TIMING_STEP) else (middle, passing)
    return round(passing * TIMING_STEP, 2)


def nearest_free(start: float, length: float, busy: list[tuple[float, float]], last: float) -> float | None:
    """Return the start nearest to ``start`` at which ``length`` seconds meet no busy span and end by ``last``."""
    starts = [rounded_up(end) for _, end in busy] + [-rounded_up(length - begin) for begin, _ in busy]
    free = [
        at
        for at in starts
        if 0 <= at <= last - length + 1e-9 and not any(overlap((at, at + length), span) for span in busy)
    ]
    return min(free, key=lambda at: (round(abs(at - start), 6), -at), default=None)


def overlap(one: tuple[float, float], other: tuple[float, float]) -> bool:
    """Tell whether two spans of time share more than an instant."""
    return min(one[1], other[1]) - max(one[0], other[0]) > 1e-6  # rounding in sums of seconds


def exertion(anchor: Floats, angles: Floats, fps: float, *, on_pin: bool = False) -> Floats:
    """Return (frames, 5): one, a joint's speed, its acceleration, and its figure's spin and twist.

    ``anchor`` is the joint's (frames, 3) path and ``angles`` the figure's (frames, 2) turn and incline, from rest.
    Spin is the square of the turn's rate, and twist the product of both rates. A joint ``on_pin`` may slide across
    the figure's plane.
    """

    def rate(path: Floats) -> Floats:
        return np.diff(path, axis=0, prepend=path[:1]) * fps

    velocity = rate(anchor)
    if on_pin:
        across = np.column_stack([-np.sin(angles[:, 0]), np.cos(angles[:, 0]), np.zeros(len(angles))])
        velocity -= across * np.sum(velocity * across, axis=1, keepdims=True)
    speed, acceleration = np.linalg.norm([velocity, rate(rate(anchor))], axis=-1)
    turning, bowing = rate(angles).T
    return np.stack([np.ones(len(anchor)), speed, acceleration, turning**2, np.abs(turning * bowing)], axis=-1)


@dataclass(frozen=True)
class GapModel:
    """One joint's gap in millimetres: at rest, per m/s, per m/s² and per (rad/s)² of spin and of twist."""

    rest_mm: float
    per_speed: float
    per_acceleration: float
    per_spin: float
    per_twist: float

    def gap_mm(self, exerted: Floats) -> Floats:
        """Predict (frames,) gaps from a (frames, 5) exertion."""
        return exerted @ np.array(astuple(self))

    @classmethod
    def fitted(cls, trials: Sequence[tuple[Floats, Floats]], limit_mm: float) -> "GapModel":
        """Fit to movements, each a (frames, 5) exertion and the (frames,) gaps that were measured.

        Spin and twist do next to nothing until they suddenly tear a joint open, which no line fits. So the other
        weights are fitted to calm movements, and these two are the least that predict every tear.
        """
        from scipy.optimize import nnls  # checking a book must not wait for SciPy to load

        def calm(exerted: Floats, columns: slice) -> bool:
            return bool(np.all(exerted.max(axis=0)[columns] < _CALM[columns]))

        smooth = [trial for trial in trials if calm(trial[0], slice(3, None))]
        exerted, gap_mm = (np.concatenate(column) for column in zip(*smooth, strict=True))
        near = gap_mm <= max(2 * limit_mm, gap_mm.min())
        weights = np.r_[nnls(exerted[near, :3], gap_mm[near])[0], 0, 0]
        for column in (3, 4):
            tears = [
                (gap_mm.max() - (exerted @ weights).max()) / exerted[:, column].max()
                for exerted, gap_mm in trials
                if calm(exerted, slice(column + 1, None)) and not calm(exerted, slice(column, column + 1))
                if gap_mm.max() > _TELLING_SHARE * limit_mm and (exerted @ weights).max() <= limit_mm
            ]
            weights[column] = max([0, *tears])
        return cls(*np.round(weights, 4).tolist())


def under_prediction_mm(predicted_mm: Floats, measured_mm: Floats, limit_mm: float) -> Floats:
    """Return the errors that a margin must cover, from the (n,) peaks of n movements.

    Those are the errors of movements that might be accepted, and that come anywhere near the limit.
    """
    return (measured_mm - predicted_mm)[(predicted_mm <= limit_mm) & ~(measured_mm <= _TELLING_SHARE * limit_mm)]


def margin_mm(errors_mm: Floats) -> float:
    """Return how far under the limit to plan."""
    return round(max(MARGIN_FACTOR * float(np.max(errors_mm, initial=0)), LEAST_MARGIN_MM), 3)
