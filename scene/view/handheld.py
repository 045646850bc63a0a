"""Stand an operator on a deck with a camera in hand, for one frame or through the show."""

import math
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Vector

from ...core.arrays import Floats
from ...core.errors import BadInput
from ...core.findings import Report
from ...core.progress import Progress, Steps
from ...solvers.handheld import Deck, NoPlace, Operator, Placement, place_handheld
from ..temporary import frame_restored
from .frustum import Frustum
from .surfaces import Surface

_LENS_SHARE_OF_HEIGHT = 0.86
_SHAPED_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


@dataclass(frozen=True)
class Handheld:
    """Four objects, and the framing distance in scene units. The operator's front is its -Y."""

    camera: Any
    operator: Any
    deck: Any
    aim: Any
    distance: float


def place(scene: bpy.types.Scene, rig: Handheld, frames: range | None = None) -> Steps[Report]:
    """Place them on the side where the operator stands now. With `frames`, follow the aim and key every frame.

    Nothing moves unless every frame has an answer.
    """
    _check(rig)
    metres, depsgraph = scene.unit_settings.scale_length, bpy.context.evaluated_depsgraph_get()
    body, feet = _body(rig, depsgraph, metres)
    wanted = np.array(rig.operator.evaluated_get(depsgraph).matrix_world.translation) * metres
    shown = frames or range(scene.frame_current, scene.frame_current + 1)
    placements: list[Placement] = []
    with frame_restored(scene):
        for frame in shown:
            scene.frame_set(frame)
            placements.append(_solve(rig, body, wanted, metres, frame, placements[-1] if placements else None))
            yield Progress(f"Placing the camera on frame {frame}", len(placements) / len(shown), holds_scene=True)
        for frame, placement in zip(shown, placements, strict=True):
            scene.frame_set(frame)
            _put(rig.operator, placement.stand / metres - (0, 0, feet), placement.operator_rotation, frames is not None)
            _put(rig.camera, placement.lens / metres, placement.camera_rotation, frames is not None)
    return Report(details={"slid_degrees": math.degrees(max(placement.slid for placement in placements))})


def _check(rig: Handheld) -> None:
    parts = {"camera": rig.camera, "operator": rig.operator, "deck": rig.deck, "aim": rig.aim}
    if missing := [role for role, part in parts.items() if part is None]:
        raise BadInput(f"A hand-held camera needs its {' and '.join(missing)}; pick them first.")
    if rig.camera.type != "CAMERA" or rig.camera.data.type != "PERSP" or rig.deck.type != "MESH":
        raise BadInput("The hand-held camera must be a perspective camera, and the deck a mesh.")
    if len(set(parts.values())) < len(parts) or {rig.aim, rig.deck} & set(rig.operator.children_recursive):
        raise BadInput("Camera, operator, deck and aim must be four objects, and the operator carry only the camera.")
    if rig.operator in rig.camera.children_recursive:
        raise BadInput(f"{rig.operator.name} is a child of the camera, so it cannot stand upright. Clear its parent.")
    for part in (rig.camera, rig.operator):
        if steering := next((each for each in part.constraints if each.enabled and each.influence), None):
            raise BadInput(f"The constraint {steering.name} would move {part.name} off its place. Disable it.")


def _corners(root: Any, depsgraph: Any) -> Floats:
    """`(n, 3)`: the corners of the bounding boxes of an object and its children; its origin if none has a shape."""
    parts = [each.evaluated_get(depsgraph) for each in (root, *root.children_recursive) if each.type in _SHAPED_TYPES]
    corners = [part.matrix_world @ Vector(corner) for part in parts for corner in part.bound_box]
    return np.array(corners or [root.evaluated_get(depsgraph).matrix_world.translation])


def _body(rig: Handheld, depsgraph: Any, metres: float) -> tuple[Operator, float]:
    """The cylinder round the operator, and the height of its feet above its origin, in scene units."""
    location, rotation, _ = rig.operator.evaluated_get(depsgraph).matrix_world.decompose()
    heading = np.array(Matrix.Rotation(rotation.to_euler().z, 3, "Z"))
    corners = (_corners(rig.operator, depsgraph) - location) @ heading
    if not (height := float(np.ptp(corners[:, 2])) * metres):
        return Operator(), 0.0
    radius = float(np.hypot(corners[:, 0], corners[:, 1]).max()) * metres
    body = Operator(radius, height, _LENS_SHARE_OF_HEIGHT * height, radius + height / 18, radius + height / 3)
    return body, float(corners[:, 2].min())


def _solve(
    rig: Handheld, body: Operator, wanted: Floats, metres: float, frame: int, last: Placement | None
) -> Placement:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    deck, corners = rig.deck.evaluated_get(depsgraph), _corners(rig.aim, depsgraph)
    if not deck.data.polygons:
        raise BadInput(f"The deck {deck.name} has no faces to stand on.")
    surface, matrix = Surface(deck.data), np.array(deck.matrix_world)
    triangles = (surface.vertices @ matrix[:3, :3].T + matrix[:3, 3])[surface.triangles.T] * metres
    projection = Frustum.of(rig.camera, depsgraph).projection
    view = 2 * math.atan((1 + abs(projection[1, 2])) / projection[1, 1])
    aim = (corners.min(axis=0) + corners.max(axis=0)) / 2 * metres
    try:
        return place_handheld(
            Deck(triangles), aim, wanted, rig.distance * metres, operator=body, vertical_view=view, previous=last
        )
    except NoPlace as error:
        raise NoPlace(f"At frame {frame}: {error}") from None


def _put(part: Any, location: Floats, angles: tuple[float, float, float], keyed: bool) -> None:
    """Set a world pose, and key it if asked or if animation would otherwise take it back."""
    before = part.rotation_euler.copy()
    part.matrix_world = Matrix.LocRotScale(Vector(location), Euler(angles), part.matrix_world.to_scale())
    part.rotation_euler.make_compatible(before)
    if keyed or (part.animation_data and part.animation_data.action):
        turn = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(part.rotation_mode)
        part.keyframe_insert("location")
        part.keyframe_insert(turn or "rotation_euler")
    bpy.context.view_layer.update()
