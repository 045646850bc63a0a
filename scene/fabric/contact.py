"""One fabric against one other mesh, or against itself, through a shot."""

import numpy as np

from ...core.arrays import Array, Ints, Mask
from ..shapes import transformed
from .depths import Crossing, crossing_of
from .memory import digest
from .meshes import Mesh, closest, spread

_WITNESSES = 64


class Contact:
    """Made at rest. What crosses there is authored, and counts no more than the vertices that the user exempts."""

    def __init__(self, mesh: Mesh, other: Mesh, exempt: Mask, theirs_exempt: Mask, *, is_collider: bool) -> None:
        self._counts, self._theirs_count = ~exempt, ~theirs_exempt
        self._mesh, self._other = mesh, other
        self._matrix: Array | None = None
        inside = _inside(mesh, other, spread(len(exempt), _WITNESSES)) if is_collider else None
        # A fabric that starts wholly inside is in a room, whose walls it can still cross.
        self._is_solid = inside is not None and len(inside) < min(len(exempt), _WITNESSES)
        everything = np.ones_like(exempt), np.ones_like(theirs_exempt)
        strays = inside if self._is_solid else None
        if authored := crossing_of(mesh, other, *everything, is_solid=self._is_solid, strays=strays):
            self._counts[mesh.triangles[authored.triangles]] = False
        self.is_excused = not (self._counts.all() and self._theirs_count.all())

    @property
    def digest(self) -> bytes:
        """Of what it has learnt at rest."""
        return digest(self._counts, self._theirs_count, bytes([self._is_solid]))

    def crossing(self, mesh: Mesh, other: Mesh, matrix: Array | None = None) -> Crossing | None:
        """`matrix` places a collider."""
        self._carry(mesh, other)
        found = None
        if self._counts.any():
            strays = None if matrix is None else self._strays(mesh, other, matrix)
            theirs = self._counts if mesh is other else self._theirs_count
            found = crossing_of(mesh, other, self._counts, theirs, is_solid=self._is_solid, strays=strays)
        self._mesh, self._other, self._matrix = mesh, other, matrix
        return found

    def follow(self, mesh: Mesh, other: Mesh, matrix: Array | None) -> None:
        """In place of `crossing`, on a frame whose figures are known. It reads no triangles."""
        self._carry(mesh, other)
        self._mesh, self._other, self._matrix = mesh, other, matrix

    def _carry(self, mesh: Mesh, other: Mesh) -> None:
        self._counts = _carried(self._counts, self._mesh, mesh)
        self._theirs_count = _carried(self._theirs_count, self._other, other)

    def _strays(self, mesh: Mesh, other: Mesh, matrix: Array) -> Ints:
        """With no triangle crossing, a piece of fabric lies wholly on one side, so a few vertices can speak for it."""
        witnesses = np.flatnonzero(self._counts)
        witnesses = witnesses[spread(len(witnesses), _WITNESSES)]
        if self._has_passed(mesh, other, matrix, witnesses):
            return witnesses
        return _inside(mesh, other, witnesses) if self._is_solid else witnesses[:0]

    def _has_passed(self, mesh: Mesh, other: Mesh, matrix: Array, witnesses: Ints) -> bool:
        """Whether most have gone through a collider between two frames. Only one that keeps its shape can tell."""
        if self._matrix is None or any(
            len(now.vertices) != len(then.vertices) for now, then in ((mesh, self._mesh), (other, self._other))
        ):
            return False
        moved = matrix @ np.linalg.pinv(self._matrix)
        before, now = transformed(self._mesh.vertices[witnesses], moved), mesh.vertices[witnesses]
        near = ((np.maximum(before, now) >= other.box[0]) & (np.minimum(before, now) <= other.box[1])).all(axis=1)
        if near.mean() <= 0.5:
            return False
        if np.abs(transformed(self._other.vertices, moved) - other.vertices).max() > 1e-5 * np.abs(other.box).max():
            return False
        steps = now - before
        hits = map(other.tree.ray_cast, before.tolist(), steps.tolist(), np.linalg.norm(steps, axis=1).tolist())
        return sum(hit[0] is not None for hit in hits) > len(witnesses) / 2 and not mesh.tree.overlap(other.tree)


def _inside(mesh: Mesh, other: Mesh, witnesses: Ints) -> Ints:
    if not mesh.reaches(other.box):
        return witnesses[:0]
    return witnesses[[other.encloses(point) for point in mesh.vertices[witnesses]]]


def _carried(mask: Mask, then: Mesh, now: Mesh) -> Mask:
    """Where a mesh tears or is built anew, each vertex takes after the closest of the frame before."""
    if len(now.vertices) == len(mask):
        return mask
    return np.ones(len(now.vertices), bool) if mask.all() else mask[closest(now.vertices, then.vertices)[1]]
