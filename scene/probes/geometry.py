"""Every point of every object as it is evaluated, and of the caches that have points apart from their object's."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.geometry import CACHE, GeometryFacts, GeometryWriter, Shape
from ...core.arrays import Array, Singles
from ...core.recording import Timeline
from ..dependencies import has_frame_handlers
from ..frame_batches import Arrays, Read, Run, Vertices
from ..shapes import GEOMETRY_TYPES, geometry_parts, read
from ..simulations import objects_of
from . import Probe
from .points import CachePoints, played_caches


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[GeometryFacts] | None:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    objects = [
        each for each in objects_of(scene) if each.type in GEOMETRY_TYPES and each.evaluated_get(depsgraph).is_evaluated
    ]
    caches = [each for each in played_caches(scene) if each.has_own_points]
    if not objects:
        return None
    shifting = set(objects) if has_frame_handlers() else _evaluated_anew(scene)
    reads = {index: _read_of(each) for index, each in enumerate(objects) if each in shifting}
    reads |= {index: CachePoints(each) for index, each in enumerate(caches, len(objects))}

    alike = defaultdict(list)  # objects that merely share a mesh are read once
    for index, each in enumerate(objects):
        if index not in reads:
            is_plain = isinstance(_read_of(each), Vertices) and not each.modifiers and not each.parent
            alike[each.data if is_plain and not each.data.shape_keys else each].append(index)
    writer = GeometryWriter(folder)
    writer.extend((0, indices, _read_of(objects[indices[0]])(depsgraph)[0]) for indices in alike.values())

    def measure(run: Run) -> dict[str, Array]:
        points = {(index,): run.arrays[own][0].astype(np.float32, copy=False) for index, own in reads.items()}
        rows = ((at, frame - timeline.show_start) for at, frame in enumerate(run.frames) if frame in timeline.show)
        writer.extend((row, indices, own[at]) for at, row in rows for indices, own in points.items())
        return {}

    shapes = [*(Shape(each.name_full, each.mode) for each in objects), *(Shape(each.subject, CACHE) for each in caches)]
    return Probe({"shapes": shapes}, close=writer.close, reads=list(reads.values()), measure=measure)


def _evaluated_anew(scene: bpy.types.Scene) -> set[Any]:
    """Those whose geometry depends on time. Blender evaluates the same ones on every change of frame, and no others."""
    found: set[Any] = set()

    def note(_: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        found.update(each.id.original for each in depsgraph.updates if each.is_updated_geometry)

    bpy.app.handlers.frame_change_post.append(note)
    try:
        scene.frame_set(scene.frame_current)
    finally:
        bpy.app.handlers.frame_change_post.remove(note)
    return found


def _read_of(owner: bpy.types.Object) -> Read:
    is_one_mesh = owner.type == "MESH" and not any(each.type == "NODES" for each in owner.modifiers)
    return Vertices(owner) if is_one_mesh and owner.mode != "EDIT" else partial(_all_points, owner)


def _all_points(owner: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> Arrays:
    parts = (points for part in geometry_parts(owner.evaluated_get(depsgraph)) for points in _points_of(part))
    return (np.vstack([np.empty((0, 3), np.float32), *parts]),)


def _points_of(part: Any) -> Iterator[Singles]:
    """An instance gives its origin and the tips of its axes."""
    if poses := part.attributes.get("instance_transform"):
        columns = read(poses.data, "value", 4, 4)[..., :3]
        yield columns[:, 3]
        with np.errstate(all="ignore"):  # a place that is not a number is for the checks to report
            tips = columns[:, :3] + columns[:, 3:]
        yield tips.reshape(-1, 3)
    else:
        places = (part.attributes.get(name) for name in ("position", "handle_left", "handle_right"))
        yield from (read(each.data, "vector", 3) for each in places if each and each.data_type == "FLOAT_VECTOR")
