"""Where things are, as arrays in world space."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Array, Singles

GEOMETRY_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD", "VOLUME", "GREASEPENCIL"}

# Stands in for the box of an object that has none, so that an empty's turning is measured too.
_SMALL_BOX = 0.1 * np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], np.float32)


def read(items: Any, name: str, *shape: int, dtype: type = np.float32) -> Array:
    """`(items, *shape)`: one property of every item of a Blender collection."""
    values: Array = np.empty((len(items), *shape), dtype)
    items.foreach_get(name, values.ravel())
    return values


def matrices(objects: Any) -> Singles:
    """`(objects, 4, 4)`: the world matrices of a Blender collection of objects. Blender stores them by column."""
    return read(objects, "matrix_world", 4, 4).transpose(0, 2, 1)


def transformed(points: Array, matrix: Array) -> Array:
    """`(..., points, 3)` through `(..., 4, 4)`."""
    with np.errstate(all="ignore"):  # a place that is not a number is for the checks to report
        return points @ matrix[..., :3, :3].swapaxes(-1, -2) + matrix[..., None, :3, 3]


def box_corners(boxes: Array, matrix: Array) -> Array:
    """`(..., 8, 3)`: the corners of bounding boxes, in the world."""
    has_no_size = (boxes[..., 0, :] == boxes[..., 6, :]).all(axis=-1)
    return transformed(np.where(has_no_size[..., None, None], _SMALL_BOX, boxes), matrix)


def world_vertices(evaluated: Any) -> Singles:
    """`(vertices, 3)` of an evaluated object, which need not be a mesh."""
    return transformed(local_vertices(evaluated), matrix_of(evaluated))


def local_vertices(evaluated: Any) -> Singles:
    is_mesh = evaluated.type == "MESH"
    mesh = evaluated.data if is_mesh else evaluated.to_mesh()
    positions = mesh.attributes.get("position") if mesh else None
    local = read(positions.data, "vector", 3) if positions else np.empty((0, 3), np.float32)
    if not is_mesh:
        evaluated.to_mesh_clear()
    return local


def geometry_parts(evaluated: Any) -> Iterator[Any]:
    """Whatever has `attributes` in an evaluated object's geometry. Each part is valid only until the next is taken."""
    if evaluated.type == "MESH" and evaluated.mode == "EDIT":  # its evaluated mesh has no attributes then
        yield evaluated.to_mesh()
        evaluated.to_mesh_clear()
    elif evaluated.type in GEOMETRY_TYPES:
        yield from _parts(evaluated.evaluated_geometry())


def _parts(geometry: Any) -> Iterator[Any]:
    yield from filter(None, (geometry.mesh, geometry.pointcloud, geometry.curves))
    for layer in geometry.grease_pencil.layers if geometry.grease_pencil else ():
        if (frame := layer.current_frame()) and frame.drawing:
            yield frame.drawing
    if instances := geometry.instances_pointcloud():
        yield instances
        for reference in geometry.instance_references():
            if reference is not None and not isinstance(reference, bpy.types.ID):
                yield from _parts(reference)


def matrix_of(owner: Any) -> Singles:
    """`(4, 4)`: its world matrix. NumPy takes four times as long to read a `Matrix`."""
    columns = np.empty((4, 4), np.float32)
    owner.path_resolve("matrix_world", False).foreach_get(columns.ravel())
    return columns.T
