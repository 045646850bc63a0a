"""Read what simulations move in the same way from the viewport's depsgraph and from a render's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Array, Singles
from ..dependencies import Dependencies
from ..shapes import box_corners, matrix_of, read, transformed, world_vertices
from ..simulations import Cache, objects_of

_WITH_GEOMETRY = {"MESH", "CURVE", "CURVES", "POINTCLOUD", "SURFACE", "FONT"}
# Unless they are animated, they give the same mesh on every frame, and leave its shape as it is.
_FINISHES = {"BEVEL", "COLLISION", "EDGE_SPLIT", "SOLIDIFY", "SUBSURF", "TRIANGULATE", "WEIGHTED_NORMAL"}
_CORNERS = [0, 2, 5, 7]  # of a box: no three in a line, and not all in a plane


@dataclass(frozen=True)
class Shape:
    """`points` are in the world, and begin with the vertices of `mesh`. It is good only until the next frame."""

    points: Singles
    mesh: Any = None
    keeper: Any = None  # what the mesh is freed with

    def triangles(self) -> Array:
        if not self.mesh:
            return np.empty((0, 3), np.int32)
        return read(self.mesh.loop_triangles, "vertices", 3, dtype=np.int32)


NOTHING = Shape(np.empty((0, 3), np.float32))


@dataclass(frozen=True)
class Part:
    """Something whose points move apart from each other: an object's geometry, or a particle system on it."""

    name: str
    owner: Any
    shape_in: Callable[[Any], Shape]
    system: str | None = None


class Solids:
    """Objects that move only as a whole. There may be thousands, so each is read as four corners of its box."""

    def __init__(self, objects: list[Any]) -> None:
        self.objects = objects
        boxes = np.array([each.bound_box for each in objects], np.float32).reshape(-1, 8, 3)
        self._corners = box_corners(boxes, np.eye(4, dtype=np.float32))[:, _CORNERS]

    def corners(self, depsgraph: Any) -> Singles:
        """`(objects, 4, 3)`. They are NaN where the depsgraph lacks the object."""
        columns = np.full((len(self.objects), 16), np.nan, np.float32)
        for each, row in zip(self.objects, columns, strict=True):
            if (evaluated := each.evaluated_get(depsgraph)) != each:
                evaluated.path_resolve("matrix_world", False).foreach_get(row)
        return transformed(self._corners, columns.reshape(-1, 4, 4).transpose(0, 2, 1))


def moved_by(scene: bpy.types.Scene, caches: list[Cache], dependencies: Dependencies) -> tuple[list[Part], Solids]:
    """The caches' own objects, and all that follow them."""
    followers = dependencies.dependents(each.owner for each in caches)
    objects = [each for each in objects_of(scene) if each in followers]
    systems = {each.subject: each for each in caches if each.is_particle_system}
    parts = [Part(name, each.owner, partial(_particles, each), each.settings.name) for name, each in systems.items()]
    parts += [Part(each.name_full, each, partial(shape_of, each)) for each in objects if _can_deform(each)]
    return parts, Solids([each for each in objects if not _can_deform(each)])


def shape_of(owner: Any, depsgraph: Any) -> Shape:
    evaluated = owner.evaluated_get(depsgraph)
    if not evaluated.is_evaluated:
        return NOTHING
    if owner.type == "LATTICE":
        return Shape(transformed(read(evaluated.data.points, "co_deform", 3), matrix_of(evaluated)))
    if owner.type == "MESH" and all(each.type != "NODES" for each in owner.modifiers):
        return Shape(world_vertices(evaluated), evaluated.data)
    geometry = evaluated.evaluated_geometry()
    # Particles are among the instances, but they are parts of their own.
    points = np.concatenate([NOTHING.points, *_points_in(geometry, has_instances=not owner.particle_systems)])
    return Shape(transformed(points, matrix_of(evaluated)), geometry.mesh, geometry)


def _points_in(geometry: Any, *, has_instances: bool = True) -> Iterator[Singles]:
    """An instance counts by its origin. Geometry that is instanced only once counts with all its points too."""
    for part in filter(None, (geometry.mesh, geometry.pointcloud, geometry.curves)):
        if positions := part.attributes.get("position"):
            yield read(positions.data, "vector", 3)
    instances = has_instances and geometry.instances_pointcloud()
    if instances and (stored := instances.attributes.get("instance_transform")):
        poses = read(stored.data, "value", 4, 4).transpose(0, 2, 1)
        yield poses[:, :3, 3]
        which = read(instances.attributes[".reference_index"].data, "value", dtype=np.int32)
        numbers, rows, uses = np.unique(which, return_index=True, return_counts=True)
        references = geometry.instance_references()
        for number, row in zip(numbers[uses == 1], rows[uses == 1], strict=True):
            if isinstance(references[number], bpy.types.GeometrySet):
                yield from (transformed(points, poses[row]) for points in _points_in(references[number]))


def _particles(cache: Cache, depsgraph: Any) -> Shape:
    """Each particle keeps its row, which is NaN while it is not alive."""
    evaluated = cache.owner.evaluated_get(depsgraph)
    if not evaluated.is_evaluated or not is_on_in(depsgraph, evaluated.modifiers[cache.modifier.name]):
        return NOTHING
    system = evaluated.particle_systems[cache.settings.name]
    if system.settings.type == "HAIR":
        return Shape(cache.points(depsgraph).astype(np.float32))
    particles, frame = system.particles, depsgraph.scene_eval.frame_current_final
    is_alive = (read(particles, "birth_time") < frame) & (frame < read(particles, "die_time"))
    return Shape(np.where(is_alive[:, None], read(particles, "location", 3), np.float32(np.nan)))


def is_on_in(depsgraph: Any, modifier: Any) -> bool:
    return bool(modifier.show_render if depsgraph.mode == "RENDER" else modifier.show_viewport)


def _can_deform(owner: Any) -> bool:
    if owner.type not in (*_WITH_GEOMETRY, "LATTICE"):
        return False
    is_bent_by_parent = owner.parent and owner.parent_type in ("ARMATURE", "LATTICE")
    has_keys = getattr(owner.data, "shape_keys", None)
    return bool(is_bent_by_parent or has_keys or any(each.type not in _FINISHES for each in owner.modifiers))
