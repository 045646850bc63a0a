"""The simulations whose points can be followed from frame to frame: cloth, soft bodies and hair, by nodes or not."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Array
from .frame_batches import Arrays, Run, Vertices
from .shapes import matrix_of, read, transformed
from .simulations import Cache, playable_caches

_FEW_STRANDS = 3000  # `co` is quick to read, but Blender searches all the strands for each key


def playing(scene: bpy.types.Scene) -> list[Cache]:
    """The caches that play. An object's simulation zones give one result, so the last stands for all."""
    found = playable_caches(scene)
    return list({each.owner if each.is_programmed else each: each for each in found}.values())


def soft_things(scene: bpy.types.Scene) -> list[Cache]:
    return [each for each in playing(scene) if is_soft(each)]


def is_hair(cache: Cache) -> bool:
    return cache.has_strands or cache.owner.type == "CURVES" or cache.node_dynamics == "strands"


def is_soft(cache: Cache) -> bool:
    """Nodes of the user's own count where they give back the surface that they got, and not a swarm of pieces."""
    if not cache.is_programmed:
        return cache.is_fabric or cache.has_strands
    if cache.node_dynamics or is_hair(cache):
        return True
    if cache.owner.type != "MESH":
        return False
    given, result = cache.owner.data, cache.owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return bool(given.edges and result.edges) and _euler(result) <= 2 * max(_euler(given), 1)


def _euler(mesh: bpy.types.Mesh) -> int:
    """It grows with the number of pieces. Subdividing keeps it, and thickening doubles it."""
    return abs(len(mesh.vertices) - len(mesh.edges) + len(mesh.polygons))


@dataclass(frozen=True)
class Points:
    """Reads every point of a soft thing, in the world. For hair, it also reads where each strand starts among them."""

    cache: Cache

    def __call__(self, depsgraph: Any) -> Arrays:
        if not is_hair(self.cache):
            return (self.cache.points(depsgraph),)
        evaluated = self.cache.owner.evaluated_get(depsgraph)
        points, starts = self._keys(evaluated) if self.cache.has_strands else _curves(evaluated)
        return transformed(points, matrix_of(evaluated)), starts

    def __hash__(self) -> int:
        return hash(self.cache.subject)

    def _keys(self, evaluated: Any) -> Arrays:
        modifier = evaluated.modifiers[self.cache.modifier.name]
        strands = [(each, keys) for each in modifier.particle_system.particles if (keys := each.hair_keys)]
        ends = np.cumsum([0, *(len(keys) for _, keys in strands)])
        points = np.empty((ends[-1], 3), np.float32)
        for (strand, keys), start, end in zip(strands, ends.tolist(), ends[1:].tolist(), strict=False):
            if len(strands) <= _FEW_STRANDS:
                keys.foreach_get("co", points[start:end].ravel())
            else:
                points[start:end] = [key.co_object(evaluated, modifier, strand)[:] for key in keys]
        return points, ends[:-1]


def _curves(evaluated: Any) -> Arrays:
    geometry = evaluated.evaluated_geometry()
    if not (curves := geometry.curves) or not curves.points:
        return np.empty((0, 3), np.float32), np.empty(0, np.int32)
    starts = read(curves.curve_offset_data, "value", dtype=np.int32)[:-1]
    return read(curves.attributes["position"].data, "vector", 3), starts


def read_of(cache: Cache) -> Points | Vertices:
    return Vertices(cache.owner) if cache.owner.type == "MESH" and not is_hair(cache) else Points(cache)


def places_in(run: Run, own: Points | Vertices) -> Array:
    """`(frames, points, 3)`."""
    return run.vertices(own.owner) if isinstance(own, Vertices) else run.arrays[own][0]
