"""Rule out most triangles of a large mesh, so that a tree need be built only of the rest.

The mesh is cut once into small connected patches. Two cannot cross if their boxes are apart. Nor can they if both
border on a third, all round which the surface faces much the same way, unless one has a rim that could be folded round.
"""

from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array, Ints, Mask, Singles

_EDGES_ACROSS, _MOST_PATCHES = 4, 1500
_ROUNDS = 4  # of planting. Each further shell of a solidified cloth needs one.
_FLAT = np.radians(85)


class Bounds(NamedTuple):
    """Of each patch on one frame: its box `(3, patches)`, its mean normal, and the widest angle from that."""

    low: Singles
    high: Singles
    normals: Singles
    angles: Singles


class Patches:
    def __init__(self, vertices: Singles, triangles: Array) -> None:
        self._triangles, size = triangles, len(vertices)
        start, end = triangles.ravel().astype(np.int64), triangles[:, [1, 2, 0]].ravel().astype(np.int64)
        grown = _grown(vertices, np.append(start, end), np.append(end, start))[triangles].min(axis=1)
        names, self._of_triangle, self._sizes = np.unique(grown, return_inverse=True, return_counts=True)
        self._order, self._starts = np.argsort(self._of_triangle), self._sizes.cumsum() - self._sizes
        of_corner = self._of_triangle.repeat(3)
        edges = np.minimum(start, end) * size + np.maximum(start, end)
        _, of_side, faces = np.unique(edges, return_inverse=True, return_counts=True)
        self._has_rim = (np.bincount(of_corner, faces[of_side] != 2) > 0) | (names < 0)
        count = len(names)
        at_vertex, patches = np.divmod(np.unique(start * count + of_corner), count)
        one, other = patches[_pairs_within(at_vertex)]
        self._borders = np.array(np.divmod(np.unique(one * count + other), count))  # each borders on itself too
        sides = _pairs_within(self._borders[0])
        self._middles, self._rings = self._borders[0, sides[0]], self._borders[1, sides]

    def fit(self, triangles: Array) -> bool:
        """Whether they still hold. A quad that folds may be split the other way, so its patch is always tested."""
        if triangles.shape != self._triangles.shape:
            return False
        changed = np.flatnonzero(triangles != self._triangles) // 3
        self._has_rim[self._of_triangle[changed]] = True
        return len(changed) < len(triangles) / 2

    def bounds(self, vertices: Singles, triangles: Array) -> Bounds:
        corners = np.ascontiguousarray(vertices.T).take(triangles.take(self._order, axis=0).T, axis=1)
        (ux, uy, uz), (vx, vy, vz) = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
        normals = _unit(np.array([uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx]))
        means = _unit(np.add.reduceat(normals, self._starts, axis=1))
        cosines = np.minimum.reduceat((normals * means.repeat(self._sizes, axis=1)).sum(axis=0), self._starts)
        low = np.minimum.reduceat(corners.min(axis=1), self._starts, axis=1)
        return Bounds(low, np.maximum.reduceat(corners.max(axis=1), self._starts, axis=1), means, _angles(cosines))

    def near_themselves(self, bounds: Bounds) -> Ints:
        """The triangles that may cross another of the same mesh."""
        if len(self._sizes) > 3 * _MOST_PATCHES:
            return np.arange(len(self._order))
        middle, beside = self._borders
        turns = _angles((bounds.normals[:, middle] * bounds.normals[:, beside]).sum(axis=0)) + bounds.angles[beside]
        is_flat = np.bincount(middle, turns > _FLAT) == 0
        reach = bounds.low[0, :, None] <= bounds.high[0]
        for axis in (1, 2):
            reach &= bounds.low[axis, :, None] <= bounds.high[axis]
        reach[*self._rings[:, is_flat[self._middles] & ~self._has_rim[self._rings].any(axis=0)]] = False
        return self._within((reach & reach.T).any(axis=0))

    def near(self, bounds: Bounds, tree: Any, box: Array) -> Ints:
        """The triangles that may cross another mesh, which has this tree and box."""
        is_near = ((box[1] >= bounds.low.T) & (box[0] <= bounds.high.T)).all(axis=1)
        low, high = bounds.low.T[is_near], bounds.high.T[is_near]
        radii = np.linalg.norm(high - low, axis=1) * 0.501
        hits = map(tree.find_nearest, ((low + high) / 2).tolist(), radii.tolist())
        is_near[is_near] = [hit[0] is not None for hit in hits]
        return self._within(is_near)

    def _within(self, chosen: Mask) -> Ints:
        return np.flatnonzero(chosen[self._of_triangle])


def _grown(vertices: Singles, start: Ints, end: Ints) -> Ints:
    """`(vertices,)`: patches grown along edges from the middle of each cell of a grid. -1 where none came."""
    across = max(_EDGES_ACROSS, round((len(vertices) / _MOST_PATCHES) ** 0.5) + 1)
    width = across * float(np.median(np.linalg.norm(vertices[start[::7]] - vertices[end[::7]], axis=1))) + 1e-9
    whole, part = np.divmod((vertices - vertices.min(axis=0)).astype(float) / width, 1)
    cells, patches = whole @ [1, 2**17, 2**34], np.full(len(vertices), -1)
    most_central = np.argsort(np.abs(part - 0.5).max(axis=1))
    for _ in range(_ROUNDS):
        free = most_central[patches[most_central] < 0]
        seeds = free[np.unique(cells[free], return_index=True)[1]]
        patches[seeds] = seeds
        for _ in range(across):
            still_free = patches[start] < 0
            start, end = start[still_free], end[still_free]
            np.maximum.at(patches, start, patches[end])
    return patches


def _pairs_within(groups: Ints) -> Ints:
    """`(2, pairs)`: every two rows, and each with itself, that are in the same group. `groups` is sorted."""
    first = groups.searchsorted(groups)
    sizes = groups.searchsorted(groups, "right") - first
    return np.array(
        [np.arange(len(groups)).repeat(sizes), np.arange(sizes.sum()) + (first + sizes - sizes.cumsum()).repeat(sizes)]
    )


def _unit(vectors: Singles) -> Singles:
    return vectors / np.maximum(np.sqrt(np.square(vectors).sum(axis=0)), np.float32(1e-20))


def _angles(cosines: Singles) -> Singles:
    return np.arccos(np.clip(cosines, -1, 1))
