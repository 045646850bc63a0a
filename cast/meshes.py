"""Make, weld and skin Blender meshes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..checks.identity import Picture
from ..core.arrays import Floats
from ..core.errors import BadInput
from ..scene import compat, image_files, mesh_files
from ..scene.shapes import read
from .skeleton import Bone
from .volume import Box, Surface

_WELD_DISTANCE, _LONGEST_EDGE = 2e-5, 0.03  # Of the figure's height.
_COLOUR_COST = 0.01
_DECIMATED_SHARE = 0.75  # Of the budget. The rest is for splitting long edges.


def textured(name: str, surface: Surface, picture: Picture, uvs: Floats) -> Object:
    """A new object in the scene. `uvs` is `(faces, 4, 2)`."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(surface.points.tolist(), [], surface.quads.tolist(), shade_flat=False)
    mesh.uv_layers.new().uv.foreach_set("vector", uvs.astype(np.float32).ravel())
    paint(mesh, picture)
    made = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(made)
    return made


def paint(mesh: bpy.types.Mesh, picture: Picture) -> None:
    node = _add_material(mesh, "ShaderNodeTexImage")
    node.image, node.extension = image_files.to_image(picture, mesh.name), "EXTEND"
    node.image.pack()


def _add_material(mesh: bpy.types.Mesh, colour_node: str) -> Any:
    """Give the mesh a matt material, and return the node that colours it."""
    material = compat.new_material(mesh.name)
    material.use_backface_culling = True
    mesh.materials.append(material)
    tree = material.node_tree
    shader, node = next(each for each in tree.nodes if each.type == "BSDF_PRINCIPLED"), tree.nodes.new(colour_node)
    shader.inputs["Roughness"].default_value = 0.85
    tree.links.new(node.outputs["Color"], shader.inputs["Base Color"])
    return node


def load_coloured(path: Path) -> list[Object]:
    """Load a model. PLY and OBJ files bring vertex colours with no material to show them, so add one."""
    meshes = mesh_files.load(path)
    for mesh in (each.data for each in meshes):
        if mesh.color_attributes and not any(mesh.materials):
            mesh.materials.clear()
            _add_material(mesh, "ShaderNodeVertexColor").layer_name = mesh.color_attributes[0].name
    return meshes


def join(objects: Sequence[Object]) -> Object:
    if len(objects) > 1:
        with bpy.context.temp_override(active_object=objects[0], selected_editable_objects=list(objects)):
            bpy.ops.object.join()
    return objects[0]


@contextmanager
def editing(target: Object) -> Iterator[Any]:
    mesh = bmesh.new()
    try:
        mesh.from_mesh(target.data)
        yield mesh
        mesh.to_mesh(target.data)
        target.data.update()
    finally:
        mesh.free()


def weld(path: Path, name: str, box: Box, triangles: int) -> Object:
    """Load a model of any size as one bare object that fills `box`, with its seams closed, within a budget.

    UVs and colours belong to the corners of faces, so they survive both the weld and the collapse of edges.
    """
    pieces = load_coloured(path)
    for piece, matrix in [(piece, piece.matrix_world.copy()) for piece in pieces]:
        piece.data, piece.parent, piece.matrix_world = piece.data.copy(), None, Matrix()
        piece.shape_key_clear()
        piece.data.transform(matrix)
        for baggage in (piece.modifiers, piece.vertex_groups):
            baggage.clear()
    whole = join(pieces)
    bpy.data.batch_remove([*bpy.data.actions, *(each for each in bpy.data.objects if each != whole)])
    whole.name = whole.data.name = name
    _fit(whole, box)
    for shading in ("custom_normal", "sharp_edge", "sharp_face"):
        if shading in whole.data.attributes:
            whole.data.attributes.remove(whole.data.attributes[shading])
    for colours in [layer.name for layer in whole.data.color_attributes if layer.domain == "POINT"]:
        whole.data.color_attributes.active_color_name = colours
        with bpy.context.temp_override(object=whole):
            bpy.ops.geometry.color_attribute_convert(domain="CORNER", data_type="FLOAT_COLOR")
    with editing(whole) as mesh:
        bmesh.ops.remove_doubles(mesh, verts=mesh.verts, dist=_WELD_DISTANCE)
        bmesh.ops.delete(mesh, geom=[point for point in mesh.verts if not point.link_faces])
    was_closed = not len(mesh_files.open_edges(*mesh_files.geometry([whole])))
    if len(whole.data.loop_triangles) > triangles:
        _decimate(whole, int(_DECIMATED_SHARE * triangles))
    with editing(whole) as mesh:
        _split_long_edges(mesh, triangles)
    whole.data.validate()
    with editing(whole) as mesh:
        # The tip of a strand of hair can collapse to a flap with no inside.
        while was_closed and (flaps := [face for face in mesh.faces if sum(e.is_boundary for e in face.edges) > 1]):
            bmesh.ops.delete(mesh, geom=flaps, context="FACES")
    return whole


