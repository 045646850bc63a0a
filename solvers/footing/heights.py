"""The heights of the body and all feet, solved together with SLSQP in overlapping windows.

The objective is quadratic and the constraints are linear, so gradient and Jacobian are exact.
SLSQP starts from a unit Hessian; the variables are changed so that this is the true one, and a
window then takes a few iterations instead of a hundred.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.optimize import minimize

from ...checks.footing.performance import ANKLE, HIP, bone_lengths
from ...core.arrays import Floats
from .corridor import Corridor
from .problem import Segment

_WINDOW_VARIABLES = 108
_SHORTEST_WINDOW = 15
_SETTLED = 2
"""Frames of the last window that each window starts from: they hand over height and velocity."""

_WEIGHT_OF_TARGET = 40.0
_WEIGHT_OF_LEVEL = 1e-4
_STIFFEST_KNEE = 8.0
_VELOCITY_SECONDS = 0.04
_BODY_SECONDS = 0.12
_FOOT_SECONDS = 0.07

_MM = 1000.0
_GIVE_MM = 0.002
_NEAR_MM = 2.0


@dataclass(frozen=True)
class _Wishes:
    """The objective's terms, frame by frame."""

    hessians: Floats
    """`(frames, tracks, tracks)` from the terms within one frame."""
    pulls: Floats
    """`(frames, tracks)` the same terms' negative gradient at zero."""
    velocity: Floats
    """`(tracks,)` weights."""
    acceleration: Floats
    """`(tracks,)` weights."""


def solve_heights(segment: Segment, corridor: Corridor, targets: Floats, heights: Floats) -> Iterator[int]:
    """Fill `heights`, `(frames, tracks)`, and yield the number of frames done after each window."""
    count, tracks = heights.shape
    wishes = _wishes(segment, targets)
    size = max(_SHORTEST_WINDOW, _WINDOW_VARIABLES // tracks)
    done = 0
    while done < count:
        window = slice(max(done - _SETTLED, 0), min(done + size, count))
        settled = heights[window.start : done].ravel()
        solved = _solve_window(*_objective(wishes, window), *_limits(corridor, window), settled)
        heights[done : window.stop] = solved.reshape(-1, tracks)
        done = count if window.stop == count else done + size // 2
        yield done


def _wishes(segment: Segment, targets: Floats) -> _Wishes:
    """Supporting feet want their targets, legs their authored bend, and all tracks no jitter."""
    feet = targets.shape[1]
    legs = np.column_stack([np.ones(feet), -np.eye(feet)])
    hessians = np.einsum("nf,fi,fj->nij", _knee_stiffness(segment.joints), legs, legs)
    weights = np.column_stack([np.full(len(segment), _WEIGHT_OF_LEVEL), _WEIGHT_OF_TARGET * segment.support])
    hessians += weights[:, :, None] * np.eye(feet + 1)
    seconds = np.array([_BODY_SECONDS, *[_FOOT_SECONDS] * feet])
    return _Wishes(
        hessians,
        pulls=weights * np.column_stack([segment.level, np.nan_to_num(targets)]),
        velocity=np.full(feet + 1, (_VELOCITY_SECONDS * segment.problem.brief.fps) ** 2),
        acceleration=(seconds * segment.problem.brief.fps) ** 4,
    )


def _knee_stiffness(joints: Floats) -> Floats:
    """Weigh each leg, `(frames, feet)`: the straighter it is, the more its knee would pop."""
    span = np.linalg.norm(joints[:, :, HIP] - joints[:, :, ANKLE], axis=-1)
    straightness = (span / bone_lengths(joints).sum(axis=-1)) ** 2
    stiffness: Floats = 1 / np.clip(4 * (1 - straightness), 1 / _STIFFEST_KNEE, 1.0)
    return stiffness


def _objective(wishes: _Wishes, window: slice) -> tuple[Floats, Floats]:
    """Return `H` and `g` of `x @ H @ x / 2 - g @ x`, for the window's flattened heights `x`."""
    frames = np.eye(window.stop - window.start)
    first, second = np.diff(frames, axis=0), np.diff(frames, 2, axis=0)
    hessian = np.kron(first.T @ first, np.diag(wishes.velocity))
    hessian += np.kron(second.T @ second, np.diag(wishes.acceleration))
    hessian += np.einsum("nm,nij->nimj", frames, wishes.hessians[window]).reshape(hessian.shape)
    return hessian, wishes.pulls[window].ravel()


def _limits(corridor: Corridor, window: slice) -> tuple[Floats, Floats]:
    """Return `A` and `b` of `A @ x >= b`, for the window's flattened heights `x`."""
    low, high = corridor.low[window], corridor.high[window]
    step = corridor.step[window.start : window.stop - 1]
    height = np.eye(low.size).reshape(*low.shape, -1)
    change = np.diff(height, axis=0)
    leg = height[:, :1] - height[:, 1:]
    rows = [
        (height, low),
        (-height, -high),
        (change, -step),
        (-change, -step),
        (leg, corridor.fold[window]),
        (-leg, -corridor.reach[window]),
    ]
    return (
        np.vstack([jacobian.reshape(-1, low.size) for jacobian, _ in rows]),
        np.concatenate([bound.ravel() for _, bound in rows]),
    )


def _solve_window(hessian: Floats, pull: Floats, jacobian: Floats, bound: Floats, settled: Floats) -> Floats:
    """Minimise over the heights that follow the `settled` ones, and return them."""
    old, new = slice(len(settled)), slice(len(settled), None)
    bound = bound - jacobian[:, old] @ settled
    binding = np.isfinite(bound) & jacobian[:, new].any(axis=1)
    jacobian, bound = jacobian[binding, new], bound[binding]

    factor = cholesky(hessian[new, new], lower=True)
    ideal: Floats = cho_solve((factor, True), pull[new] - hessian[new, old] @ settled)
    unwhiten = solve_triangular(factor, np.eye(len(factor)), lower=True).T
    detour = _shortest_detour(jacobian @ unwhiten, _MM * (jacobian @ ideal - bound) + _GIVE_MM)
    return ideal + unwhiten @ detour / _MM


def _shortest_detour(jacobian: Floats, margin: Floats) -> Floats:
    """Return the shortest `y` with `margin + jacobian @ y >= 0`.

    Few constraints ever bind, and SLSQP's cost grows with their number. So it is given those
    that nearly bind, and is run again with more if its answer breaks one of the rest.
    """
    detour = np.zeros(jacobian.shape[1])
    watched = margin < _NEAR_MM
    while True:
        detour = _slsqp(detour, jacobian[watched], margin[watched])
        left = margin + jacobian @ detour
        if (left[~watched] >= 0).all():
            return detour
        watched |= left < _NEAR_MM


def _slsqp(start: Floats, jacobian: Floats, margin: Floats) -> Floats:
    inequality = {"type": "ineq", "fun": lambda y: margin + jacobian @ y, "jac": lambda _: jacobian}
    result = minimize(
        lambda y: (y @ y / 2, y),
        start,
        jac=True,
        method="SLSQP",
        constraints=[inequality] if len(margin) else [],
        options={"maxiter": 20, "ftol": 1e-4},
    )
    return np.asarray(result.x, dtype=float)
