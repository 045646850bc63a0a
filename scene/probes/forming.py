"""What is commanded while the joints form."""

from pathlib import Path

import bpy

from ...checks.held_frame import FormingFacts
from ...core.recording import Timeline
from ..held_frame import commands_at
from ..joints import assembly_names, is_control, working_joints
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[FormingFacts] | None:
    if not working_joints(scene):
        return None
    first = scene.rigidbody_world.point_cache.frame_start
    commands = commands_at(scene, first)
    return Probe(
        {
            "frame": first + 1,
            "travel_mm": {each.name_full: travel for each, travel in commands.travel_mm.items()},
            "controls": [each.name_full for each in commands.travel_mm if is_control(each)],
            "assemblies": {each.name_full: name for each, name in assembly_names(scene).items()},
            "motors": {motor.name_full: speeds for motor, speeds in commands.motor_speeds.items()},
        }
    )
