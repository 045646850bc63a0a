"""Blender's matrices as arrays, and world space in real metres."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ..shapes import read, transformed


def metres_per_unit() -> float:
    return float(bpy.context.scene.unit_settings.scale_length)


def in_metres(matrix: Any) -> Floats:
    """World matrices, `(..., 4, 4)`, changed so that they give real metres."""
    scaled = np.array(matrix, dtype=float)
    scaled[..., :3, :] *= metres_per_unit()
    return scaled


def stacked(matrices: Iterable[Any]) -> Floats:
    """`(n, 4, 4)` of Blender's world matrices, giving real metres. NumPy reads a `Matrix` itself three times slower."""
    return in_metres(np.reshape([row[:] for matrix in matrices for row in matrix[:]], (-1, 4, 4)))


def positions_of(mesh: bpy.types.Mesh) -> Any:
    """`(vertices, 3)`. The attribute is read many times faster than `vertices.co`."""
    return read(mesh.attributes["position"].data, "vector", 3) if mesh.vertices else np.empty((0, 3))


def triangles_of(mesh: bpy.types.Mesh) -> Any:
    """`(triangles, 3)` vertex indices."""
    return read(mesh.loop_triangles, "vertices", 3, dtype=np.int32)


def bone_ends(rig: bpy.types.Object) -> Floats:
    """`(2, bones, 3)` the heads and the tails of the posed bones, in the world."""
    return transformed(local_bone_ends(rig), in_metres(rig.matrix_world))


def local_bone_ends(rig: bpy.types.Object) -> Floats:
    return np.array([read(rig.pose.bones, end, 3) for end in ("head", "tail")], dtype=float)
