"""Make the repairs that a task asks for, and decide what has to be baked."""

from collections.abc import Collection
from dataclasses import dataclass

import bpy

from ...cache_io import baking
from ...scene.dependencies import Dependencies
from ...scene.exposure import as_rendered
from ...scene.held_frame import insert_held_frame
from ...scene.simulations import Simulation, objects_of, simulations_of
from ..gate import Task


@dataclass(frozen=True)
class Plan:
    baked: list[Simulation]
    repairs: list[str]  # sentences for the report
    fresh: list[str]  # the subjects that will play from a new bake
    changed: list[str]  # the subjects that may move otherwise than in the source


def plan_bakes(scene: bpy.types.Scene, task: Task) -> Plan:
    with as_rendered(scene):
        simulations = [each for each in simulations_of(scene) if each.is_evaluated and not each.is_linked]
    dependencies = Dependencies(scene)
    outdated = simulations if task.rebake is True else _behind(scene, task.rebake or (), simulations)
    repairs = []
    if task.hold and (held := insert_held_frame(scene)):
        repairs.append(held)
        outdated = outdated + [each for each in simulations if each.kind == "rigid body"]
    affected = dependencies.dependents(each.owner for each in outdated)
    rebaked = [each for each in simulations if each.owner in affected and each.is_baked]
    baked = [each for each in simulations if each in rebaked or (task.bake_unbaked and not each.is_baked)]
    if task.rebake is not True:
        repairs += [_release(scene, each, lengthen=bool(task.rebake)) for each in rebaked]
    baking.move_to_disk(each for each in simulations if each not in baked)

    fresh = [subject for each in baked for subject in _subjects(scene, each)]
    changed = affected | dependencies.dependents(each.owner for each in baked)
    return Plan(baked, repairs, fresh, [each.name_full for each in changed] + [each.subject for each in baked])


def _subjects(scene: bpy.types.Scene, simulation: Simulation) -> set[str]:
    """The names under which findings speak of a simulation: its own, and those of a world's bodies and joints."""
    members = objects_of(scene) if simulation.kind == "rigid body" else []
    return {simulation.subject, *(each.name_full for each in members if each.rigid_body or each.rigid_body_constraint)}


def _behind(scene: bpy.types.Scene, subjects: Collection[str], simulations: list[Simulation]) -> list[Simulation]:
    return [each for each in simulations if not _subjects(scene, each).isdisjoint(subjects)]


def _release(scene: bpy.types.Scene, simulation: Simulation, lengthen: bool) -> str:
    """Let go of the old bake, and say what the repair does. With `lengthen`, the new one lasts as long as the show."""
    baking.free(simulation)
    if lengthen and simulation.cache.frame_end < scene.frame_end:
        simulation.cache.frame_end = scene.frame_end
        return f"Rebaked {simulation.subject}, now to the show's end at frame {scene.frame_end}."
    return f"Rebaked {simulation.subject}."
