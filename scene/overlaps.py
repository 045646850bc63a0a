"""Which rigid bodies lie in one another."""

from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ..core.arrays import Array
from .joints import bodies_of
from .shapes import box_corners, local_vertices, read, transformed

_SHRUNK = 0.99, 0.98  # so that touching is no overlap; unequally, since Blender misses faces that lie in one plane


class Overlaps:
    """`boxes` `(bodies, 8, 3)` are the bodies' own, and `poses` `(bodies, 4, 4)` put them in the world."""

    def __init__(self, bodies: list[Any], boxes: Array, poses: Array, joints: list[Any]) -> None:
        self._bodies, self._boxes, self._poses = bodies, boxes, poses
        margins = np.array([[each.rigid_body.collision_margin if each.rigid_body else 0] for each in bodies])
        corners = box_corners(boxes, poses)
        self._low, self._high = corners.min(axis=1) - margins, corners.max(axis=1) + margins
        self._excused = {frozenset(bodies_of(each)) for each in joints if each.rigid_body_constraint.disable_collisions}
        self._trees: dict[tuple[int, float], BVHTree] = {}

    def partner(self, row: int, *, by_boxes: bool) -> Any:
        """The body that this one lies deepest in, or None. Their meshes must cross, unless it is asked `by_boxes`."""
        depths = (np.minimum(self._high, self._high[row]) - np.maximum(self._low, self._low[row])).min(axis=1)
        near = np.flatnonzero(depths > 0)
        for other in near[np.argsort(-depths[near])].tolist():
            if self._collide(self._bodies[row], self._bodies[other]) and (
                by_boxes or self._tree(row, _SHRUNK[0]).overlap(self._tree(other, _SHRUNK[1]))
            ):
                return self._bodies[other]
        return None

    def _collide(self, one: Any, other: Any) -> bool:
        if one == other or other.type != "MESH" or not other.rigid_body or frozenset((one, other)) in self._excused:
            return False
        is_compound = any(each.parent and each.parent in (one, other) for each in (one, other))
        layers = zip(one.rigid_body.collision_collections, other.rigid_body.collision_collections, strict=True)
        return not is_compound and any(mine and theirs for mine, theirs in layers)

    def _tree(self, row: int, scale: float) -> BVHTree:
        if (row, scale) not in self._trees:
            body, centre = self._bodies[row], self._boxes[row].mean(axis=0)
            vertices = transformed(centre + scale * (local_vertices(body) - centre), self._poses[row])
            triangles = read(body.data.loop_triangles, "vertices", 3, dtype=np.int32)
            self._trees[row, scale] = BVHTree.FromPolygons(vertices.tolist(), triangles.tolist())
        return self._trees[row, scale]
