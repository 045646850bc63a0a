"""The heights and tilts of the body and all feet, solved together with SLSQP in overlapping windows.

A pose's variables are each track's height, and then each track's turn about X and Y away from the plan's tilt. Those
turns are small, so the objective is quadratic and the constraints are linear.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...checks.footing.performance import ANKLE, HIP, bone_lengths
from ...core.arrays import Floats, Mask
from .corridor import Corridor
from .plan import Plan
from .quadratic import least_quadratic
from .segment import Segment

_WINDOW_VARIABLES = 196
_SHORTEST_WINDOW = 14
_SETTLED = 2
"""Poses of the last window that each window starts from: they hand over height and velocity."""

_WEIGHT_OF_TARGET = 300.0
_WEIGHT_OF_SKIMMING = 20.0
_WEIGHT_OF_PATH = 0.3
_WEIGHT_OF_LEVEL = 1e-3
_SKIMMING_OF_LEG = 0.025
_STIFFEST_KNEE = 8.0
_VELOCITY_SECONDS = 0.04
_BODY_SECONDS = 0.12
_FOOT_SECONDS = 0.07
_TILT_SECONDS = 0.04

_LEVER_OF_LEG = 0.15  # a turn is counted in metres, at the end of this
_MOST_TURN = np.radians(2)
_NEAR_OF_LEG = 0.01


@dataclass(frozen=True)
class _Terms:
    """The objective and the constraints within one pose, `(poses, ...)`."""

    hessians: Floats
    """`(poses, variables, variables)`"""
    pulls: Floats
    """`(poses, variables)` the negative gradient at zero."""
    steady: Floats
    """`(poses, variables)` the values whose velocity and acceleration cost nothing."""
    velocity: Floats
    """`(variables,)` weights."""
    acceleration: Floats
    """`(variables,)` weights."""


def solve_heights(segment: Segment, plan: Plan, corridor: Corridor, heights: Floats, tilts: Floats) -> Iterator[int]:
    """Fill `heights`, `(poses, tracks)`, and `tilts`, `(poses, tracks, 3)`. Yield the poses done after each window."""
    count, tracks = heights.shape
    brief = segment.problem.brief
    free: Mask = np.r_[[True] * tracks, np.repeat([tracks > 3, *brief.ankles], 2)]
    terms, values = _objective_terms(segment, plan, free), np.zeros((count, free.sum()))
    size = max(_SHORTEST_WINDOW, _WINDOW_VARIABLES // values.shape[1])
    done = 0
    while done < count:
        window = slice(max(done - _SETTLED, 0), min(done + size, count))
        rows, bounds = _pose_limits(segment, plan, corridor, window)
        limits = _limits(rows[..., free], bounds, corridor, window)
        solved = least_quadratic(*_objective(terms, window), *limits, values[window.start : done].ravel())
        values[done : window.stop] = solved.reshape(-1, values.shape[1])
        done = count if window.stop == count else done + size // 2
        yield done
    every = np.zeros((count, len(free)))
    every[:, free] = values
    heights[:], tilts[:] = every[:, :tracks], plan.tilts
    tilts[..., :2] += every[:, tracks:].reshape(count, tracks, 2) / (_LEVER_OF_LEG * segment.leg_length)


def _rises(segment: Segment, track: int, reach: Floats) -> Floats:
    """Return how the variables raise points that lie `reach`, `(..., 3)`, from a track's pivot: `(..., variables)`."""
    tracks = segment.support.shape[1] + 1
    rows = np.zeros((*reach.shape[:-1], 3 * tracks))
    rows[..., track] = 1.0
    rows[..., tracks + 2 * track :][..., :2] = reach[..., 1::-1] * (1, -1) / (_LEVER_OF_LEG * segment.leg_length)
    return rows


def _legs(segment: Segment, poses: slice) -> Floats:
    """Return how the variables raise each hip above its ankle, `(poses, feet, variables)`."""
    rows = _rises(segment, 0, segment.joints[poses, :, HIP] - segment.hips[poses, None])
    feet = np.arange(rows.shape[1])
    rows[:, feet, feet + 1] = -1.0
    return rows


