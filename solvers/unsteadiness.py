"""Trembling and jumps, told from honest movement.

Both take `(frames, points, 3)`, and answer with `(frames - 2 * MARGIN, points)`: the frames at each end are context.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arrays import Array

MARGIN = 6
_CALM_STEPS = 3  # on each side of a jump. Animation on twos or threes has as long a step among them.
_ABRUPT = 5.0  # a jump is so many times as long as any of those


def trembling(places: Array, times: int = 7) -> Array:
    """How far each point swings to and fro, where its acceleration reverses so many `times` in ten frames.

    A swing that takes more than four frames gives 0, and so does a single blow or jump.
    """
    pushes = np.diff(places, 2, axis=0)
    reversals = sliding_window_view(-_dot(pushes[1:], pushes[:-1]), 2 * MARGIN - 2, axis=0)
    lasting = np.sort(reversals, axis=-1)[..., -times]
    return np.sqrt(np.maximum(lasting, 0)) / 2


def jumps(places: Array) -> Array:
    """How far each point jumps onto each frame, apart from its steady movement.

    A jump takes one or two frames, or stays away for two and comes back. Before it and after it the point is calm.
    """
    steps = np.diff(places, axis=0)
    found = np.zeros((len(places) - 2 * MARGIN, places.shape[1]), places.dtype)
    pushes = np.diff(steps, axis=0)
    force = _dot(pushes, pushes)
    onto, before, earlier = (force[MARGIN - 2 - back : -MARGIN - back] for back in range(3))
    # Only these can be abrupt: a calm step differs from the one before it by at most twice its length.
    frames, points = np.nonzero(onto > ((_ABRUPT - 1) / 2) ** 2 * np.maximum(before, earlier))
    own = steps[frames[:, None] + np.arange(MARGIN - 1 - _CALM_STEPS, MARGIN + 2 + _CALM_STEPS), points[:, None]]
    for length in (1, 2, 3):
        first, last = _CALM_STEPS, _CALM_STEPS + length - 1
        odd = own[:, : last + 1 + _CALM_STEPS] - (own[:, first - 1, None] + own[:, last + 1, None]) / 2
        sizes = np.sqrt(_dot(odd, odd))
        size = np.minimum(sizes[:, first], sizes[:, last])
        is_jump = size > _ABRUPT * np.maximum(sizes[:, :first].max(axis=1), sizes[:, last + 1 :].max(axis=1))
        if length == 3:
            is_jump &= (_dot(odd[:, first], odd[:, last]) < 0) & (size > _ABRUPT * sizes[:, first + 1])
        found[frames, points] = np.maximum(found[frames, points], np.where(is_jump, size, 0))
    return found


def _dot(one: Array, other: Array) -> Array:
    return np.einsum("...i,...i", one, other)
