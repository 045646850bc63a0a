"""Render the open model in its own colours. This rewires its materials, so it is for a process that saves nothing."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler, Vector

from ..checks.identity import Picture, bounds
from ..core.errors import BadInput
from ..core.scratch import scratch
from ..scene import image_files, mesh_files


def render(objects: Sequence[Object], rows: int, turn_deg: float = 0, *, shaded: bool = False) -> Picture:
    """An orthographic view, cropped to the model. Unshaded, each pixel is the base colour, whatever the lights."""
    scene = bpy.context.scene
    aim = Euler((math.pi / 2, 0, math.radians(turn_deg))).to_matrix()
    _frame(scene, objects, aim, rows)
    for material in bpy.data.materials:
        _emit_base_colour(material, aim @ Vector((-0.4, 0.5, 0.77)) if shaded else None)
    scene.render.engine, scene.render.film_transparent, scene.render.dither_intensity = "CYCLES", True, 0
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.filter_width = 4 if shaded else 2, 0, 1.0
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.view_settings.view_transform, scene.render.image_settings.color_mode = "Standard", "RGBA"
    with scratch() as folder:
        path = folder / "portrait.png"
        bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(str(path))
        picture = image_files.read(path)
    if not (covered := picture[..., 3] >= 0.5).any():
        raise BadInput("The model shows nothing from the front.")
    return picture[bounds(covered)]


def _frame(scene: bpy.types.Scene, objects: Sequence[Object], aim: Any, rows: int) -> None:
    seen = mesh_files.geometry(objects)[0] @ np.array(aim)
    low, high = seen.min(axis=0), seen.max(axis=0)
    width, height, depth = high - low
    if not 0 < width < 8 * height:
        raise BadInput("The model is flat or lies down. It must stand upright: +Y up in glTF, +Z in Blender.")
    scene.camera = camera = bpy.data.objects.new("Portrait", bpy.data.cameras.new("Portrait"))
    scene.collection.objects.link(camera)
    camera.rotation_euler = aim.to_euler()
    camera.location = aim @ Vector((*(low + high)[:2] / 2, high[2] + height))
    camera.data.type, camera.data.sensor_fit, camera.data.ortho_scale = "ORTHO", "VERTICAL", height
    camera.data.clip_start, camera.data.clip_end = height / 2, 2 * height + depth
    scene.render.resolution_x, scene.render.resolution_y = math.ceil(rows * width / height) + 4, rows
    scene.render.resolution_percentage = 100


def _emit_base_colour(material: bpy.types.Material, light: Vector | None) -> None:
    tree = material.node_tree
    kinds = {node.type: node for node in tree.nodes} if tree else {}
    material.cycles.emission_sampling = "NONE"
    if "BSDF_PRINCIPLED" not in kinds or "OUTPUT_MATERIAL" not in kinds:
        return  # glTF's unlit materials already do it.
    colour, emission = kinds["BSDF_PRINCIPLED"].inputs["Base Color"], tree.nodes.new("ShaderNodeEmission")
    emission.inputs["Color"].default_value = colour.default_value
    for link in colour.links:
        tree.links.new(link.from_socket, emission.inputs["Color"])
    tree.links.new(emission.outputs[0], kinds["OUTPUT_MATERIAL"].inputs["Surface"])
    if light:
        facing, strength = tree.nodes.new("ShaderNodeVectorMath"), tree.nodes.new("ShaderNodeMapRange")
        facing.operation, facing.inputs[1].default_value = "DOT_PRODUCT", light
        strength.inputs["To Min"].default_value, strength.inputs["To Max"].default_value = 0.3, 1.1
        tree.links.new(tree.nodes.new("ShaderNodeNewGeometry").outputs["Normal"], facing.inputs[0])
        tree.links.new(facing.outputs["Value"], strength.inputs["Value"])
        tree.links.new(strength.outputs[0], emission.inputs["Strength"])