def _objective_terms(segment: Segment, plan: Plan, free: Mask) -> _Terms:
    """Supporting feet want their targets and tilts, legs their authored bend, and all tracks no jitter."""
    count, feet = segment.support.shape
    legs, stiffness = _legs(segment, slice(None))[..., free], _knee_stiffness(segment.joints)
    keep = np.fmax.reduce(plan.lifts, axis=-1) + segment.clearance
    skimming = _WEIGHT_OF_SKIMMING * np.exp(-np.square(segment.clearance / (_SKIMMING_OF_LEG * segment.leg_length)))
    grounded = np.where(np.isnan(keep), 0.0, np.where(segment.support, _WEIGHT_OF_TARGET, skimming))
    paths = plan.demand.paths
    targets = (grounded * np.nan_to_num(keep) + _WEIGHT_OF_PATH * paths[:, 1:]) / (grounded + _WEIGHT_OF_PATH)

    turns = np.column_stack([np.ones(count), 1 + grounded]).repeat(2, axis=1)
    weights = np.column_stack([np.full(count, _WEIGHT_OF_LEVEL), grounded + _WEIGHT_OF_PATH, turns])[:, free]
    wishes = np.column_stack([paths[:, 0], targets, 0 * turns])[:, free]
    untilted = -_LEVER_OF_LEG * segment.leg_length * plan.tilts[..., :2].reshape(count, -1)
    seconds = np.array([_BODY_SECONDS, *[_FOOT_SECONDS] * feet, *[_BODY_SECONDS] * 2, *[_TILT_SECONDS] * 2 * feet])
    return _Terms(
        np.einsum("nf,nfi,nfj->nij", stiffness, legs, legs) + weights[..., None] * np.eye(free.sum()),
        weights * wishes - np.einsum("nf,nfi->ni", stiffness * plan.hip_rise, legs),
        steady=np.hstack([paths, untilted])[:, free],
        velocity=((_VELOCITY_SECONDS * segment.rate) ** 2 * (np.arange(len(free)) <= feet))[free],
        acceleration=(seconds[free] * segment.rate) ** 4,
    )


def _knee_stiffness(joints: Floats) -> Floats:
    """Weigh each leg, `(poses, feet)`: the straighter it is, the more its knee would pop."""
    span = np.linalg.norm(joints[:, :, HIP] - joints[:, :, ANKLE], axis=-1)
    straightness = (span / bone_lengths(joints).sum(axis=-1)) ** 2
    stiffness: Floats = 1 / np.clip(4 * (1 - straightness), 1 / _STIFFEST_KNEE, 1.0)
    return stiffness


def _objective(terms: _Terms, window: slice) -> tuple[Floats, Floats]:
    """Return `H` and `g` of `x @ H @ x / 2 - g @ x`, for the window's flattened variables `x`."""
    poses = np.eye(window.stop - window.start)
    first, second = np.diff(poses, axis=0), np.diff(poses, 2, axis=0)
    calm = np.kron(first.T @ first, np.diag(terms.velocity)) + np.kron(second.T @ second, np.diag(terms.acceleration))
    own = np.einsum("nm,nij->nimj", poses, terms.hessians[window]).reshape(calm.shape)
    return calm + own, terms.pulls[window].ravel() + calm @ terms.steady[window].ravel()


def _pose_limits(segment: Segment, plan: Plan, corridor: Corridor, window: slice) -> tuple[Floats, Floats]:
    """Return `A`, `(poses, rows, variables)`, and `b` of `A @ x >= b` within each pose. The plan's tilts meet them."""
    low, high = corridor.low[window], corridor.high[window]
    count, tracks = low.shape
    heights, turns = np.split(np.tile(np.eye(3 * tracks), (count, 1, 1)), [tracks], axis=1)
    most = np.full(turns.shape[:2], _MOST_TURN * _LEVER_OF_LEG * segment.leg_length)
    legs = _legs(segment, window)
    limits = [(heights, low), (-heights, -high), (turns, -most), (-turns, -most)]
    limits += [(legs, corridor.fold[window]), (-legs, -corridor.reach[window])]
    for foot in range(tracks - 1):
        points = _rises(segment, foot + 1, plan.shoes[window, foot] - segment.joints[window, foot, None, ANKLE])
        lifts = np.nan_to_num(plan.lifts[window, foot], nan=-1e9)
        spare = lifts.max(axis=1, keepdims=True) - lifts
        floor = plan.corridor.low[window, foot + 1, None] - spare
        limits.append((points, np.where(spare < _NEAR_OF_LEG * segment.leg_length, floor, -np.inf)))
        limits.append((-points[np.arange(count), spare.argmin(axis=1), None], -high[:, [foot + 1]]))
    return np.concatenate([rows for rows, _ in limits], axis=1), np.hstack([bounds for _, bounds in limits])


def _limits(rows: Floats, bounds: Floats, corridor: Corridor, window: slice) -> tuple[Floats, Floats]:
    """Return `A` and `b` for the window's flattened variables: those of each pose, and the limits of speed."""
    count, _, variables = rows.shape
    poses, which = np.nonzero(np.isfinite(bounds))
    within = np.zeros((len(poses), count, variables))
    within[np.arange(len(poses)), poses] = rows[poses, which]
    tracks, steps = corridor.low.shape[1], slice(window.start, window.stop - 1)
    change = np.kron(np.diff(np.eye(count), axis=0), np.eye(tracks, variables))
    return (
        np.vstack([within.reshape(len(poses), -1), change, -change]),
        np.concatenate([bounds[poses, which], -corridor.fall[steps].ravel(), -corridor.rise[steps].ravel()]),
    )
