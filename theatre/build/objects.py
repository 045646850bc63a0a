"""Make objects without operators, which are slow and need a context."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.arrays import Floats

Triple = Sequence[float] | Floats


def collection(name: str) -> Any:
    made = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(made)
    return made


def add(into: Any, name: str, data: Any = None, at: Triple = (0, 0, 0), parent: Any = None) -> Any:
    made = bpy.data.objects.new(name, data)
    made.location, made.parent, made.empty_display_size = at, parent, 0.03
    into.objects.link(made)
    return made


def aim(thing: Any, at: Triple) -> None:
    thing.rotation_euler = (Vector(at) - thing.location).to_track_quat("-Z", "Y").to_euler()


def mesh(name: str, points: Floats, faces: Sequence[Sequence[int]], material: Any, uv: Floats | None = None) -> Any:
    """From `(n, 3)` points, and optionally their `(n, 2)` places in a painting."""
    made = bpy.data.meshes.new(name)
    made.from_pydata(points.tolist(), [], faces)
    made.materials.append(material)
    if uv is not None:
        corners = [point for face in faces for point in face]
        made.uv_layers.new().data.foreach_set("uv", uv[corners].ravel())
    return made


def prism(name: str, outline: Floats, front: float, back: float, material: Any) -> Any:
    """An `(n, 2)` outline in x and z, drawn out along y."""
    count = len(outline)
    points = np.vstack([np.insert(outline, 1, y, axis=1) for y in (front, back)])
    sides = [(i, i + count, (i + 1) % count + count, (i + 1) % count) for i in range(count)]
    return mesh(name, points, [range(count), range(2 * count - 1, count - 1, -1), *sides], material)


def block(name: str, low: Triple, high: Triple, material: Any) -> Any:
    outline = np.array([(low[0], low[2]), (high[0], low[2]), (high[0], high[2]), (low[0], high[2])])
    return prism(name, outline, low[1], high[1], material)


def sheet(name: str, corner: Triple, across: Triple, up: Triple, material: Any) -> Any:
    """One rectangle, which a painting fills."""
    uv = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], dtype=float)
    return mesh(name, np.array(corner) + uv @ np.array([across, up]), [range(4)], material, uv)
