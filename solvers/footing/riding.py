"""Where a turn, and ground that moves, take the whole character."""

import numpy as np

from ...checks.footing.intent import heading_matrices
from ...checks.footing.performance import Performance
from ...core.arrays import Floats, Mask
from .problem import Ground


def follow(
    source: Performance, support: Mask, move: Floats, turn: float, drift: Ground | None
) -> tuple[Floats, Floats]:
    """Return a brief's `heading` and `ride`. `drift` is None where all ground stands still.

    The hips make their own steps over the old ground, turned, and the new ground takes them along. In the air they keep
    the speed that it gave them.
    """
    hips = source.hips
    heading = np.full(len(hips), turn)
    if not drift:
        return heading, (hips - hips[0]) @ (heading_matrices(heading[0]) - np.eye(3)).T
    ride = np.zeros_like(hips)
    old = new = np.zeros(4)
    for row in range(1, len(hips)):
        facing = heading_matrices(heading[row - 1])
        if support[row].any():
            old = _motion(source.outlines[row, support[row]] - hips[row], source.ground_steps[row, support[row]])
        step = facing @ (hips[row] - hips[row - 1] - old[:3])
        if support[row].any():
            shoes = (source.outlines[row, support[row]] - hips[row]) @ facing.T
            points = (shoes + hips[row - 1] + ride[row - 1] + move + step + new[:3]).reshape(-1, 3)
            new = _motion(shoes, drift(np.full(len(points), row), points).reshape(shoes.shape))
        heading[row] = heading[row - 1] + new[3] - old[3]
        ride[row] = ride[row - 1] + step + new[:3] - (hips[row] - hips[row - 1])
    return heading, ride


def _motion(shoes: Floats, steps: Floats) -> Floats:
    """Return the ground's step at the hips, and then its turn, `(4,)`, from `steps` under `shoes`, `(feet, points, 3)`.

    Medians leave out the part of a shoe that hangs over other ground.
    """
    apart, gained = np.diff(shoes[..., :2], axis=1), np.diff(steps[..., :2], axis=1)
    lengths = np.square(apart).sum(axis=-1)
    rates = (apart[..., 0] * gained[..., 1] - apart[..., 1] * gained[..., 0])[lengths > 0] / lengths[lengths > 0]
    turn = float(np.median(rates)) if len(rates) else 0.0
    at_hips = steps - turn * np.cross((0, 0, 1), shoes)
    return np.append(np.median(at_hips, axis=1).mean(axis=0), turn)
