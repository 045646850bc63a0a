"""What discovery finds in a scene, by name: the part of a report that says what there was to check."""

from typing import TypedDict

import bpy

from .cloth import carriers_of
from .joints import is_control, joints_of, only_slack
from .outside_files import outside_files
from .simulations import caches_of, cloths_of, objects_of


class Inventory(TypedDict):
    scene: str
    frames: list[int]
    joints: list[str]
    motors: list[str]
    controls: list[str]
    cloths: dict[str, list[str]]  # the carriers of each
    caches: dict[str, str]  # the kind of each
    outside_files: list[str]


def inventory(scene: bpy.types.Scene) -> Inventory:
    joints = {each.name_full: each.rigid_body_constraint.type for each in joints_of(scene)}
    idle = only_slack(scene)
    return {
        "scene": scene.name_full,
        "frames": [scene.frame_start, scene.frame_end],
        "joints": [name for name, kind in joints.items() if kind != "MOTOR"],
        "motors": [name for name, kind in joints.items() if kind == "MOTOR"],
        "controls": [each.name_full for each in objects_of(scene) if is_control(each) and each not in idle],
        "cloths": {each.subject: carriers_of(each) for each in cloths_of(scene)},
        "caches": {each.subject: each.kind for each in caches_of(scene)},
        "outside_files": [str(each.path) for each in outside_files(scene)],
    }
