"""Make the repairs that a task asks for, and decide what has to be baked."""

from collections.abc import Collection
from dataclasses import dataclass

import bpy

from ...cache_io import baking
from ...scene.as_rendered import as_rendered
from ...scene.dependencies import Dependencies
from ...scene.held_frame import insert_held_frame
from ...scene.render.blur import open_shutter_on_frame
from ...scene.simulations import Cache, Simulation, file_caches_of, objects_of, simulations_of
from ...scene.solver_settings import set_all
from .options import Treatment


@dataclass(frozen=True)
class Plan:
    baked: list[Cache]
    kept: list[Cache]  # the bakes that came with the scene, and stay
    repairs: list[str]  # sentences for the report
    fresh: list[str]  # the subjects that will play from a new bake
    changed: list[str]  # the subjects that may move otherwise than in the source


def plan_bakes(scene: bpy.types.Scene, task: Treatment) -> Plan:
    set_all(scene, task.settings)
    with as_rendered(scene):
        found: list[Cache] = [*simulations_of(scene), *([] if task.export else file_caches_of(scene))]
        found = [each for each in found if each.is_evaluated]
        for each in found:
            each.unpack()
    bakeable = [each for each in found if each.can_bake]
    dependencies, objects = Dependencies(scene), objects_of(scene)
    outdated = bakeable if task.rebake is True else _behind(objects, task.rebake or (), bakeable)
    repairs = [open_shutter_on_frame(scene)] if task.shutter else []
    if task.hold and (held := insert_held_frame(scene)):
        repairs.append(held)
        outdated = outdated + [each for each in bakeable if each.is_world]
    affected = dependencies.dependents(each.owner for each in outdated)
    rebaked = [each for each in bakeable if each.owner in affected and each.is_baked]
    baked = [each for each in bakeable if each in rebaked or (task.bake_unbaked and not each.is_baked)]
    if task.rebake is not True:
        repairs += [_release(scene, each, lengthen=bool(task.rebake)) for each in rebaked]
    kept = [each for each in found if each not in baked and each.is_baked]
    own = [each for each in kept if isinstance(each, Simulation) and not each.is_linked]
    baking.move_to_disk(each for each in own if each.can_move_to_disk)
    baking.name_apart(own)

    fresh = [subject for each in baked for subject in each.subjects(objects)]
    changed = affected | dependencies.dependents(each.owner for each in (*baked, *baking.hide_pre_roll(scene)))
    return Plan(baked, kept, repairs, fresh, [each.name_full for each in changed] + [each.subject for each in baked])


def _behind(objects: list[bpy.types.Object], subjects: Collection[str], bakes: list[Cache]) -> list[Cache]:
    return [each for each in bakes if not each.subjects(objects).isdisjoint(subjects)]


def _release(scene: bpy.types.Scene, bake: Cache, lengthen: bool) -> str:
    """Let go of the old bake, and say what the repair does. With `lengthen`, the new one lasts as long as the show."""
    if isinstance(bake, Simulation):
        baking.free(bake)
        if lengthen and bake.cache.frame_end < scene.frame_end:
            bake.end_at(scene.frame_end)
            return f"Rebaked {bake.subject}, now to the show's end at frame {scene.frame_end}."
    return f"Rebaked {bake.subject}."
