"""Find the caches of a scene. The rest of `scene/` knows the kinds of cache only through this module."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

import bpy

from ..cache_io.kinds.cache import KINDS, Cache
from ..cache_io.kinds.cloth import Cloth
from ..cache_io.kinds.file_cache import FileCache, Imported
from ..cache_io.kinds.rigid_body import RIGID_WORLD, RigidBody
from ..cache_io.kinds.simulation import Simulation, scene_frames

__all__ = ["KINDS", "RIGID_WORLD", "Cache", "Imported", "Simulation", "scene_frames"]  # what it hands on

SCAFFOLD = "stagecheck_scaffold"  # a custom property on the objects that a probe adds for a while

_Cache = TypeVar("_Cache", bound=Cache)


def caches_of(scene: bpy.types.Scene) -> list[Cache]:
    return [*simulations_of(scene), *file_caches_of(scene)]


def playable_caches(scene: bpy.types.Scene) -> list[Cache]:
    """Those that this Blender can play, on objects that it evaluates."""
    return [each for each in caches_of(scene) if each.can_play and each.is_evaluated]


def simulations_of(scene: bpy.types.Scene) -> list[Simulation]:
    """Those that are switched on, and have frames to simulate."""
    found = [simulation for each in objects_of(scene) for simulation in simulations_on(each)]
    world = scene.rigidbody_world
    if world and world.collection and world.collection.all_objects:
        found.insert(0, RigidBody(RIGID_WORLD, scene, world))
    return [simulation for simulation in found if simulation.is_on and not _starts_too_late(scene, simulation)]


def _starts_too_late(scene: bpy.types.Scene, simulation: Simulation) -> bool:
    """Blender ends an emitter's cache with the show, even before its start. There is then nothing to simulate."""
    first, last = simulation.cache.frame_start, simulation.cache.frame_end
    return first > last and scene_frames(scene, first, first).start > scene.frame_end


def cloths_of(scene: bpy.types.Scene) -> list[Simulation]:
    return [each for each in simulations_of(scene) if isinstance(each, Cloth)]


def simulations_on(owner: bpy.types.Object) -> list[Simulation]:
    """An object's first simulation takes the object's name; any other adds its own."""
    return _named([each for each in _caches_on(owner) if isinstance(each, Simulation)], is_name_taken=False)


def file_caches_of(scene: bpy.types.Scene) -> list[FileCache]:
    """Those that are switched on. They take an object's name only if it has no simulation."""
    caches = []
    for owner in objects_of(scene):
        if found := [each for each in _caches_on(owner) if isinstance(each, FileCache) and each.is_on]:
            caches += _named(found, is_name_taken=bool(simulations_on(owner)))
    return caches


def unplayable_caches(scene: bpy.types.Scene) -> list[FileCache]:
    return [each for each in file_caches_of(scene) if not each.can_play]


def objects_of(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """The scene's objects, with those of the collections that they instance, in the order of their names."""
    objects = list(scene.objects)
    seen: set[bpy.types.Collection] = set()
    for each in objects:
        if each.instance_type == "COLLECTION" and each.instance_collection not in {None, *seen}:
            seen.add(each.instance_collection)
            objects.extend(each.instance_collection.all_objects)
    return sorted({each for each in objects if SCAFFOLD not in each}, key=lambda each: each.name_full)


def _caches_on(owner: bpy.types.Object) -> Iterator[Cache]:
    for modifier in (*owner.modifiers, *owner.constraints):
        if kinds := KINDS.get(modifier.type):
            found = (
                kind(owner.name_full, owner, own, modifier) for kind in kinds for own in kind.settings_in(modifier)
            )
            yield from sorted(found, key=lambda each: each.rank)


def _named(caches: list[_Cache], *, is_name_taken: bool) -> list[_Cache]:
    return [
        replace(each, subject=f"{each.subject}/{each.label}") if index or is_name_taken else each
        for index, each in enumerate(caches)
    ]