def _decimate(target: Object, triangles: int) -> None:
    decimate = target.modifiers.new("Budget", "DECIMATE")
    decimate.ratio, decimate.use_collapse_triangulate = triangles / len(target.data.loop_triangles), True
    if target.data.color_attributes:
        decimate.vertex_group, decimate.vertex_group_factor = _plainness(target).name, _COLOUR_COST
    with bpy.context.temp_override(object=target):
        bpy.ops.object.modifier_apply(modifier=decimate.name)
    target.vertex_groups.clear()
    target.data.validate()


def _plainness(target: Object) -> Any:
    """A group that is weak where vertex colours change. Decimation goes by shape alone, and would smear a flat face."""
    mesh, layer = target.data, target.data.color_attributes[0]
    colours, owners = read(layer.data, "color_srgb", 4)[:, :3], read(mesh.loops, "vertex_index", dtype=np.int32)
    own = np.zeros((len(mesh.vertices), 3))
    own[owners] = colours
    ends, contrast = read(mesh.edges, "vertices", 2, dtype=np.int32), np.zeros(len(own))
    np.maximum.at(contrast, ends, np.ptp(own[ends], axis=1).max(axis=1, keepdims=True))
    group, weights = target.vertex_groups.new(name="Plain"), (1 - 3 * contrast).clip(0.1, 1).round(1)
    for weight in np.unique(weights):
        group.add(np.flatnonzero(weights == weight).tolist(), weight, "REPLACE")
    return group


def _split_long_edges(mesh: Any, triangles: int) -> None:
    """Decimation leaves long edges wherever the shape is straight, but a limb or a skirt must bend there."""
    while True:
        bmesh.ops.triangulate(mesh, faces=[face for face in mesh.faces if len(face.verts) > 3])
        long = [edge for edge in mesh.edges if edge.calc_length() > _LONGEST_EDGE and len(edge.link_faces) <= 2]
        long.sort(key=lambda edge: -edge.calc_length())
        if not (chosen := long[: max(triangles - len(mesh.faces), 0) // 6]):
            return
        bmesh.ops.subdivide_edges(mesh, edges=chosen, cuts=1)


def _fit(target: Object, box: Box) -> None:
    points, _ = mesh_files.geometry([target])
    low, high = points.min(axis=0), points.max(axis=0)
    if not high[2] > low[2]:
        raise BadInput(f"The {target.name.lower()} mesh has no height.")
    left, bottom, right, top = box
    target.data.transform(
        Matrix.Translation(((left + right) / 2, 0, (bottom + top) / 2))
        @ Matrix.Scale((top - bottom) / (high[2] - low[2]), 4)
        @ Matrix.Translation(-(low + high) / 2)
    )
    target.data.update()


def armature(bones: list[Bone]) -> Object:
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in bones:
        made = rig.data.edit_bones.new(bone.name)
        made.head, made.tail = bone.head, bone.tail
        made.parent = rig.data.edit_bones[bone.parent] if bone.parent else None
        made.align_roll((0, 0, 1) if bone.name.endswith(("Foot", "ToeBase")) else (0, -1, 0))
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def bind(target: Object, rig: Object, names: Sequence[str], weights: Floats) -> None:
    """Skin an object that has no weights yet. `weights` is `(vertices, names)`."""
    for name, column in zip(names, weights.T, strict=True):
        group = target.vertex_groups.new(name=name)
        for vertex in np.flatnonzero(column).tolist():
            group.add([vertex], column[vertex], "REPLACE")
    target.parent = target.modifiers.new("Rig", "ARMATURE").object = rig


def export(path: Path) -> None:
    """Write the whole scene as one binary glTF."""
    bpy.ops.export_scene.gltf(filepath=str(path), export_format="GLB", export_anim_slide_to_zero=True)


def save(path: Path) -> None:
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.file.pack_all()
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True)
