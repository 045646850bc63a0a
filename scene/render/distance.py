"""How far two versions of a shape lie from each other, when more subdivision is to count for nothing.

It is the distance from each one's points to the other's surface, less what smoothing the coarser one could explain.
Each point remembers the place where it last found the other surface. The distance to that place is never too small, so
only the points that seem to set a new record are looked up again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.arrays import Array

_BATCH = 256  # points that are looked up before the record is raised
_NEW_RECORD = 1.05  # times the old one


@dataclass
class Surface:
    """Points that are in no triangle belong to it too."""

    points: Array
    find_triangles: Callable[[], Array]

    @cached_property
    def triangles(self) -> Array:
        return self.find_triangles()

    @cached_property
    def loose(self) -> Array:
        return np.flatnonzero(np.bincount(self.triangles.ravel(), minlength=len(self.points)) == 0)

    @cached_property
    def slack(self) -> Array:
        """`(points,)`: how far smoothing could move each. For loose points, how far more of them could lie."""
        count, ends = len(self.points), self.triangles[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2)
        own, other = np.concatenate([ends, ends[:, ::-1]]).T
        pulls = [np.bincount(own, axis, count) for axis in (self.points[other] - self.points[own]).T]
        slack = np.linalg.norm(pulls, axis=0) / np.maximum(np.bincount(own, minlength=count), 1)
        if len(self.loose):
            slack[self.loose] = size_of(self.points[self.loose]) / len(self.loose) ** (1 / 3)
        return slack

    @cached_property
    def _tree(self) -> tuple[BVHTree, Array]:
        faces = np.concatenate([self.triangles, np.repeat(self.loose[:, None], 3, axis=1)])
        return BVHTree.FromPolygons(self.points.tolist(), faces.tolist(), all_triangles=True), faces

    def nearest(self, points: Array) -> tuple[Array, Array]:
        """For each of `(points, 3)`, three points of this surface, and their weights in its nearest place."""
        tree, faces = self._tree
        found = [tree.find_nearest(point) for point in points.tolist()]
        corners = faces[[each[2] or 0 for each in found]]
        first, second, third = self.points[corners].astype(float).swapaxes(0, 1)
        sides = np.stack([second - first, third - first], axis=2)
        places = np.array([each[0][:] if each[0] else (0, 0, 0) for each in found])
        shares = (np.linalg.pinv(sides, 1e-5) @ (places - first)[..., None])[..., 0]
        return corners, np.column_stack([1 - shares.sum(axis=1), shares])


class Distance:
    """Follows one pair of shapes through a shot. `worst` starts at a distance that is too small to matter."""

    def __init__(self, negligible: float) -> None:
        self.worst = negligible
        self._counts = (0, 0)
        self._places: list[tuple[Array, Array]] = []

    def grows(self, one: Surface, other: Surface) -> bool:
        """Whether the two are farther apart now than ever before."""
        before = self.worst
        coarse, fine = sorted((one, other), key=lambda each: len(each.points))
        if (counts := (len(coarse.points), len(fine.points))) != self._counts:
            self._counts, self._places = counts, [_by_number(*counts), _by_number(*counts[::-1])]

        def slack(rows: Array) -> Array:
            return coarse.slack[rows] if counts[0] < counts[1] else np.zeros(rows.shape)

        self._reach(coarse.points, fine, self._places[0], lambda rows, _: slack(rows))
        self._reach(fine.points, coarse, self._places[1], lambda _, corners: slack(corners).max(axis=1))
        return self.worst > before

    def _reach(
        self, points: Array, surface: Surface, places: tuple[Array, Array], slack: Callable[[Array, Array], Array]
    ) -> None:
        corners, weights = places

        def gaps(rows: Array) -> Array:
            own = corners.take(rows, axis=0)
            apart = np.einsum("pc,pcx->px", weights.take(rows, axis=0), surface.points.take(own, axis=0))
            apart -= points.take(rows, axis=0)
            lengths = np.sqrt(np.einsum("px,px->p", apart, apart))
            if len(far := np.flatnonzero(lengths > self.worst)):
                lengths[far] -= slack(rows[far], own[far])
            return lengths

        seeming = gaps(np.arange(len(points)))
        suspects = np.flatnonzero(seeming > self.worst * _NEW_RECORD)
        suspects, batch = suspects[np.argsort(-seeming[suspects])], _BATCH
        while len(suspects) and seeming[suspects[0]] > self.worst * _NEW_RECORD:
            rows, suspects, batch = suspects[:batch], suspects[batch:], 2 * batch
            corners[rows], weights[rows] = surface.nearest(points[rows])
            self.worst = max(self.worst, float(gaps(rows).max()))


def size_of(points: Array) -> float:
    """The diagonal of their box, or 0 if there is none."""
    if not len(points):
        return 0.0
    by_axis = np.ascontiguousarray(points.T)
    with np.errstate(all="ignore"):
        size = np.linalg.norm(np.fmax.reduce(by_axis, axis=1) - np.fmin.reduce(by_axis, axis=1))
    return float(size) if np.isfinite(size) else 0.0


def _by_number(count: int, others: int) -> tuple[Array, Array]:
    """A first guess: each point lies at the other shape's point of the same number."""
    corners = np.repeat(np.arange(count)[:, None] % others, 3, axis=1)
    return corners, np.tile(np.array([1, 0, 0], np.float32), (count, 1))
