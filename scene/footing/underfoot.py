"""What is under the shoes of a character that nobody has set up: the nearest surface of anything solid."""

import numpy as np

from ...checks.footing.performance import HIP, leg_lengths
from ...checks.footing.phases import detect_cuts, standing_level
from ...checks.footing.walkers import NEAR_OF_LEG, Foot, Walker
from ...core.arrays import Floats, Ints, Mask
from ...core.progress import Progress, Steps
from .followers import Follower
from .scenery import Scenery

_TOUCHING_OF_LEG = 0.018
_DEEPEST = 1e4
_RUN = 32  # frames
_UP = np.array([0.0, 0.0, 1.0])


def walker_of(follower: Follower, scenery: Scenery) -> Steps[Walker]:
    """Once the show has been played. Rays go in runs of frames, since ground that deforms has to be played again."""
    shoes, joints = follower.shoes.played(), np.array(follower.joints)
    leg, hips = float(np.median(leg_lengths(joints))), joints[:, :, HIP].mean(axis=1)
    clearance, drift, seat = np.empty(shoes.shape[:-1]), np.zeros(shoes.shape), np.empty(len(hips))
    for start in range(0, len(shoes), _RUN):
        run = np.arange(start, min(start + _RUN, len(shoes)))
        rows, points = run.repeat(shoes[0].size // 3), shoes[run].reshape(-1, 3)
        heights = _clearance(scenery, rows, points, leg)
        clearance[run], seat[run] = heights.reshape(clearance[run].shape), _distance(scenery, run, hips[run], -leg)
        if scenery.moves:
            drift[run] = scenery.drift(rows, points - heights[:, None] * _UP).reshape(drift[run].shape)
        yield Progress("Looking under the feet", start / len(shoes))

    steps = np.diff(shoes, axis=0, prepend=shoes[:1]) - drift
    travel = np.diff(hips, axis=0, prepend=hips[:1]) - np.median(drift, axis=(1, 2))
    cuts = detect_cuts(joints)
    steps[cuts], travel[cuts] = 0.0, 0.0
    return Walker(
        rig=follower.rig.name_full,
        leg=leg,
        has_named_legs=follower.has_named_legs,
        seated=(seat < NEAR_OF_LEG * leg).tolist(),
        travel=travel[:, :2].round(5).tolist(),
        feet=[_foot(name, shoes[:, at], clearance[:, at], steps[:, at], leg) for at, name in enumerate(follower.feet)],
    )


def _clearance(scenery: Scenery, rows: Ints, points: Floats, leg: float) -> Floats:
    """`(n,)`, negative under a surface. What touches the floor is not buried by a bench, a rug or water above it."""
    touching = _TOUCHING_OF_LEG * leg
    clearance = _distance(scenery, rows, points + touching * _UP, -_DEEPEST) - touching
    loose = np.flatnonzero(~(clearance < touching))
    above = _distance(scenery, rows[loose], points[loose], leg)
    is_under = (above < NEAR_OF_LEG * leg) | (np.isnan(clearance[loose]) & np.isfinite(above))
    clearance[loose[is_under]] = -above[is_under]
    return clearance


def _distance(scenery: Scenery, rows: Ints, points: Floats, reach: float) -> Floats:
    """`(n,)` to the first surface straight up, or down if `reach` is negative; NaN if there is none."""
    hits = scenery.first_hits(rows, points, points + reach * _UP)
    return np.where(np.isfinite(hits), hits * abs(reach), np.nan)


def _foot(name: str, shoe: Floats, clearance: Floats, steps: Floats, leg: float) -> Foot:
    """`shoe` and `steps` are `(frames, points, 3)`, and `clearance` is `(frames, points)`."""
    known = np.nan_to_num(clearance, nan=np.inf)
    lowest, band = known.min(axis=1), _TOUCHING_OF_LEG * leg
    level = standing_level(lowest)
    touches = known < band + (max(level, 0) if level < 2 * band else 0)  # a walk may be a little high throughout
    figures = {
        "lowest": lowest,
        "sole": np.sort(known, axis=1)[:, known.shape[1] // 3],
        "slip": _slip(steps[..., :2], touches & np.roll(touches, 1, axis=0)),
        "pace": np.linalg.norm(steps, axis=-1).min(axis=1),
        "rise": _rise(shoe[..., 2], steps[..., 2]),
    }
    return Foot(name=name, **{key: values.round(5).tolist() for key, values in figures.items()})  # type: ignore[typeddict-item]


def _slip(steps: Floats, touching: Mask) -> Floats:
    """The least that any place among the touching points moves. A foot that pivots has one that does not."""
    count = touching.sum(axis=1)
    mean = (steps * touching[..., None]).sum(axis=1) / np.maximum(count, 1)[:, None]
    spread = (np.linalg.norm(steps - mean[:, None], axis=-1) * touching).max(axis=1)
    slip = np.where(count > 0, (np.linalg.norm(mean, axis=-1) - spread).clip(0), np.nan)
    slip[0] = np.nan
    return slip


def _rise(heights: Floats, steps: Floats) -> Floats:
    """The step of whichever point is lowest, so that a foot which rolls from heel to toe has none."""
    return heights.min(axis=1) - (heights - steps).min(axis=1)
