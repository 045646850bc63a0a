"""An evaluated mesh, and the two ways to find where lines of sight meet it.

Projecting its triangles needs no preparation, which suits a mesh that deforms. A tree answers in the same time however
large the mesh, which suits one that stays as it is or has many instances. The view check and the footing
solver both look through these, so they agree on what hides a subject.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.arrays import Floats, Ints, Mask
from ..shapes import read
from .opacity import Cutout, Opacity

_PAIRS_AT_ONCE = 500_000
_SAME_PLACE = 2e-6  # as a share of the largest coordinate
# What things cost, in units of the time to project one triangle.
_COST_TO_PROJECT, _COST_OF_A_RAY, _COST_TO_BUILD = 1500, 15, 8
_EVERY_WAY = [(x, y, z) for x in (-1.0, 0.9) for y in (-0.8, 1.1) for z in (-1.2, 0.7)]
_BOX_CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T


class Surface:
    """Valid for as long as Blender does not evaluate `mesh` again."""

    def __init__(self, mesh: Any) -> None:
        self._mesh = mesh
        self.vertices = read(mesh.attributes["position"].data, "vector", 3)
        self._corners = read(mesh.attributes[".corner_vert"].data, "value", dtype=np.int32)
        along_axes = np.ascontiguousarray(self.vertices.T)
        self._bounds = np.array([along_axes.min(axis=1), along_axes.max(axis=1)])
        self.box = np.column_stack([self._bounds[_BOX_CORNERS, [0, 1, 2]], np.ones(8)])
        self._saved_by_tree = 0
        self._uv_maps: dict[str, Floats | None] = {}

    @classmethod
    def of_object(cls, original: Any, depsgraph: Any, opacities: Sequence[Opacity]) -> Self:
        """Ready to `cast`. Blender builds a tree quicker than we do, but its hits name no triangle to look through."""
        surface = cls(original.evaluated_get(depsgraph).data)
        if opacities:
            return surface.kept(opacities)
        surface._tree = BVHTree.FromObject(original, depsgraph)
        return surface

    def kept(self, opacities: Sequence[Opacity]) -> Self:
        """Read now all that `cast` needs for these opacities, so that it outlasts the mesh."""
        _ = self.triangles, opacities and self._slots
        for cutout in (each.opaque for each in opacities if isinstance(each.opaque, Cutout)):
            self._uvs(cutout.uv_map)
        return self

    @cached_property
    def triangles(self) -> Ints:
        """`(3, triangles)` indices of vertices."""
        return self._corners[self._loops]

    def inherit(self, earlier: "Surface") -> None:
        """Blender often evaluates a mesh again to the same shape. What was worked out for that one still holds."""
        if np.array_equal(self.vertices, earlier.vertices) and np.array_equal(self._corners, earlier._corners):
            kept = ("triangles", "_loops", "_tree", "_saved_by_tree")
            vars(self).update({name: value for name, value in vars(earlier).items() if name in kept})

    def wants_tree(self, rays: int) -> bool:
        """True once a tree would have paid for itself, and is the quicker way for this many rays."""
        count = self.triangles.shape[1]
        saving = _COST_TO_PROJECT + count - _COST_OF_A_RAY * rays
        self._saved_by_tree += max(saving, 0)
        return saving > 0 and self._saved_by_tree > _COST_TO_BUILD * count

    def cast(self, origins: Floats, steps: Floats, opacities: Sequence[Opacity] = (), reach: float = np.inf) -> Floats:
        """How many `steps` `(n, 3)` each ray goes to an opaque face, in the mesh's own space; NaN if over `reach`."""
        lengths = np.sqrt(np.einsum("ij,ij->i", steps, steps))
        lines = (zip(*each.T.tolist(), strict=True) for each in (origins, steps))  # a list a ray is slow to collect
        hits = map(self._tree.ray_cast, *lines, (reach * lengths).tolist())
        gone = np.array([hit[3] for hit in hits], float) / lengths
        rays = np.flatnonzero(gone <= reach) if opacities else np.arange(0)
        while len(rays):
            # The tree works in single precision, so faces this close together cannot be told apart.
            gap = _SAME_PLACE * max(np.abs(self._bounds).max(), np.abs(origins[rays]).max())
            rays = rays[~self._stops(origins[rays] + gone[rays, None] * steps[rays], steps[rays], gap, opacities)]
            gone[rays] += gap / lengths[rays]
            gone[rays] += self.cast(origins[rays] + gone[rays, None] * steps[rays], steps[rays])
            rays = rays[gone[rays] <= reach]
        return np.where(gone <= reach, gone, np.nan)

    def encloses(self, point: Floats) -> bool:
        """Whether every way from `point` `(3,)` ends on the back of a face."""
        if not ((self._bounds[0] < point) & (point < self._bounds[1])).all():
            return False
        normals = [self._tree.ray_cast(point, way)[1] for way in _EVERY_WAY]
        return all(normal is not None and normal.dot(way) > 0 for normal, way in zip(normals, _EVERY_WAY, strict=True))

    def project(
        self, to_screen: Floats, points: Floats, near: float, opacities: Sequence[Opacity], mirrored: bool
    ) -> Floats:
        """The depth of the first opaque face beyond `near` at each of `(n, 2)`, in order of x; infinity if none."""
        screen = to_screen[:, :3] @ self.vertices.T + to_screen[:, 3:]
        nearest = np.full(len(points), np.inf)
        for faces, samples in _pairs(screen, self.triangles, points, near):
            x, y, w, depth = screen[:, self.triangles[:, faces]]
            x, y = x - points[samples, 0] * w, y - points[samples, 1] * w
            weights = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
            area = weights.sum(axis=0)
            with np.errstate(divide="ignore", invalid="ignore"):
                weights /= area
                depths = (weights * depth).sum(axis=0)
            hit = (weights.min(axis=0) >= 0) & (depths >= near) & (area != 0)
            if opacities:
                hit[hit] = self._opaque(faces[hit], weights[:, hit], (area[hit] < 0) != mirrored, opacities)
            np.minimum.at(nearest, samples[hit], depths[hit])
        return nearest

    def _stops(self, places: Floats, steps: Floats, gap: float, opacities: Sequence[Opacity]) -> Mask:
        """Whether an opaque face lies within `gap` of each of `places` `(n, 3)`, for a ray that goes along `steps`."""
        near = (self._tree.find_nearest_range(place, gap) for place in places.tolist())
        rays, faces = np.array([(ray, hit[2]) for ray, hits in enumerate(near) for hit in hits], int).reshape(-1, 2).T
        corners = self.vertices[self.triangles[:, faces]] - places[rays]
        spans = np.cross(corners[[1, 2, 0]], corners[[2, 0, 1]])
        normals = spans.sum(axis=0)
        weights = (spans * normals).sum(axis=-1) / np.maximum((normals**2).sum(axis=-1), 1e-300)
        opaque = self._opaque(faces, weights, (normals * steps[rays]).sum(axis=-1) > 0, opacities)
        return np.isin(np.arange(len(places)), rays[opaque])

    def _opaque(self, faces: Ints, weights: Floats, is_back: Mask, opacities: Sequence[Opacity]) -> Mask:
        opaque = np.ones(len(faces), bool)
        slots = np.minimum(self._slots[faces], len(opacities) - 1)
        for slot, opacity in enumerate(opacities):
            own = slots == slot
            if not isinstance(opacity.opaque, Cutout):
                opaque[own] = opacity.opaque
            elif (uvs := self._uvs(opacity.opaque.uv_map)) is not None:
                corners = uvs[self._loops[:, faces[own]]]
                opaque[own] = opacity.opaque.at((corners * weights[:, own, None]).sum(axis=0))
            if opacity.culls_back:
                opaque[own & is_back] = False
        return opaque

    def _uvs(self, name: str) -> Floats | None:
        if name not in self._uv_maps:
            layers = (each for each in self._mesh.uv_layers if (each.name == name if name else each.active_render))
            self._uv_maps[name] = next((read(layer.uv, "vector", 2) for layer in layers), None)
        return self._uv_maps[name]

    @cached_property
    def _loops(self) -> Ints:
        return np.ascontiguousarray(read(self._mesh.loop_triangles, "loops", 3, dtype=np.int32).T)

    @cached_property
    def _slots(self) -> Ints:
        return read(self._mesh.loop_triangles, "material_index", dtype=np.int32)

    @cached_property
    def _tree(self) -> Any:
        return BVHTree.FromPolygons(self.vertices.tolist(), self.triangles.T.tolist(), all_triangles=True)


