"""How much longer a fabric's edges are than at rest."""

from typing import Any

import numpy as np

from ...core.arrays import Array, Singles
from ..shapes import read
from .memory import digest


def edges_of(data: Any) -> Array:
    """`(2, edges)` of a simulated mesh. Beside faces, a loose edge is a sewing spring, and is left out."""
    ends = read(data.edges, "vertices", 2, dtype=np.int32)
    in_faces = np.unique(read(data.loops, "edge_index", dtype=np.int32))
    return (ends[in_faces] if len(in_faces) else ends).T.copy()


class Edges:
    """`ends` is `(2, edges)`. The growth of an edge shorter than `shortest` is taken as a share of that length.

    By default it is half the median, since a sliver says nothing about the fabric.
    """

    def __init__(self, ends: Array, vertices: Array, shortest: float | None = None) -> None:
        self.ends = ends
        self.rest = self.lengths(vertices)
        if shortest is None:
            shortest = float(np.median(self.rest)) / 2 if len(self.rest) else 0
        self._base = np.maximum(self.rest, shortest + 1e-9)

    @property
    def digest(self) -> bytes:
        return digest(self.ends, self.rest, self._base)

    def lengths(self, vertices: Array) -> Array:
        """`(..., edges)` from `(..., vertices, 3)`."""
        by_axis = np.ascontiguousarray(vertices.T)  # so that each vertex is fetched for all frames at once
        with np.errstate(all="ignore"):
            x, y, z = np.square(by_axis.take(self.ends[0], axis=1) - by_axis.take(self.ends[1], axis=1))
            return np.ascontiguousarray(np.sqrt(x + y + z).T)

    def stretch(self, vertices: Array) -> Array:
        """`(..., edges)`: 0 at rest, and 1 at twice the length."""
        with np.errstate(all="ignore"):
            return (self.lengths(vertices) - self.rest) / self._base

    def at_vertices(self, stretch: Array, count: int) -> Singles:
        """`(count,)`: the worst of `(edges,)` at each vertex."""
        worst = np.zeros(count, np.float32)
        for end in self.ends:
            np.fmax.at(worst, end, stretch)
        return worst
