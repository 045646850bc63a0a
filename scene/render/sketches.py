"""A frame of everything that moves, small enough to keep for every frame, and a file to keep it in."""

from collections.abc import Hashable, Sequence
from typing import IO, NamedTuple

import numpy as np

from ...core.arrays import Array, Singles

_POINTS = 256  # for each part


class Sketch(NamedTuple):
    """Its subjects are the parts, and then the solids.

    A part with many points is drawn by the centres of runs of them, so every point counts, and no distance between two
    sketches is larger than the true one.
    """

    parts: Singles  # (parts, _POINTS, 3)
    corners: Singles  # (solids, 4, 3)
    counts: Array  # (parts,) of points

    def distances(self, other: "Sketch") -> Array:
        """`(subjects,)`: how far each has moved. It is NaN where the two have no point in common."""
        parts = np.where(self.counts == other.counts, _farthest(self.parts, other.parts), np.nan)
        return np.concatenate([parts, _farthest(self.corners, other.corners)])

    def has_other_points(self, other: "Sketch") -> Array:
        """`(subjects,)`."""
        pairs = ((self.parts, other.parts), (self.corners, other.corners))
        parts, solids = ((np.isnan(one) != np.isnan(two)).any(axis=(1, 2)) for one, two in pairs)
        return np.concatenate([parts | (self.counts != other.counts), solids])


def sketch(parts: Sequence[Singles], corners: Singles) -> Sketch:
    return Sketch(
        np.array([_centres(points) for points in parts], np.float32).reshape(-1, _POINTS, 3),
        corners,
        np.array([len(points) for points in parts], np.int64),
    )


def _centres(points: Singles) -> Array:
    if not len(points):
        return np.full((_POINTS, 3), np.nan)
    edges = np.arange(_POINTS + 1, dtype=np.int64) * len(points) // _POINTS
    if len(points) <= _POINTS:
        return points[edges[:-1]]
    with np.errstate(all="ignore"):
        return np.add.reduceat(points, edges[:-1], dtype=float) / np.diff(edges)[:, None]


def _farthest(here: Array, there: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.sqrt(np.fmax.reduce(np.square(here - there).sum(axis=-1), axis=-1))


class Shelf:
    """Arrays that wait in a file for a later pass."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._places: dict[Hashable, tuple[int, list[tuple[np.dtype[np.generic], tuple[int, ...], int]]]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._places

    def put(self, key: Hashable, arrays: Sequence[Array]) -> None:
        self._places[key] = self._file.seek(0, 2), [(each.dtype, each.shape, each.nbytes) for each in arrays]
        self._file.writelines(each.tobytes() for each in arrays)

    def get(self, key: Hashable) -> list[Array]:
        start, layouts = self._places[key]
        self._file.seek(start)
        return [np.frombuffer(self._file.read(size), dtype).reshape(shape) for dtype, shape, size in layouts]
