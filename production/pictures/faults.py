"""Colour one fault in a worker's scene: its objects, and in front of everything its faces or a ring round its spot."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.arrays import Array
from ...scene.dependencies import Dependencies
from ...scene.focus import object_named
from ...scene.shapes import matrix_of, transformed
from ..reports.coloured_faces import unpacked_faces
from .cameras import ball_round, corners_of, within_reach
from .messages import Fault
from .studio import opacity_of

_OTHERS, _CULPRIT, _FAULTY = (0.45, 0.47, 0.5), (1.0, 0.62, 0.16), (2.5, 0.0, 0.02)
_ROOM = 1.4  # round the faulty faces
_LEAST_OF_CULPRIT = 0.3  # of its size stays in a close-up, so that one can tell where that is
_RING = (0.022, 0.028)  # its inner and outer radius, as shares of the picture's longer side
_RING_STEPS = 32


class Painted:
    """A fault on the scene's current frame."""

    def __init__(self, scene: Any, fault: Fault, dependencies: Dependencies) -> None:
        self._scene = scene
        named = [*filter(None, map(object_named, fault.culprits))]
        # A hidden cage is seen only in what follows it.
        followers = dependencies.dependents(each for each in named if each.hide_render)
        self._culprits = {*named, *(each for each in followers if isinstance(each, bpy.types.Object))}
        self._triangles, self._spot = _faulty_triangles(fault), _place_of(fault)
        for each in bpy.data.objects:
            each.color = (*(_CULPRIT if each in self._culprits else _OTHERS), opacity_of(each))

    def focus(self) -> tuple[Array, Vector, float] | None:
        """The points that a close-up should see, and the ball that it should frame."""
        corners = corners_of(each for each in self._culprits if each.type != "EMPTY")
        centre, radius = ball_round(corners)
        if len(points := self._triangles.reshape(-1, 3)):
            centre, own = ball_round(points)
            return points, centre, max(_ROOM * own, _LEAST_OF_CULPRIT * radius if len(corners) else 0)
        if self._spot is not None:
            return np.array([self._spot]), self._spot, _LEAST_OF_CULPRIT * radius
        return (np.array([centre]), centre, radius) if len(corners) else None

    @contextmanager
    def marked_for(self, camera: Any) -> Iterator[None]:
        """The marks lie just before this camera, on the pixels of what they mark, so that nothing hides them."""
        lens, to_world = camera.data, np.array(camera.matrix_world.normalized())
        to_camera = np.linalg.inv(to_world)
        triangles = transformed(self._triangles, to_camera)
        if self._spot is not None:
            ring = _ring(transformed(np.array([self._spot]), to_camera)[0], lens)
            triangles = np.concatenate([triangles, ring])
        triangles = triangles[(triangles[..., 2] < -lens.clip_start).all(axis=1)]
        if len(triangles):
            nearer = min(1.5 * lens.clip_start / -triangles[..., 2].max(), 1)
            triangles *= (1, 1, nearer) if lens.type == "ORTHO" else nearer
        mesh = bpy.data.meshes.new("Marks")
        mesh.from_pydata(triangles.reshape(-1, 3), [], np.arange(3 * len(triangles)).reshape(-1, 3).tolist())
        marks = bpy.data.objects.new("Marks", mesh)
        marks.matrix_world, marks.color = camera.matrix_world.normalized(), (*_FAULTY, 1)
        self._scene.collection.objects.link(marks)
        try:
            yield
        finally:
            bpy.data.batch_remove([marks, mesh])


def _faulty_triangles(fault: Fault) -> Array:
    """`(triangles, 3, 3)`. Of a heat map, those that reach the limit."""
    if not (faces := fault.faces and unpacked_faces(fault.faces.read_bytes())):
        return np.empty((0, 3, 3))
    triangles = faces.triangles if faces.heat is None else faces.triangles[faces.heat.max(axis=1) >= 1]
    return within_reach(triangles.reshape(-1, 9).astype(float)).reshape(-1, 3, 3)


def _place_of(fault: Fault) -> Vector | None:
    if not fault.spot:
        return None
    place = np.array([fault.spot.place])
    if fault.spot.on:
        if not (body := object_named(fault.spot.on)):
            return None
        place = transformed(place, matrix_of(body.evaluated_get(bpy.context.evaluated_depsgraph_get())))
    return next(map(Vector, within_reach(place)), None)


def _ring(centre: Array, lens: Any) -> Array:
    """`(triangles, 3, 3)`, in the camera's space."""
    width = lens.ortho_scale if lens.type == "ORTHO" else -centre[2] * lens.sensor_width / lens.lens
    turns = np.arange(_RING_STEPS + 1) * math.tau / _RING_STEPS
    circle = np.column_stack([np.cos(turns), np.sin(turns), np.zeros_like(turns)])
    inner, outer = (centre + circle * width * share for share in _RING)
    return np.concatenate(
        [np.stack([inner[:-1], outer[:-1], outer[1:]], 1), np.stack([inner[:-1], outer[1:], inner[1:]], 1)]
    )
