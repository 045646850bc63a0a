"""The theatre's paint.

A surface is matt, and glows a little in its own colour. That glow is the lamp called "wash": it stands in for light
bounced round the stage, at no cost in noise, so that a film needs only a few samples a pixel.
"""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import BadInput
from ...scene.compat import new_material
from ..art.brush import Pixels, rgb

# Each glow at level 1. The front of the house and the screens have their own, which no cue changes.
GLOWS = {"wash": 0.4, "sky": 0.62, "house": 0.8, "screen": 0.05}


def linear(colour: str) -> Floats:
    values = rgb(colour)
    return np.where(values < 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def glow(name: str) -> Any:
    """The node group that holds one glow's colour, in its node "Colour", for all the materials that share it."""
    group = bpy.data.node_groups.get(f"Lamp.{name}")
    if not group:
        group = bpy.data.node_groups.new(f"Lamp.{name}", "ShaderNodeTree")
        group.use_fake_user = True
        group.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketColor")
        colour = group.nodes.new("ShaderNodeRGB")
        colour.name, colour.outputs[0].default_value = "Colour", (*[GLOWS[name]] * 3, 1)
        group.links.new(colour.outputs[0], group.nodes.new("NodeGroupOutput").inputs[0])
    return group


def plain(colour: str, lamp: str = "wash") -> Any:
    name = f"{colour} {lamp}"
    if name not in bpy.data.materials:
        material, node = _material(name, "ShaderNodeRGB", lamp)
        material.diffuse_color = node.outputs[0].default_value = (*linear(colour), 1)
    return bpy.data.materials[name]


def painted(name: str, pixels: Pixels, lamp: str = "wash") -> Any:
    """The painting is packed into the file."""
    image = bpy.data.images.new(name, pixels.shape[1], pixels.shape[0])
    image.pixels.foreach_set(np.dstack([pixels[..., :3], np.ones_like(pixels[..., 3])]).ravel())
    image.pack()
    material, node = _material(name, "ShaderNodeTexImage", lamp)
    node.image, node.extension = image, "EXTEND"
    material.diffuse_color = (*np.mean(pixels[pixels[..., 3] >= pixels[..., 3].max(), :3] ** 2.2, axis=0), 1)
    return material


def load_painting(path: Path) -> Pixels:
    image = bpy.data.images.load(str(path))
    try:
        image.colorspace_settings.is_data = True  # the file's own values, whether it has 8 bits or 16
        columns, rows = image.size
        if not rows:
            raise BadInput(f"{path} is damaged: Blender cannot decode it.")
        pixels = np.empty((rows, columns, 4), dtype=np.float32)
        image.pixels.foreach_get(pixels.ravel())
        return pixels
    finally:
        bpy.data.images.remove(image)


def _material(name: str, source: str, lamp: str) -> tuple[Any, Any]:
    material = new_material(name)
    material.cycles.emission_sampling = "NONE"
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    nodes.clear()
    kinds = ("Group", "VectorMath", "Emission", "BsdfDiffuse", "AddShader", "OutputMaterial")
    colour, shared, product, emission, matt, both, output = map(nodes.new, (source, *(f"ShaderNode{k}" for k in kinds)))
    for column, node in enumerate(nodes):
        node.location = (260 * column, -160 * (column % 2))
    shared.node_tree, product.operation = glow(lamp), "MULTIPLY"
    link(colour.outputs[0], product.inputs[0])
    link(shared.outputs[0], product.inputs[1])
    link(product.outputs[0], emission.inputs[0])
    link(colour.outputs[0], matt.inputs[0])
    link(emission.outputs[0], both.inputs[0])
    link(matt.outputs[0], both.inputs[1])
    # The front of the house fills half the picture and takes no shadows worth the time.
    link((emission if lamp == "house" else both).outputs[0], output.inputs[0])
    return material, colour
