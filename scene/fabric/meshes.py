"""Evaluated meshes as triangles in the world, which outlast their depsgraph."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.arrays import Array, Floats, Ints, Singles
from ..shapes import read, world_vertices
from .patches import Bounds, Patches

NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])
_EVERY_WAY = [(x, y, z) for x in (-1.0, 0.9) for y in (-0.8, 1.1) for z in (-1.2, 0.7)]


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Singles  # (vertices, 3)
    triangles: Array  # (triangles, 3) indices of vertices
    patches: Patches | None = None  # a shortcut for finding its crossings

    @classmethod
    def of(cls, evaluated: Any) -> Self:
        """The faces of a mirrored object still face out."""
        data = evaluated.data
        if not data.polygons:
            return cls.joined([])
        triangles = corners_of(data)[read(data.loop_triangles, "loops", 3, dtype=np.int32)]
        return cls(world_vertices(evaluated), triangles[:, ::-1] if evaluated.matrix_world.is_negative else triangles)

    @classmethod
    def joined(cls, meshes: Sequence[Self]) -> Self:
        if len(meshes) == 1:
            return meshes[0]
        starts = np.cumsum([0, *(len(each.vertices) for each in meshes)])
        vertices = [np.empty((0, 3), np.float32), *(each.vertices for each in meshes)]
        triangles = [each.triangles + start for each, start in zip(meshes, starts, strict=False)]
        return cls(np.concatenate(vertices), np.concatenate([np.empty((0, 3), int), *triangles]))

    @cached_property
    def box(self) -> Singles:
        """`(2, 3)`: its low and high corner."""
        by_axis = np.ascontiguousarray(self.vertices.T)
        return np.array([by_axis.min(axis=1, initial=np.inf), by_axis.max(axis=1, initial=-np.inf)])

    @cached_property
    def tree(self) -> Any:
        # Rows as passing tuples: as lists, they would keep Python's garbage collector busier than the tree does.
        vertices, triangles = (zip(*each.T.tolist(), strict=True) for each in (self.vertices, self.triangles))
        return BVHTree.FromPolygons(list(vertices), list(triangles), all_triangles=True)

    def suspects(self, other: Self) -> Ints:
        """The triangles that may cross the other mesh, which may be this one."""
        if not self.patches:
            return np.arange(len(self.triangles))
        if other is self:
            return self.patches.near_themselves(self._bounds)
        return self.patches.near(self._bounds, other.tree, other.box)

    def part(self, triangles: Ints) -> Self:
        if len(triangles) == len(self.triangles):
            return self
        corners, is_used = self.triangles[triangles], np.zeros(len(self.vertices), bool)
        is_used[corners] = True
        return type(self)(self.vertices[is_used], (is_used.cumsum() - 1)[corners])

    @cached_property
    def _bounds(self) -> Bounds:
        assert self.patches
        return self.patches.bounds(self.vertices, self.triangles)

    @property
    def is_measurable(self) -> bool:
        """It has faces, and every vertex has a place."""
        return bool(np.isfinite(self.box).all())

    def is_like(self, other: Self) -> bool:
        return np.array_equal(self.vertices, other.vertices) and np.array_equal(self.triangles, other.triangles)

    def reaches(self, box: Array, margin: float = 0.0) -> bool:
        return bool((self.box[0] - margin <= box[1]).all() and (box[0] <= self.box[1] + margin).all())

    def corners(self, triangles: Array) -> Floats:
        """`(n, 3, 3)` of these triangles."""
        return self.vertices[self.triangles[triangles]].astype(float)

    def nearest(self, points: Array) -> tuple[Floats, Ints, Floats]:
        """For each of `(n, 3)`: the nearest place on the surface, its triangle, and the distance."""
        hits = [self.tree.find_nearest(point) for point in points.tolist()]
        places = np.array([hit[0][:] for hit in hits], float).reshape(-1, 3)
        return places, np.array([hit[2] for hit in hits], np.int64), np.array([hit[3] for hit in hits], float)

    def encloses(self, point: Array) -> bool:
        """Whether every way from `point` ends on the back of a face."""
        if not ((self.box[0] < point) & (point < self.box[1])).all():
            return False
        hits = ((self.tree.ray_cast(point.tolist(), way)[1], way) for way in _EVERY_WAY)
        return all(normal is not None and normal.dot(way) > 0 for normal, way in hits)


def corners_of(data: Any) -> Array:
    """`(corners,)`: the vertex at each corner of each face."""
    return read(data.attributes[".corner_vert"].data, "value", dtype=np.int32)


def face_starts_of(data: Any) -> Array:
    """`(faces,)`: the first corner of each face."""
    return read(data.polygons, "loop_start", dtype=np.int32)


def sides_of(datas: Iterable[Any]) -> Ints:
    """`(2, corners)`: the ends of each side of each face, with the meshes' vertices counted on as in `Mesh.joined`.

    A sewing spring is no side of a face. Where cloth tears, its vertices change and its sides stay.
    """
    sides, count = [np.empty((2, 0), np.int64)], 0
    for data in (each for each in datas if each.polygons):
        corners, starts = corners_of(data), face_starts_of(data)
        following = np.arange(1, len(corners) + 1)
        following[np.append(starts[1:], len(corners)) - 1] = starts
        sides.append(np.stack([corners, corners[following]]) + count)
        count += len(data.vertices)
    return np.concatenate(sides, axis=1)


def cross(one: Array, other: Array) -> Array:
    """Of `(..., 3)`. For a few vectors, `np.cross` spends far longer on its arguments than on the sums."""
    return one[..., NEXT] * other[..., _LAST] - one[..., _LAST] * other[..., NEXT]


def normals_of(corners: Floats) -> Floats:
    """`(n, 3)` of `(n, 3, 3)`, of unit length, or zero for a triangle with no area."""
    normals = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)


def spread(count: int, most: int) -> Ints:
    """Up to `most` indices, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.int64)


def closest(points: Array, among: Array) -> tuple[Floats, Ints]:
    """For each of `points`: the distance to the closest of `among`, and its index."""
    from scipy.spatial import KDTree  # only faults need SciPy, which is slow to import

    return KDTree(among).query(points)
