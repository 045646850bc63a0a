"""Which vertices of a mesh have gone through a surface.

The edges that pass through it part the mesh into regions. In each island one region is taken to be where it belongs,
and the others are counted from there. So a collider need not be closed, and its normals may face either way.
"""

from collections.abc import Callable

import numpy as np

from ...core.arrays import Array, Floats, Ints, Mask
from .cuts import Cuts
from .meshes import Mesh, closest

_SAME_PLACE = 2e-6  # as a share of the largest coordinate


class Regions:
    """`of_vertex` `(vertices,)` numbers them. `areas` are of their vertices that count."""

    def __init__(self, mesh: Mesh, cuts: Cuts | None, counts: Mask) -> None:
        self._mesh, self._cuts = mesh, cuts
        size = len(mesh.vertices)
        ends = np.array([mesh.triangles.ravel(), mesh.triangles[:, [1, 2, 0]].ravel()], np.int64)
        if cuts:
            suspects = np.flatnonzero(np.isin(ends, cuts.ends).any(axis=0))
            is_cut = np.isin(_keys(ends[:, suspects], size), _keys(cuts.ends.T, size))
            ends = np.delete(ends, suspects[is_cut | _leave_the_surface(mesh, cuts, ends[:, suspects])], axis=1)
        self.of_vertex = _components(ends, size)
        first, second, third = (mesh.vertices[corner] for corner in mesh.triangles.T)
        areas = np.linalg.norm(np.cross(second - first, third - first), axis=1)
        shares = np.bincount(mesh.triangles.ravel(), areas.repeat(3), size)
        self.areas = np.bincount(self.of_vertex, shares * counts)

    def astray(self, weights: Array) -> Mask:
        """`(regions,)`: those that lie beyond the surface, seen from the heaviest region of their island."""
        from scipy.sparse.csgraph import dijkstra

        if not (cuts := self._cuts) or not len(cuts.ends):
            return np.zeros(len(weights), bool)
        sides = self.of_vertex[cuts.ends]
        islands = _components(sides.T, len(weights))
        heaviest_first = np.argsort(-weights, kind="stable")
        homes = heaviest_first[np.unique(islands[heaviest_first], return_index=True)[1]]
        steps = dijkstra(_graph(sides.T, len(weights)), directed=False, indices=homes, unweighted=True, min_only=True)
        if not steps.any():
            return steps > 0
        # A region has come back out if it left the surface against the way in which the mesh went in nearby. One that
        # left it the same way went right through something thin.
        outward = np.where((steps[sides[:, 0]] <= steps[sides[:, 1]])[:, None], cuts.ends, cuts.ends[:, ::-1])
        near, far = self.of_vertex[outward].T
        start, along = self._mesh.vertices[outward[:, 0]], np.diff(self._mesh.vertices[outward], axis=1)[:, 0]
        ways = cuts.normals * np.sign(np.einsum("nk,nk->n", cuts.normals, along))[:, None]
        gone, edges = np.linalg.norm(cuts.places - start, axis=1), _keys(outward.T, len(self.of_vertex))
        entries, exits = _least_of_each(edges, gone), _least_of_each(edges, -gone)
        entries = entries[(steps[near[entries]] == 0) & (steps[far[entries]] > 0)]
        exits = exits[steps[far[exits]] > steps[near[exits]]]
        beside = entries[closest(cuts.places[exits], cuts.places[entries])[1]]
        return np.bincount(far[exits], np.einsum("nk,nk->n", ways[exits], ways[beside]), len(weights)) > 0

    def largest(self, count: int, figure: Callable[[Ints], float]) -> Floats:
        """`(regions,)`: a figure of the vertices of each of the largest regions, and 0 for the others."""
        figures = np.zeros(len(self.areas))
        for region in np.argsort(-self.areas)[:count]:
            figures[region] = figure(np.flatnonzero(self.of_vertex == region))
        return figures


def _leave_the_surface(mesh: Mesh, cuts: Cuts, ends: Ints) -> Mask:
    """Which of the edges `(2, n)` go to the far side from a vertex that lies on the surface.

    The tree may miss a triangle that barely touches, and one edge left whole would join both sides.
    """
    near = _SAME_PLACE * np.abs(mesh.box).max()
    heights = np.einsum("nek,nk->ne", mesh.vertices[cuts.ends] - cuts.places[:, None], cuts.normals)
    rows, on = np.nonzero(np.abs(heights) < near)
    to_far_side = np.zeros((len(mesh.vertices), 3))
    to_far_side[cuts.ends[rows, on]] = cuts.normals[rows] * np.sign(heights[rows, 1 - on])[:, None]
    return (np.einsum("enk,enk->en", mesh.vertices[ends[::-1]] - mesh.vertices[ends], to_far_side[ends]) > near).any(0)


def _keys(ends: Ints, size: int) -> Ints:
    """A number for each of the edges `(2, n)`, whichever way it runs."""
    return ends.min(axis=0) * size + ends.max(axis=0)


def _least_of_each(groups: Ints, values: Floats) -> Ints:
    order = np.argsort(values)
    return order[np.unique(groups[order], return_index=True)[1]]


def _graph(ends: Array, size: int) -> object:
    from scipy.sparse import csr_matrix  # only faults need SciPy, which is slow to import

    return csr_matrix((np.ones(ends.shape[1]), tuple(ends.astype(np.int32))), (size, size))


def _components(ends: Array, size: int) -> Ints:
    from scipy.sparse.csgraph import connected_components

    return connected_components(_graph(ends, size), directed=False)[1].astype(np.int64)
