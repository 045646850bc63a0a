"""Judges of a character that owe nothing to the cast's own gates: Khronos's validator, and a shot to walk in."""

import json
import shutil
import subprocess
from pathlib import Path

import bpy

from stagecheck.scene import mesh_files

VALIDATOR = Path(__file__).parents[2] / "build/node_modules/gltf-validator"
_SCRIPT = """
const [validator, file] = process.argv.slice(1);
require(validator).validateBytes(new Uint8Array(require("fs").readFileSync(file)))
    .then(report => console.log(JSON.stringify(report.issues)));
"""


def has_validator():
    return VALIDATOR.exists() and bool(shutil.which("node"))


def khronos_issues(model):
    done = subprocess.run(["node", "-e", _SCRIPT, VALIDATOR, model], capture_output=True, check=True, timeout=120)
    return json.loads(done.stdout)


def save_walking_shot(model, path, frames):
    """The character on ground that is level under its walk, and a bank from half a metre to its left."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    mesh_files.add_to_scene(model)
    corners = [(x, y, z * (1 - 0.15 * y)) for x, z in ((-3, 0), (0.5, 0), (3, 0.4)) for y in (-4, 2)]
    ground = bpy.data.meshes.new("Ground")
    ground.from_pydata(corners, [], [(0, 2, 3, 1), (2, 4, 5, 3)])
    scene.collection.objects.link(bpy.data.objects.new("Ground", ground))
    bpy.ops.object.camera_add(location=(0.5, -8, 1.2), rotation=(1.53, 0, 0))
    scene.camera, scene.frame_start, scene.frame_end = bpy.context.object, 1, frames
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
