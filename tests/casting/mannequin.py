"""A figure modelled from spheres, whose true depth is known, and its turnaround."""

import bpy
import numpy as np
from mathutils import Vector

from stagecheck.cast import portrait, sheet
from stagecheck.scene import compat

SKIN, COAT, DARK, PACK = (0.7, 0.4, 0.25, 1), (0.05, 0.3, 0.12, 1), (0.03, 0.02, 0.06, 1), (0.05, 0.28, 0.12, 1)
CHEST_DEPTH = 0.42 / 1.8  # From the chest to the back of the rucksack, in figure units.


def blob(place, radii, colour, towards=(0, 0, 1)):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=24, ring_count=12, location=place)
    made = bpy.context.object
    made.scale, made.rotation_euler = radii, Vector(towards).to_track_quat("Z", "Y").to_euler()
    made.data.materials.append(material := compat.new_material("paint"))
    material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = colour
    return made


def build(skin=SKIN, coat=COAT, dark=DARK, pack=PACK):
    """Its pieces, by part."""
    parts = {
        "face": [blob((0, 0, 1.65), (0.12, 0.13, 0.15), skin), blob((0, -0.13, 1.63), (0.02, 0.04, 0.025), skin)],
        "hair": [blob((0, 0.03, 1.69), (0.125, 0.125, 0.11), dark)],
        "eyes": [blob((side * 0.045, -0.115, 1.66), (0.018, 0.012, 0.018), dark) for side in (-1, 1)],
        "neck": [blob((0, 0, 1.48), (0.05, 0.05, 0.12), skin)],
        "trunk": [blob((0, 0, 1.12), (0.2, 0.12, 0.34), coat), blob((0, 0.17, 1.15), (0.14, 0.13, 0.2), pack)],
    }
    for name, side in (("right", -1), ("left", 1)):
        parts[f"{name} arm"] = [
            blob((side * 0.33, 0, 1.17), (0.06, 0.06, 0.36), coat, (side, 0, -0.9)),
            blob((side * 0.59, 0, 0.935), (0.055, 0.04, 0.055), skin),
        ]
        parts[f"{name} leg"] = [
            blob((side * 0.11, 0, 0.5), (0.075, 0.08, 0.49), dark),
            blob((side * 0.11, -0.06, 0.05), (0.06, 0.14, 0.05), skin),
        ]
    return parts


def views(turns, rows):
    bpy.context.view_layer.update()
    pieces = [each for each in bpy.context.scene.objects if each.type == "MESH"]
    return [portrait.render(pieces, rows, turn) for turn in turns]


def turnaround(turns=(0, 45, 90, 135, 180), rows=384):
    build()
    seen = views(turns, rows)
    return np.array(sheet.compose(seen[:1])), sheet.compose(seen)
