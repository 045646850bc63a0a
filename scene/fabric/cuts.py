"""Where the triangles of two meshes, or of one, pass through each other."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from .meshes import NEXT, Mesh, cross, normals_of

_ON_THE_RIM = 1e-9  # as a share of a triangle, so that no edge slips between two of them


class Cuts(NamedTuple):
    """Edges that pass through triangles, with a row for each pair of triangles in which that happens."""

    pairs: Ints  # (cuts,) the row of that pair
    ends: Ints  # (cuts, 2) the edge's vertices
    places: Floats  # (cuts, 3)
    normals: Floats  # (cuts, 3) of the triangle that it passes through


class Meeting(NamedTuple):
    """`pairs` `(n, 2)` of triangles cross. `cuts` are of the first mesh's edges, and `stabs` of the other's."""

    pairs: Ints
    cuts: Cuts
    stabs: Cuts


def meeting_of(mesh: Mesh, other: Mesh) -> Meeting | None:
    """None if nothing crosses. A mesh that crosses itself has each pair both ways round."""
    if not mesh.reaches(other.box) or not len(suspects := mesh.suspects(other)):
        return None
    part = mesh.part(suspects)
    found = part.tree.overlap(part.tree) + _folded_fans(part) if mesh is other else part.tree.overlap(other.tree)
    if not found:
        return None
    pairs = np.array(found, np.int64)
    if mesh is other:
        pairs = suspects[np.unique(np.concatenate([pairs, pairs[:, ::-1]]), axis=0)]
    else:
        pairs[:, 0] = suspects[pairs[:, 0]]
    cuts, stabs = _cuts(mesh, other, pairs), _cuts(other, mesh, pairs[:, ::-1])
    if not len(real := np.union1d(cuts.pairs, stabs.pairs)):
        return None
    return Meeting(pairs[real], *(each._replace(pairs=real.searchsorted(each.pairs)) for each in (cuts, stabs)))


def _folded_fans(mesh: Mesh) -> list[tuple[int, int]]:
    """The pairs of triangles round each vertex where one is turned over. The tree misses some that share a corner."""
    corners = np.ascontiguousarray(mesh.triangles.T)
    first, second, third = np.ascontiguousarray(mesh.vertices.T).take(corners, axis=1).transpose(1, 0, 2)
    normals = cross((second - first).T, (third - first).T).T
    sums = np.array([np.bincount(corners.ravel(), np.tile(axis, 3)) for axis in normals], np.float32)
    folded = corners[(sums.take(corners, axis=1) * normals[:, None]).sum(axis=0) < 0]
    if not len(folded):
        return []
    fans = defaultdict(list)
    for corner, triangle in zip(*np.nonzero(np.isin(corners, folded)), strict=True):
        fans[corners[corner, triangle]].append(triangle)
    return [pair for fan in fans.values() for pair in combinations(fan, 2)]


def _cuts(mesh: Mesh, other: Mesh, pairs: Ints) -> Cuts:
    own, theirs = mesh.corners(pairs[:, 0]), other.corners(pairs[:, 1])
    normals = normals_of(theirs)
    heights = np.einsum("nck,nk->nc", own - theirs[:, :1], normals)
    # An edge that only ends on a corner of the triangle is its neighbour, even across a seam that is not welded.
    is_joined = (own[:, :, None] == theirs[:, None]).all(axis=-1).any(axis=-1)
    rows, first = np.nonzero(((heights >= 0) != (heights[:, NEXT] >= 0)) & ~is_joined & ~is_joined[:, NEXT])
    second = (first + 1) % 3
    share = heights[rows, first] / (heights[rows, first] - heights[rows, second])
    places = own[rows, first] + share[:, None] * (own[rows, second] - own[rows, first])
    round_it = theirs[rows] - places[:, None]
    areas = np.einsum("nck,nk->nc", cross(round_it, round_it[:, NEXT]), normals[rows])
    hit = areas.min(axis=1, initial=np.inf) >= -_ON_THE_RIM * areas.sum(axis=1)
    ends = mesh.triangles[pairs[rows, :1], np.column_stack([first, second])].astype(np.int64)
    return Cuts(rows[hit], ends[hit], places[hit], normals[rows[hit]])


def overlaps(own: Floats, theirs: Floats) -> Floats:
    """`(n,)`: the shortest move that parts each of two triangles `(n, 3, 3)`, by the theorem of separating axes."""
    sides, others = own[:, NEXT] - own, theirs[:, NEXT] - theirs
    across = cross(sides[:, :, None], others[:, None]).reshape(-1, 9, 3)
    axes = np.concatenate([across, normals_of(own)[:, None], normals_of(theirs)[:, None]], axis=1)
    first, second = (each @ axes.transpose(0, 2, 1) for each in (own - own[:, :1], theirs - own[:, :1]))
    spans = np.minimum(first.max(axis=1) - second.min(axis=1), second.max(axis=1) - first.min(axis=1))
    lengths = np.linalg.norm(axes, axis=-1)
    moves = np.divide(spans, lengths, out=np.full_like(spans, np.inf), where=lengths > 1e-20)
    return np.maximum(moves.min(axis=1, initial=np.inf), 0)
