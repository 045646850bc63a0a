"""Whether points go into or through a collider."""

from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ..core.arrays import Array
from .shapes import transformed
from .simulations import Simulation


def colliders_of(cloth: Simulation, objects: list[Any]) -> list[bpy.types.Object]:
    settings, depsgraph = cloth.settings.collision_settings, bpy.context.evaluated_depsgraph_get()
    return [
        each
        for each in (settings.collection.all_objects if settings.collection else objects)
        if settings.use_collision
        and each != cloth.owner
        and each.type == "MESH"
        and each.evaluated_get(depsgraph).is_evaluated
        if any(modifier.type == "COLLISION" for modifier in each.modifiers) and each.collision.use
        if len(each.evaluated_get(depsgraph).data.polygons)
    ]


class Collider:
    """Follows some points from frame to frame, in the collider's own space so that its movement counts too."""

    def __init__(self, owner: bpy.types.Object, depsgraph: bpy.types.Depsgraph, points: Array) -> None:
        self.name, self._owner = owner.name_full, owner
        evaluated = owner.evaluated_get(depsgraph)
        edge_of_corner = np.empty(len(evaluated.data.loops), np.int32)
        evaluated.data.loops.foreach_get("edge_index", edge_of_corner)
        self._before: Array | None = None
        # Only a closed mesh has an inside. A point that starts there is in a room, or was put there on purpose.
        self._starts_outside = np.zeros(len(points), bool)
        if (np.bincount(edge_of_corner) == 2).all():
            self._starts_outside[:] = [_inside(evaluated, Vector(point)) is None for point in _local(evaluated, points)]

    def depth(self, depsgraph: bpy.types.Depsgraph, points: Array) -> float:
        """How far the deepest point is inside the collider, or beyond a surface that it has just crossed."""
        evaluated = self._owner.evaluated_get(depsgraph)
        now = _local(evaluated, points)
        before, self._before = now if self._before is None else self._before, now
        box = evaluated.bound_box
        is_near = ((np.maximum(now, before) >= box[0][:]) & (np.minimum(now, before) <= box[6][:])).all(axis=1)
        to_world, deepest = evaluated.matrix_world.to_3x3(), 0.0
        for row in np.flatnonzero(is_near):
            here, there = Vector(now[row]), Vector(before[row])
            beyond = _inside(evaluated, here) if self._starts_outside[row] else None
            if beyond is None and here != there:
                crossed, where, normal, _ = evaluated.ray_cast(there, here - there, distance=(here - there).length)
                is_leaving = self._starts_outside[row] and normal.dot(here - there) > 0
                beyond = (here - where).project(normal) if crossed and not is_leaving else None
            deepest = max(deepest, (to_world @ beyond).length) if beyond is not None else deepest
        return deepest


def _local(evaluated: bpy.types.Object, points: Array) -> Array:
    return transformed(points, np.array(evaluated.matrix_world.inverted_safe(), np.float32))


def _inside(evaluated: bpy.types.Object, point: Vector) -> Vector | None:
    """The way from the surface to a point that is inside. Beside a sharp edge the nearest face can face away, so the
    point must also lie squarely behind it.
    """
    found, surface, normal, _ = evaluated.closest_point_on_mesh(point)
    offset = point - surface
    return offset if found and offset.dot(normal) < -0.95 * offset.length else None
