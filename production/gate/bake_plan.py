"""Make the repairs that a task asks for, and decide what has to be baked."""

from collections.abc import Collection
from dataclasses import dataclass

import bpy

from ...cache_io import baking, file_baking
from ...cache_io.file_state import can_bake
from ...cache_io.resimulation import Bake
from ...scene.as_rendered import as_rendered
from ...scene.dependencies import Dependencies
from ...scene.file_caches import FileCache, file_caches_of
from ...scene.held_frame import insert_held_frame
from ...scene.simulations import Simulation, objects_of, simulations_of
from .options import Treatment


@dataclass(frozen=True)
class Plan:
    baked: list[Bake]
    kept: list[Bake]  # the bakes that came with the scene, and stay
    repairs: list[str]  # sentences for the report
    fresh: list[str]  # the subjects that will play from a new bake
    changed: list[str]  # the subjects that may move otherwise than in the source


def plan_bakes(scene: bpy.types.Scene, task: Treatment) -> Plan:
    with as_rendered(scene):
        found: list[Bake] = [*simulations_of(scene), *([] if task.export else file_caches_of(scene))]
        found = [each for each in found if each.is_evaluated]
        file_baking.unpack([each for each in found if isinstance(each, FileCache)])
    bakeable = [each for each in found if (can_bake(each) if isinstance(each, FileCache) else not each.is_linked)]
    dependencies = Dependencies(scene)
    outdated = bakeable if task.rebake is True else _behind(scene, task.rebake or (), bakeable)
    repairs = []
    if task.hold and (held := insert_held_frame(scene)):
        repairs.append(held)
        outdated = outdated + [each for each in bakeable if each.kind == "rigid body"]
    affected = dependencies.dependents(each.owner for each in outdated)
    rebaked = [each for each in bakeable if each.owner in affected and _is_baked(each)]
    baked = [each for each in bakeable if each in rebaked or (task.bake_unbaked and not _is_baked(each))]
    if task.rebake is not True:
        repairs += [_release(scene, each, lengthen=bool(task.rebake)) for each in rebaked]
    kept = [each for each in found if each not in baked and _is_baked(each)]
    # Blender spoils a bake of hair when it moves one from memory to disk.
    own = [each for each in kept if isinstance(each, Simulation) and not each.is_linked]
    baking.move_to_disk(each for each in own if each.kind != "hair")
    baking.name_apart(own)

    fresh = [subject for each in baked for subject in _subjects(scene, each)]
    changed = affected | dependencies.dependents(each.owner for each in (*baked, *baking.hide_pre_roll(scene)))
    return Plan(baked, kept, repairs, fresh, [each.name_full for each in changed] + [each.subject for each in baked])


def _is_baked(bake: Bake) -> bool:
    return bake.is_baked if isinstance(bake, Simulation) else file_baking.is_baked(bake)


def _subjects(scene: bpy.types.Scene, bake: Bake) -> set[str]:
    """The names under which findings speak of a simulation: its own, and those of a world's bodies and joints."""
    members = objects_of(scene) if bake.kind == "rigid body" else []
    return {bake.subject, *(each.name_full for each in members if each.rigid_body or each.rigid_body_constraint)}


def _behind(scene: bpy.types.Scene, subjects: Collection[str], bakes: list[Bake]) -> list[Bake]:
    return [each for each in bakes if not _subjects(scene, each).isdisjoint(subjects)]


def _release(scene: bpy.types.Scene, bake: Bake, lengthen: bool) -> str:
    """Let go of the old bake, and say what the repair does. With `lengthen`, the new one lasts as long as the show."""
    if isinstance(bake, Simulation):
        baking.free(bake)
        if lengthen and bake.cache.frame_end < scene.frame_end:
            bake.cache.frame_end = scene.frame_end
            return f"Rebaked {bake.subject}, now to the show's end at frame {scene.frame_end}."
    return f"Rebaked {bake.subject}."
