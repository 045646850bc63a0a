"""Objects as things to cast rays at. Each has a surface in its own space, read when a ray first comes near."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Ints
from ..shapes import transformed
from ..view.opacity import Opacity
from ..view.surfaces import Surface

_MARGIN = 1e-4
_MOST_PAIRS = 100_000
_NEARBY, _NEAREST = 512, 8  # vertices


@dataclass(frozen=True)
class Solid:
    surface: Callable[[], Surface]
    opacities: tuple[Opacity, ...]  # none if it stops every ray
    matrix: Floats  # (4, 4)
    corners: Floats  # (8, 3) of its bounding box, in its own space

    def steps_since(self, earlier: "Solid", points: Floats, *, reshaped: bool) -> Floats:
        """How far the places `points`, `(n, 3)`, on its surface have come since it was `earlier`."""
        local = transformed(points, np.linalg.inv(self.matrix))
        if reshaped:
            local = local - _deformation(earlier.surface().vertices, self.surface().vertices, local)
        return points - transformed(local, earlier.matrix)


class Solids:
    """Several solids, as they stand on one frame."""

    def __init__(self, solids: Sequence[Solid]) -> None:
        matrices = np.array([solid.matrix for solid in solids]).reshape(-1, 4, 4)
        solid = np.abs(np.linalg.det(np.nan_to_num(matrices))) > 0  # what is scaled to nothing stops no ray
        self._solids = [each for each, keep in zip(solids, solid, strict=True) if keep]
        self._inverses = np.linalg.inv(matrices[solid])
        corners = transformed(np.array([each.corners for each in self._solids]).reshape(-1, 8, 3), matrices[solid])
        self._low, self._high = corners.min(axis=1) - _MARGIN, corners.max(axis=1) + _MARGIN

    def first_hits(self, starts: Floats, ends: Floats) -> Floats:
        """How far along each line, `(n, 3)` to `(n, 3)`, the first surface is: `(n,)` from 0 to 1, or infinite."""
        hits = np.full(len(starts), np.inf)
        for index, lines in self._near(starts, ends):
            origins = transformed(starts[lines], self._inverses[index])
            steps, solid = transformed(ends[lines], self._inverses[index]) - origins, self._solids[index]
            hits[lines] = np.fmin(hits[lines], solid.surface().cast(origins, steps, solid.opacities, reach=1))
        return hits

    def _near(self, starts: Floats, ends: Floats) -> Iterator[tuple[int, Ints]]:
        """Each solid whose box some lines cross, with those lines."""
        if not self._solids or not len(starts):
            return
        starts, ends = starts.T.copy(), ends.T.copy()  # NumPy is many times quicker along a long last axis
        low, high = np.minimum(starts, ends).min(axis=1), np.maximum(starts, ends).max(axis=1)
        nearby = np.flatnonzero(((self._low <= high) & (self._high >= low)).all(axis=1))
        ways = ends - starts
        pace = 1 / np.where(ways == 0, 1e-30, ways)
        batch = max(_MOST_PAIRS // starts.shape[1], 1)
        for first in range(0, len(nearby), batch):
            some = nearby[first : first + batch]
            at_low = (self._low[some, :, None] - starts) * pace
            at_high = (self._high[some, :, None] - starts) * pace
            enter, leave = np.minimum(at_low, at_high).max(axis=1), np.maximum(at_low, at_high).min(axis=1)
            crossed = np.maximum(enter, 0) <= np.minimum(leave, 1)
            for row in np.flatnonzero(crossed.any(axis=1)):
                yield int(some[row]), np.flatnonzero(crossed[row])


def _deformation(before: Floats, after: Floats, points: Floats) -> Floats:
    """The step at `points`, `(n, 3)`, fitted to that of the nearest vertices. A mesh that is made anew has none."""
    if before.shape != after.shape:
        return np.zeros_like(points)
    nearby = np.argsort(np.square(after - points.mean(axis=0)).sum(axis=1))[:_NEARBY]
    nearest = nearby[np.argsort(np.square(after[nearby] - points[:, None]).sum(axis=-1))[:, :_NEAREST]]
    places, steps = after[nearest].astype(float), (after - before)[nearest].astype(float)
    middle, step = places.mean(axis=1, keepdims=True), steps.mean(axis=1, keepdims=True)
    return (step + (points[:, None] - middle) @ np.linalg.pinv(places - middle, 0.05) @ (steps - step))[:, 0]
