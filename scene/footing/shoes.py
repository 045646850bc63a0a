"""The points that stand for a whole shoe."""

import numpy as np

from ...core.arrays import Floats, Ints

POINTS = 32
_MOST_CORNERS = 20
_PARTS = 8  # a point is the mean of so many vertices, which lets it lie anywhere on the sole of a box
_UNDERSIDE_OF_SIZE = 0.06
_TIE = 0.999  # so that rounding does not choose between equals
_BEARINGS = np.arange(24) * np.pi / 12 + 0.01
_OUTWARDS = np.vstack(
    [np.column_stack([np.cos(_BEARINGS), np.sin(_BEARINGS), np.full(24, -down)]) for down in (1.5, 0.4, 5, 20, -0.05)]
)


def outline_of(foot: Floats) -> Ints:
    """`(points, parts)` of a standing foot's vertices, `(n, 3)`: its corners, and points between them on its sole."""
    outermost = (foot @ _OUTWARDS.T).argmax(axis=0)
    corners = outermost[_spread(foot[outermost], foot[outermost[:1]], _MOST_CORNERS - 1)]
    corners = np.unique(np.append(corners, outermost[0]))
    heights = foot[corners, 2] - foot[corners, 2].min()
    low = corners[heights <= max(_UNDERSIDE_OF_SIZE * np.ptp(foot, axis=0).max(), np.sort(heights)[:4].max())]
    first, second = (low[each, None, None] for each in np.triu_indices(len(low)))
    between = np.where(np.tri(_PARTS, dtype=bool), first, second).reshape(-1, _PARTS)
    more = between[_spread(foot[between].mean(axis=1), foot[corners], POINTS - len(corners))]
    return np.vstack([np.repeat(corners[:, None], _PARTS, axis=1), more])


def _spread(points: Floats, taken: Floats, count: int) -> list[int]:
    """Pick `count` of `points`, each the furthest from all that were taken before it."""
    apart, chosen = np.linalg.norm(points[:, None] - taken, axis=-1).min(axis=1), []
    for _ in range(count):
        chosen.append(int((apart >= _TIE * apart.max()).argmax()))
        apart = np.minimum(apart, np.linalg.norm(points - points[chosen[-1]], axis=-1))
    return chosen
