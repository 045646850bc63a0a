"""Cameras of our own: one close to a fault, and one for a scene that has none."""

import math
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.arrays import Array
from ...scene.dependencies import Dependencies
from ...scene.shapes import GEOMETRY_TYPES, matrix_of, transformed
from ...scene.simulations import caches_of, objects_of

_LENS_MM, _SENSOR_MM = 50, 36
_USUAL_SIDE = Vector((0.45, -0.85, 0.3)).normalized()
_LEAST_RADIUS = 0.02
_FARTHEST = 1e6  # what has flown further is left out of the picture
_RAYS = 24  # from each side
_SIDES = [
    Vector((math.sin(turn) * math.cos(tilt), -math.cos(turn) * math.cos(tilt), math.sin(tilt)))
    for tilt in (0.15, 0.7)
    for turn in np.arange(12) * math.tau / 12
]


def overview_camera(scene: Any) -> Any:
    """It sees what simulations move, or else everything, as that stands at the start, the middle and the end."""
    drawn = {each for each in objects_of(scene) if each.type in GEOMETRY_TYPES and not each.hide_render}
    moved = drawn & Dependencies(scene).dependents(each.owner for each in caches_of(scene))
    corners = []
    for frame in (scene.frame_start, (scene.frame_start + scene.frame_end) // 2, scene.frame_end):
        scene.frame_set(frame)
        corners.append(corners_of(moved or drawn))
    return camera_on(scene, *ball_round(np.concatenate(corners)), _USUAL_SIDE)


def camera_on(scene: Any, centre: Vector, radius: float, side: Vector) -> Any:
    """It looks from that side, and the ball just fills the picture's shorter side."""
    camera = bpy.data.objects.new("Close-up", bpy.data.cameras.new("Close-up"))
    scene.collection.objects.link(camera)
    distance = _distance(scene, radius)
    camera.data.lens, camera.data.sensor_width = _LENS_MM, _SENSOR_MM
    camera.data.clip_start, camera.data.clip_end = distance / 50, distance * 200
    camera.location, camera.rotation_euler = centre + side * distance, side.to_track_quat("Z", "Y").to_euler()
    bpy.context.view_layer.update()
    return camera


def clearest_side(scene: Any, points: Array, centre: Vector, radius: float) -> Vector:
    """The side from which most of these points are in sight. Among equals, the nearest to the shot's own."""
    depsgraph, own = (
        bpy.context.evaluated_depsgraph_get(),
        (scene.camera.matrix_world.translation - centre).normalized(),
    )
    targets = [Vector(each) for each in points[:: len(points) // _RAYS + 1]]

    def merit(side: Vector) -> float:
        eye = centre + side * _distance(scene, radius)
        rays = ((target - eye) for target in targets)
        hits = [scene.ray_cast(depsgraph, eye, ray.normalized(), distance=ray.length - radius / 8)[0] for ray in rays]
        return 0.1 * side.dot(own) - sum(hits) / len(hits)

    return max([own, *_SIDES] if own.length else _SIDES, key=merit)


def corners_of(objects: Iterable[Any]) -> Array:
    """`(corners, 3)` of their boxes, in the world, on this frame."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    evaluated = (each.evaluated_get(depsgraph) for each in objects)
    boxes = [transformed(np.array(each.bound_box), matrix_of(each)) for each in evaluated]
    return within_reach(np.reshape(boxes, (-1, 3)))


def within_reach(points: Array) -> Array:
    return points[(np.abs(points) < _FARTHEST).all(axis=1)]


def ball_round(points: Array) -> tuple[Vector, float]:
    if not len(points):
        return Vector(), 1.0
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    return Vector(centre), max(float(np.linalg.norm(points - centre, axis=1).max()), _LEAST_RADIUS)


def _distance(scene: Any, radius: float) -> float:
    sides = scene.render.resolution_x, scene.render.resolution_y
    return radius / math.sin(math.atan(_SENSOR_MM / 2 / _LENS_MM * min(sides) / max(sides)))
