"""Fog between the curtains and the backdrop. The screens hang in front of it, so that it never dims a line.

It absorbs, and glows with the lamp called "wash". It scatters nothing, and so adds no noise at a few samples a pixel.
"""

from typing import Any

import bpy

from ...scene.compat import new_material
from .. import layout
from .materials import glow
from .objects import add, block

_DENSITY = 0.9  # for each metre, at fog = 1
_BRIGHTNESS = 1.4  # of endless fog, against the glow of white paint


def build_fog(into: Any, fog: float) -> None:
    if not fog:
        return
    material = new_material("Fog")
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    nodes.clear()
    kinds = ("Group", "Emission", "VolumeAbsorption", "AddShader", "OutputMaterial")
    wash, emission, absorption, both, output = (nodes.new(f"ShaderNode{kind}") for kind in kinds)
    for column, node in enumerate(nodes):
        node.location = (260 * column, -160 * (column % 2))
    wash.node_tree, absorption.inputs["Color"].default_value = glow("wash"), (0, 0, 0, 1)
    absorption.inputs["Density"].default_value = fog * _DENSITY
    emission.inputs["Strength"].default_value = fog * _DENSITY * _BRIGHTNESS
    link(wash.outputs[0], emission.inputs["Color"])
    link(emission.outputs[0], both.inputs[0])
    link(absorption.outputs[0], both.inputs[1])
    link(both.outputs[0], output.inputs["Volume"])
    left, front, right, _ = layout.FLOOR
    bank = add(
        into, "Theatre.Fog", block("Fog", (left, front, -0.01), (right, layout.BACKDROP_Y + 0.01, 2.8), material)
    )
    bank.display_type, bank.visible_shadow = "BOUNDS", False
    # Even fog needs no steps through it. Blender 5 would scatter its samples at random instead.
    if bpy.app.version < (5, 0):
        material.cycles.homogeneous_volume = True
    else:
        bpy.context.scene.cycles.volume_biased = True
