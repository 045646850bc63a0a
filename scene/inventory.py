"""What discovery finds in a scene, by name: the part of a report that says what there was to check."""

from typing import Any

import bpy

from .cloth import carriers_of
from .file_caches import file_caches_of
from .joints import is_control, joints_of
from .outside_files import outside_files
from .simulations import objects_of, simulations_of


def inventory(scene: bpy.types.Scene) -> dict[str, Any]:
    joints = {each.name_full: each.rigid_body_constraint.type for each in joints_of(scene)}
    simulations = simulations_of(scene)
    return {
        "scene": scene.name_full,
        "frames": [scene.frame_start, scene.frame_end],
        "joints": [name for name, kind in joints.items() if kind != "MOTOR"],
        "motors": [name for name, kind in joints.items() if kind == "MOTOR"],
        "controls": [each.name_full for each in objects_of(scene) if is_control(each)],
        "cloths": {each.subject: carriers_of(each) for each in simulations if each.kind == "cloth"},
        "caches": {each.subject: each.kind for each in simulations}
        | {each.subject: each.kind for each in file_caches_of(scene)},
        "outside_files": [str(each.path) for each in outside_files(scene)],
    }
