"""Import a model, and measure what arrived."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Floats, Ints
from ..core.errors import BadInput
from .opening import open_blend

_IMPORTERS = {
    ".glb": lambda path: bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True),
    ".gltf": lambda path: bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True),
    ".fbx": lambda path: bpy.ops.import_scene.fbx(filepath=path),
    ".obj": lambda path: bpy.ops.wm.obj_import(filepath=path),
    ".ply": lambda path: bpy.ops.wm.ply_import(filepath=path),
    ".stl": lambda path: bpy.ops.wm.stl_import(filepath=path),
}


def is_model(path: Path) -> bool:
    return path.suffix.lower() in (*_IMPORTERS, ".blend")


def add_to_scene(path: Path) -> list[bpy.types.Object]:
    """Import a model into the open scene, and return its objects."""
    if path.suffix.lower() not in _IMPORTERS:
        raise BadInput(f"{path.name} is not a kind of model that can be read: use {', '.join(_IMPORTERS)}.")
    before = set(bpy.data.objects)
    try:
        _IMPORTERS[path.suffix.lower()](str(path))
    except RuntimeError as error:
        reason = next((line for line in reversed(str(error).splitlines()) if "Error" in line), str(error))
        raise BadInput(f"{path.name} does not import: {reason.strip().removeprefix('Error: ')}") from None
    return [each for each in bpy.data.objects if each not in before]


def load(path: Path) -> list[bpy.types.Object]:
    """Replace the open file by a model or a `.blend`, with its armatures at rest. Returns its mesh objects."""
    if path.suffix.lower() == ".blend":
        open_blend(path)
    else:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        add_to_scene(path)
    for armature in bpy.data.armatures:
        armature.pose_position = "REST"
    meshes = [each for each in bpy.context.scene.objects if each.type == "MESH" and each.data.vertices]
    if not meshes:
        raise BadInput(f"{path.name} holds no mesh.")
    return meshes


def geometry(meshes: Sequence[bpy.types.Object]) -> tuple[Floats, Ints]:
    """Evaluated `(vertices, 3)` points in world space, and `(triangles, 3)` corners."""
    points: list[Floats] = []
    triangles = []
    for each in meshes:
        evaluated = each.evaluated_get(bpy.context.evaluated_depsgraph_get())
        mesh, matrix = evaluated.data, np.array(evaluated.matrix_world)
        own, corners = np.empty((len(mesh.vertices), 3), np.float32), np.empty((len(mesh.loop_triangles), 3), np.int32)
        mesh.vertices.foreach_get("co", own.ravel())
        mesh.loop_triangles.foreach_get("vertices", corners.ravel())
        triangles.append(corners.astype(np.intp) + sum(map(len, points)))
        points.append(own @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(points), np.concatenate(triangles)


def figures(path: Path) -> dict[str, float]:
    """What a mesh gate can limit, from a fresh import."""
    return measure(load(path))


def measure(meshes: Sequence[bpy.types.Object]) -> dict[str, float]:
    points, triangles = geometry(meshes)
    if not np.isfinite(points).all():
        raise BadInput("The mesh has vertices whose positions are not numbers.")
    width, depth, height = np.ptp(points, axis=0) * bpy.context.scene.unit_settings.scale_length
    rigs = [each for each in bpy.context.scene.objects if each.type == "ARMATURE"]
    return {
        "vertices": len(points),
        "triangles": len(triangles),
        "width": width,
        "depth": depth,
        "height": height,
        "open_edges": len(open_edges(points, triangles)),
        "bones": sum(len(rig.data.bones) for rig in rigs),
        "weighted_percent": 100 * sum(map(_weighted, meshes)) / sum(len(each.data.vertices) for each in meshes),
        "coloured_percent": 100 * sum(map(_coloured, meshes)) / max(1, sum(len(m.data.polygons) for m in meshes)),
    }


def open_edges(points: Floats, triangles: Ints) -> Floats:
    """`(edges, 2, 3)` ends of the edges with one face. Vertices in one place count as one: glTF splits every seam."""
    places, place = np.unique(points, axis=0, return_inverse=True)
    corners = place.ravel()[triangles]
    ends = np.sort(np.stack([corners, np.roll(corners, 1, axis=1)], axis=-1).reshape(-1, 2), axis=1)
    ends = ends[ends[:, 0] != ends[:, 1]]
    _, first, uses = np.unique(ends[:, 0] * len(places) + ends[:, 1], return_index=True, return_counts=True)
    return places[ends[first[uses == 1]]]


def _weighted(mesh: bpy.types.Object) -> int:
    """How many vertices a deforming bone moves. The glTF exporter binds the rest to a bone of its own making."""
    rig = mesh.find_armature()
    bones = {bone.name for bone in rig.data.bones if bone.use_deform} - {"neutral_bone"} if rig else set()
    groups = {group.index for group in mesh.vertex_groups if group.name in bones}
    if not groups:
        return 0
    return sum(any(each.weight > 0 and each.group in groups for each in point.groups) for point in mesh.data.vertices)


def _coloured(mesh: bpy.types.Object) -> int:
    """How many faces have vertex colours or a texture."""
    if mesh.data.color_attributes:
        return len(mesh.data.polygons)
    slots = np.empty(len(mesh.data.polygons), np.int32)
    mesh.data.polygons.foreach_get("material_index", slots)
    textured = [index for index, material in enumerate(mesh.data.materials) if _has_picture(material)]
    return int(np.isin(slots, textured).sum()) if mesh.data.uv_layers else 0


def _has_picture(material: Any) -> bool:
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return any(node.type == "TEX_IMAGE" and node.image and node.image.size[0] for node in nodes)