def _pairs(screen: Floats, triangles: Ints, points: Floats, near: float) -> Iterator[tuple[Ints, Ints]]:
    """Each triangle with each point in its bounding window, so many at a time. `screen` is `(4, vertices)`."""
    x, y, w, depth = screen
    low, high = points.min(axis=0), points.max(axis=0)
    beyond = (x < low[0] * w, x > high[0] * w, y < low[1] * w, y > high[1] * w, depth < near)
    sides = np.packbits(beyond, axis=0)[0].take(triangles)
    faces = np.flatnonzero(sides[0] & sides[1] & sides[2] == 0)
    corners, ahead = triangles.take(faces, axis=1), w > 1e-9
    x, y = (screen[:2] / np.where(ahead, w, 1)).take(corners, axis=1)
    slack = np.where(ahead.take(corners).all(axis=0), 0, np.inf)  # behind the lens, a triangle has no bounds
    first = points[:, 0].searchsorted(x.min(axis=0) - slack)
    counts = points[:, 0].searchsorted(x.max(axis=0) + slack, "right") - first
    bottom, top = y.min(axis=0) - slack, y.max(axis=0) + slack
    ends = counts.cumsum()
    cuts = ends.searchsorted(np.arange(_PAIRS_AT_ONCE, ends[-1], _PAIRS_AT_ONCE)).tolist() if len(ends) else []
    for start, stop in zip([0, *cuts], [*cuts, len(ends)], strict=True):
        if start < stop:
            each = counts[start:stop]
            offsets = (first[start:stop] - ends[start:stop] + each).repeat(each)
            face, sample = (
                np.arange(start, stop).repeat(each),
                offsets + np.arange(ends[start] - each[0], ends[stop - 1]),
            )
            within = (points[sample, 1] >= bottom[face]) & (points[sample, 1] <= top[face])
            yield faces[face[within]], sample[within]
