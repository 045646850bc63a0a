"""How a stiff sole comes to rest on uneven ground. A slope is a rise along X and along Y, `(..., 2)`."""

import numpy as np

from ...core.arrays import Floats

STEEPEST = np.tan(np.radians(35))
"""No ankle is asked to tilt further."""

_AROUND = np.array([(0, 0), *((x, y) for x in range(-2, 3) for y in range(-2, 3) if x or y)])
_SEARCH_STEPS = (0.25, 0.08, 0.025, 0.008)
_PREFER_LEVEL = 0.02  # decides where the ground leaves the slope open, as on a ridge
_PLANE = 1e-4  # metres from a plane that count as on it


def centred(points: Floats) -> Floats:
    """Where `points`, `(..., points, 2 or 3)`, lie on the plan from their own middle: `(..., points, 2)`."""
    return points[..., :2] - points[..., :2].mean(axis=-2, keepdims=True)


def gaps_under(plan: Floats, ground: Floats, slope: Floats) -> Floats:
    """The air, `(..., points)`, under a sole with that slope once it touches.

    `plan`, `(..., points, 2)`, is centred. `ground`, `(..., points)`, is NaN where there is none.
    """
    rises = ground - (plan @ slope[..., None])[..., 0]
    return np.fmax.reduce(rises, axis=-1, keepdims=True) - rises


def gap_under(plan: Floats, ground: Floats, slope: Floats) -> Floats:
    """The mean of `gaps_under`, `(...)`."""
    return np.nan_to_num(_known_mean(gaps_under(plan, ground, slope)))


def resting_slope(plan: Floats, ground: Floats) -> Floats:
    """The slope that leaves the least air. On a plane it is the plane's; a sole whose middle is on a tread is level."""
    plan = np.broadcast_to(plan, (*ground.shape, 2))
    slope = _capped(_fitted(plan, ground))
    rough = gap_under(plan, ground, slope) > _PLANE
    if rough.any():
        slope[rough] = _searched(plan[rough], ground[rough], slope[rough])
    return slope


def above_plane(shoes: Floats, clearance: Floats) -> Floats:
    """The `clearance` of `shoes`, `(..., points, 3)`, square to the ground. NaN if that is rough, or too steep."""
    plan, ground = centred(shoes), shoes[..., 2] - clearance
    slope = _capped(_fitted(plan, ground))
    return clearance * np.where(gap_under(plan, ground, slope) <= _PLANE, normal_of(slope)[..., 2], np.nan)[..., None]


def normal_of(slope: Floats) -> Floats:
    normal = np.concatenate([-slope, np.ones_like(slope[..., :1])], axis=-1)
    return normal / np.linalg.norm(normal, axis=-1, keepdims=True)


def unevenness(clearance: Floats) -> Floats:
    """How far a shoe is from lying flat, `(...)`: the mean of its points' `clearance` above the least."""
    return np.nan_to_num(_known_mean(clearance) - np.fmin.reduce(clearance, axis=-1), nan=np.inf)


def _known_mean(values: Floats) -> Floats:
    counts = np.isfinite(values).sum(axis=-1)
    return np.nansum(values, axis=-1) / np.where(counts, counts, np.nan)


def _fitted(plan: Floats, ground: Floats) -> Floats:
    """By least squares. The points of a bare bone lie on a line, and leave it level across that."""
    known = np.isfinite(ground)[..., None]
    middle = (plan * known).sum(axis=-2, keepdims=True) / np.maximum(known.sum(axis=-2, keepdims=True), 1)
    rises = np.nan_to_num(ground - _known_mean(ground)[..., None])
    return (np.linalg.pinv((plan - middle) * known, 0.02) @ rises[..., None])[..., 0]


def _searched(plan: Floats, ground: Floats, slope: Floats) -> Floats:
    """The air is convex in the slope, so ever finer grids close in on the least."""
    size = np.linalg.norm(plan, axis=-1).mean(axis=-1, keepdims=True)
    for step in _SEARCH_STEPS:
        tried = _capped(np.concatenate([slope[:, None] + step * _AROUND, 0 * slope[:, None]], axis=1))
        costs = gap_under(plan[:, None], ground[:, None], tried) + _PREFER_LEVEL * size * np.linalg.norm(tried, axis=-1)
        slope = tried[np.arange(len(tried)), costs.argmin(axis=1)]
    return slope


def _capped(slope: Floats) -> Floats:
    return slope * STEEPEST / np.maximum(np.linalg.norm(slope, axis=-1, keepdims=True), STEEPEST)
