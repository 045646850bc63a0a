"""Find the simulations of a scene."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import bpy

RIGID_WORLD = "Rigid Body World"
PRE_ROLL = "stagecheck_pre_roll"  # a custom property of the scene
SCAFFOLD = "stagecheck_scaffold"  # a custom property on the objects that a probe adds for a while

Kind = Literal["rigid body", "cloth", "soft body", "particles", "hair", "dynamic paint"]


@dataclass(frozen=True)
class Simulation:
    """One simulation with a point cache. `owner` is its object, or the scene for the rigid-body world."""

    subject: str
    kind: Kind
    owner: Any
    settings: Any  # what holds the cache: the world, a modifier, a particle system or a paint surface
    modifier: Any = None

    @property
    def cache(self) -> bpy.types.PointCache:
        return self.settings.point_cache

    @property
    def span(self) -> tuple[int, int]:
        """The frames that are simulated, with any that `cache_io.baking.hide_pre_roll` has hidden."""
        is_hidden = self.cache.is_baked and self.cache.frame_start == 0
        pre_roll = bpy.context.scene.get(PRE_ROLL, {}).get(self.key, 0) if is_hidden else 0
        return self.cache.frame_start + pre_roll, self.cache.frame_end

    @property
    def key(self) -> str:
        """Short and plain enough for a file's name, or a custom property's."""
        return hashlib.sha256(self.subject.encode(errors="backslashreplace")).hexdigest()[:16]

    @property
    def is_on(self) -> bool:
        return self.modifier.show_viewport or self.modifier.show_render if self.modifier else self.settings.enabled

    @property
    def is_baked(self) -> bool:
        """What Blender claims, which is no evidence. It never simulates into an external cache."""
        return self.cache.is_baked or self.cache.use_external

    @property
    def is_evaluated(self) -> bool:
        """Not so in an excluded collection, or where the object is disabled."""
        return self.owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).is_evaluated

    @property
    def is_linked(self) -> bool:
        """A bake of linked data cannot be saved in this file."""
        return self.owner.library is not None


def simulations_of(scene: bpy.types.Scene) -> list[Simulation]:
    """Those that are switched on, and have frames to simulate."""
    found = [simulation for each in objects_of(scene) for simulation in simulations_on(each)]
    world = scene.rigidbody_world
    if world and world.collection and world.collection.all_objects:
        found.insert(0, Simulation(RIGID_WORLD, "rigid body", scene, world))
    return [simulation for simulation in found if simulation.is_on and not _starts_too_late(scene, simulation)]


def _starts_too_late(scene: bpy.types.Scene, simulation: Simulation) -> bool:
    """Blender ends an emitter's cache with the show, even before its start. There is then nothing to simulate."""
    first, last = simulation.cache.frame_start, simulation.cache.frame_end
    return first > last and scene_frames(scene, first, first).start > scene.frame_end


def simulations_on(owner: bpy.types.Object) -> list[Simulation]:
    """An object's first simulation takes the object's name; any other adds its own."""
    return [
        Simulation(f"{owner.name_full}/{settings.name}" if index else owner.name_full, kind, owner, settings, modifier)
        for index, (kind, settings, modifier) in enumerate(_holders(owner))
    ]


def objects_of(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """The scene's objects, with those of the collections that they instance, in the order of their names."""
    objects = list(scene.objects)
    seen: set[bpy.types.Collection] = set()
    for each in objects:
        if each.instance_type == "COLLECTION" and each.instance_collection not in {None, *seen}:
            seen.add(each.instance_collection)
            objects.extend(each.instance_collection.all_objects)
    return sorted({each for each in objects if SCAFFOLD not in each}, key=lambda each: each.name_full)


def scene_frames(scene: bpy.types.Scene, first: int, last: int) -> range:
    """The frames to play so as to pass through these frames of a cache. They differ under time stretching."""
    stretch = scene.render.frame_map_new / scene.render.frame_map_old
    return range(math.floor(first * stretch), math.ceil(last * stretch) + 1)


def _holders(owner: bpy.types.Object) -> Iterator[tuple[Kind, Any, Any]]:
    for modifier in owner.modifiers:
        if modifier.type == "CLOTH":
            yield "cloth", modifier, modifier
        elif modifier.type == "SOFT_BODY":
            yield "soft body", modifier, modifier
        elif modifier.type == "PARTICLE_SYSTEM":
            system = modifier.particle_system
            if system.settings.type == "HAIR" and system.use_hair_dynamics:
                yield "hair", system, modifier
            elif system.settings.type == "EMITTER" and system.settings.physics_type not in ("NO", "KEYED"):
                yield "particles", system, modifier
        elif modifier.type == "DYNAMIC_PAINT" and modifier.canvas_settings:
            for surface in modifier.canvas_settings.canvas_surfaces:
                if surface.is_active and surface.surface_format == "VERTEX":
                    yield "dynamic paint", surface, modifier
