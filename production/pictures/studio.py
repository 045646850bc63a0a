"""Set a worker's scene up for quick pictures of what it renders. None of it is undone."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ...scene.compat import new_material, set_output_format
from ...scene.view.opacity import Materials
from ...scene.view.rendering import camera_alone, rendered_layer
from ..movies.jobs import still
from .cameras import overview_camera
from .messages import DRAWS, Engine

_BACKGROUND = (0.05, 0.055, 0.065)
_UNSET = (0.8, 0.8, 0.8, 1.0)  # a material's colour in the viewport, until someone chooses one
_CLEAR = 0.15  # the opacity of glass and fog
_SAMPLES = 8
_FORMATS = {".png": "PNG", ".jpg": "JPEG"}


@contextmanager
def studio(scene: Any, engine: Engine) -> Iterator[None]:
    """Even light and the materials' own colours, with no blur and no compositing. A scene with no camera gets one."""
    render, shown = scene.render, rendered_layer(scene)
    _colour_as_rendered(Materials(render.engine))
    render.engine, render.dither_intensity = engine, 0
    render.use_motion_blur = render.film_transparent = False
    view = scene.view_settings
    view.view_transform, view.look, view.exposure, view.gamma, view.use_curve_mapping = "Standard", "None", 0, 1, False
    for layer in scene.view_layers:
        layer.use = layer == shown
    scene.world = bpy.data.worlds.new("Studio")
    scene.world.color = _BACKGROUND
    if engine == "CYCLES":
        _light_for_cycles(scene)
        shown.use_grease_pencil = False  # it is drawn with OpenGL
    else:
        shading, scene.display.render_aa = scene.display.shading, "FXAA"
        shading.light, shading.color_type, shading.show_object_outline = "STUDIO", "TEXTURE", True
        shading.show_xray = shading.show_shadows = shading.show_cavity = shading.use_dof = False
    scene.camera = scene.camera or overview_camera(scene)
    with camera_alone(scene):
        yield


def by_object_colours(scene: Any) -> None:
    """From now on, each object is drawn in its `color`."""
    scene.display.shading.color_type = "OBJECT"
    rendered_layer(scene).material_override = material = new_material("Object's colour")
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    colour, slant, shade, glow, clear, mix = (
        nodes.new(f"ShaderNode{kind}")
        for kind in ("ObjectInfo", "LayerWeight", "MapRange", "Emission", "BsdfTransparent", "MixShader")
    )
    shade.inputs["To Min"].default_value, shade.inputs["To Max"].default_value = 0.9, 0.25
    link(slant.outputs["Facing"], shade.inputs["Value"])
    link(shade.outputs[0], glow.inputs["Strength"])
    link(colour.outputs["Color"], glow.inputs["Color"])
    for output, socket in zip((colour.outputs["Alpha"], clear.outputs[0], glow.outputs[0]), mix.inputs, strict=True):
        link(output, socket)
    link(mix.outputs[0], material.node_tree.get_output_node("ALL").inputs["Surface"])
    material.cycles.emission_sampling = "NONE"


def opacity_of(owner: Any) -> float:
    return max((slot.material.diffuse_color[3] if slot.material else 1 for slot in owner.material_slots), default=1)


def size_within(scene: Any, longer_side: int) -> tuple[int, int]:
    """The shape of the scene's own picture, in even numbers of pixels, as a film needs."""
    render = scene.render
    width, height = render.resolution_x * render.pixel_aspect_x, render.resolution_y * render.pixel_aspect_y
    scale = longer_side / max(width, height)
    return max(round(width * scale / 2), 8) * 2, max(round(height * scale / 2), 8) * 2


def shoot(scene: Any, path: Path, size: tuple[int, int]) -> None:
    render = scene.render
    set_output_format(scene, _FORMATS[path.suffix])
    settings = render.image_settings
    settings.color_mode, settings.color_depth, settings.color_management = "RGB", "8", "FOLLOW_SCENE"
    settings.quality, settings.compression = 88, 15
    render.resolution_x, render.resolution_y, render.resolution_percentage = *size, 100
    render.pixel_aspect_x = render.pixel_aspect_y = 1
    still(scene, path)
    path.with_name(DRAWS).touch()


def _colour_as_rendered(materials: Materials) -> None:
    """Workbench knows only a material's viewport colour, and would draw a window or a box of fog as a wall."""
    for material in bpy.data.materials:
        nodes = material.node_tree.nodes if material.node_tree else ()
        shader = next((each for each in nodes if each.type == "BSDF_PRINCIPLED"), None)
        if shader and all(abs(one - other) < 1e-6 for one, other in zip(material.diffuse_color, _UNSET, strict=True)):
            material.diffuse_color[:3] = shader.inputs["Base Color"].default_value[:3]
        if materials.opacity(material).opaque is False:
            material.diffuse_color[3] = _CLEAR


def _light_for_cycles(scene: Any) -> None:
    """White light from all sides in place of the scene's lamps: a few samples of it have little noise."""
    cycles, world = scene.cycles, scene.world
    cycles.device, cycles.samples, cycles.max_bounces, cycles.use_denoising = "CPU", _SAMPLES, 0, False
    cycles.time_limit, cycles.film_exposure, scene.render.use_persistent_data = 0, 1, True
    for owner in bpy.data.objects:
        owner.visible_diffuse = owner.visible_glossy = owner.visible_shadow = False  # or a room would be dark
    for camera in bpy.data.cameras:
        camera.dof.use_dof = False
    if world.node_tree is None:
        world.use_nodes = True
    nodes, link = world.node_tree.nodes, world.node_tree.links.new
    path, way, height, light, mix = (
        nodes.new(f"ShaderNode{kind}") for kind in ("LightPath", "TexCoord", "VectorMath", "MapRange", "MixRGB")
    )
    height.operation, height.inputs[1].default_value = "DOT_PRODUCT", (0.4, -0.5, 0.77)
    light.inputs["From Min"].default_value, mix.inputs[2].default_value = -1, (*_BACKGROUND, 1)
    link(way.outputs["Generated"], height.inputs[0])
    link(height.outputs["Value"], light.inputs["Value"])
    link(path.outputs["Is Camera Ray"], mix.inputs[0])
    link(light.outputs[0], mix.inputs[1])
    link(mix.outputs[0], next(each for each in nodes if each.type == "BACKGROUND").inputs["Color"])
    for owner in bpy.data.objects:
        if owner.type == "LIGHT":
            owner.data = owner.data.copy()
            owner.data.animation_data_clear()
            owner.data.energy = 0
