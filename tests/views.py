"""Small sets for the view tests, and a rendered mask to hold the measurements against."""

import math

import bpy

# isort: split
import bmesh
import numpy as np
from mathutils import Matrix, Vector

from stagecheck import declare_subject


def link(name, data, at=(0, 0, 0), collection=None):
    thing = bpy.data.objects.new(name, data)
    thing.location = at
    (collection or bpy.context.scene.collection).objects.link(thing)
    return thing


def solid(name, at, scale, collection, make, **options):
    mesh, shape = bpy.data.meshes.new(name), bmesh.new()
    shape.loops.layers.uv.new()
    make(shape, matrix=Matrix.Diagonal((*scale, 1)), calc_uvs=True, **options)
    shape.to_mesh(mesh)
    shape.free()
    return link(name, mesh, at, collection)


def box(name, at, size=(1, 1, 1), collection=None):
    return solid(name, at, size, collection, bmesh.ops.create_cube, size=1)


def ball(name, at, radius, collection=None):
    return solid(
        name, at, (1, 1, 1), collection, bmesh.ops.create_uvsphere, u_segments=24, v_segments=12, radius=radius
    )


def card(name, at, width, height, cuts=1):
    """Upright, facing -Y."""
    thing = solid(name, at, (width, height, 1), None, bmesh.ops.create_grid, x_segments=cuts, y_segments=cuts, size=0.5)
    thing.rotation_euler.x = math.pi / 2
    return thing


def camera(name="Camera", at=(0, -6, 1), aim=(0, 0, 1)):
    thing = link(name, bpy.data.cameras.new(name), at)
    thing.rotation_euler = (Vector(aim) - Vector(at)).to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.camera = bpy.context.scene.camera or thing
    return thing


def material(thing):
    """A new material on the object. Returns its node tree and its Principled BSDF."""
    made = bpy.data.materials.new(thing.name)
    if not made.node_tree:
        made.use_nodes = True
    thing.data.materials.append(made)
    return made.node_tree, made.node_tree.nodes["Principled BSDF"]


def key(thing, path, values):
    for frame, value in values.items():
        setattr(thing, path, value)
        thing.keyframe_insert(path, frame=frame)


def shot(scene, frames=1):
    """A camera that looks at Hero, a declared subject of a body and a head."""
    scene.frame_end = frames
    hero = box("Hero", (0, 0, 0.7), (0.8, 0.4, 1.4))
    ball("Head", (0, 0, 1), 0.3).parent = hero
    camera()
    declare_subject(scene, hero)
    return hero


def slats(scene):
    """A fence of thin bars, most of which exist only in the render."""
    bars = box("Fence", (-1, -2, 1), (0.03, 0.03, 3)).modifiers.new("Bars", "ARRAY")
    bars.count, bars.relative_offset_displace, bars.show_viewport = 30, (2.5, 0, 0), False


def instances(scene):
    """A collection instanced three times, once mirrored, seen with a shifted lens."""
    kit = bpy.data.collections.new("Kit")
    ball("Crown", (0.1, 0, 0), 0.2, kit)
    for number, at in enumerate([(-0.3, -2, 1.2), (0.2, -3, 0.7), (0.1, -1, 1.6)]):
        tree = link(f"Tree{number}", None, at)
        tree.instance_type, tree.instance_collection, tree.scale.x = "COLLECTION", kit, (-1) ** number
    scene.camera.data.shift_x, scene.camera.data.shift_y = 0.3, -0.2


def orthographic(scene):
    """A tall orthographic frame, a blocker hidden in the viewport, and a decoy hidden in the render."""
    scene.render.resolution_x, scene.render.resolution_y = 1080, 1600
    scene.camera.data.type, scene.camera.data.ortho_scale, scene.camera.data.shift_x = "ORTHO", 3, 0.3
    ball("Pillar", (0.3, -4, 0.9), 0.45).hide_viewport = True
    box("Decoy", (0, -3, 1), (3, 0.1, 3)).hide_render = True


def cutout(scene):
    """A card with holes in its painting's alpha."""
    tree, shader = material(card("Painting", (0.1, -2, 1), 1.5, 1.5))
    rows, columns = np.indices((64, 64))
    pixels = np.ones((64, 64, 4), np.float32)
    pixels[..., 3] = (np.hypot(rows - 25, columns - 24) > 11) & (rows < 50)
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image, texture.interpolation = bpy.data.images.new("Painting", 64, 64, alpha=True), "Closest"
    texture.image.pixels.foreach_set(pixels.ravel())
    texture.image.pack()
    tree.links.new(texture.outputs["Alpha"], shader.inputs["Alpha"])


def clipped(scene):
    """A waving curtain that the near plane cuts through, and a caption."""
    scene.camera.data.clip_start = 3
    curtain = card("Curtain", (0, -3, 1.4), 2, 0.9, cuts=40)
    curtain.rotation_euler.z = 0.6
    wave = curtain.modifiers.new("Wave", "WAVE")
    wave.height, wave.width, wave.narrowness, wave.time_offset = 0.05, 0.2, 8, -20
    caption = link("Caption", bpy.data.curves.new("Caption", "FONT"), (-0.4, -1, 0.3))
    caption.data.body, caption.data.size, caption.rotation_euler.x = "END", 0.5, math.pi / 2


def scattered(scene):
    """Geometry nodes hang a leaf on every vertex of a grid, in front of a wide, rolled camera."""
    bush = card("Bush", (0, -1.5, 1), 2, 2, cuts=11)
    tree = bush.modifiers.new("Leaves", "NODES").node_group = bpy.data.node_groups.new("Leaves", "GeometryNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeMeshIcoSphere", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    points, leaf, scatter, output = map(tree.nodes.new, kinds)
    leaf.inputs["Radius"].default_value = 0.07
    tree.links.new(points.outputs[0], scatter.inputs["Points"])
    tree.links.new(leaf.outputs["Mesh"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], output.inputs[0])
    scene.camera.data.lens, scene.camera.rotation_euler.y, scene.camera.scale = 24, 0.4, (2, 2, 2)


SETS = (slats, instances, orthographic, cutout, clipped, scattered)


def rendered_shares(scene, subject, folder):
    """The percentage of the subject that is hidden, and of the frame that it fills, by renders where only it glows."""
    parts = [subject, *subject.children_recursive]
    for part in parts:
        _, shader = material(part)
        shader.inputs["Emission Strength"].default_value = 1
        part.visible_diffuse = part.visible_glossy = False
        part.active_material.cycles.emission_sampling = "NONE"
    scene.render.engine, scene.render.resolution_percentage = "CYCLES", 16
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 2, False, 0
    scene.render.image_settings.file_format = "OPEN_EXR"
    seen = _glow(scene, folder / "seen.exr")
    for thing in scene.objects:
        thing.hide_render = thing not in parts
    alone = _glow(scene, folder / "alone.exr")
    return 100 * (1 - seen / alone), 100 * alone


def _glow(scene, path):
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    return float(np.mean(bpy.data.images.load(str(path)).pixels[:][::4]))
