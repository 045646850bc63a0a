"""Play a character once, and measure it on every frame."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ...checks.findings import Finding
from ...checks.footing.brief import Refused
from ...checks.footing.performance import Floats, Performance
from ...checks.progress import Progress, Steps
from .character import Character
from .controls import world_matrix
from .shot import Reading, Shot
from .skin import Marks, Skin
from .spaces import in_metres, read_array, transformed

_SOLE_SHARE = 0.2
_SAME_HEIGHT = 5e-5
_CORNERS = np.vstack([np.zeros(3), np.eye(3)])


def record_performance(reading: Reading, label: str, on_frame: Callable[[], None] | None = None) -> Steps[Performance]:
    shot = reading.shot
    shot.go_to(0, again=True)
    gauge = Gauge(shot.scene, reading.character, reading.marks)
    count = len(shot.frames)
    arrays: dict[str, Floats] = {}
    for row in shot.play():
        measured = gauge.read()
        if on_frame:
            on_frame()
        measured["hidden"], measured["outside"] = shot.sight(row, measured["samples"])
        arrays = arrays or {name: np.empty((count, *values.shape)) for name, values in measured.items()}
        for name, values in measured.items():
            arrays[name][row] = values
        yield Progress(label, row / count)
    return Performance(
        frames=shot.frames,
        clearance=_clearance(shot, arrays["soles"]),
        outline_clearance=_clearance(shot, arrays["outlines"]),
        props=gauge.corners(gauge.props),
        **arrays,
    )


def others_of(scene: bpy.types.Scene, character: Character) -> tuple[list[str], list[str]]:
    """The other objects: those that something could tie to the rig, and the rest."""
    members = set(character.members)

    def tied(each: Any) -> bool:
        drivers = each.animation_data and each.animation_data.drivers
        hangs = each.parent and each.parent.name in members
        return bool(each.type == "CAMERA" or each.constraints or each.rigid_body or drivers or hangs)

    others = sorted((each for each in scene.objects if each.name not in members), key=lambda each: each.name)
    return [each.name for each in others if tied(each)], [each.name for each in others if not tied(each)]


def leg_joints(rig: bpy.types.Object, character: Character) -> Floats:
    """`(feet, 3, 3)` each leg's hip, knee and ankle, now."""
    bones = rig.pose.bones
    joints = [
        (
            bones[leg.hip].head,
            bones[leg.knee].head,
            bones[leg.foot].tail if leg.foot == leg.knee else bones[leg.foot].head,
        )
        for leg in character.legs
    ]
    return transformed(in_metres(rig.matrix_world), np.array([[point[:] for point in leg] for leg in joints]))


def require_finite(rig: bpy.types.Object, *arrays: Floats) -> None:
    if all(np.isfinite(array).all() for array in arrays):
        return
    broken = [each for each in (rig, *rig.pose.bones) if not np.isfinite(world_matrix(each)).all()]
    subject, frame = (broken[0] if broken else rig).name, bpy.context.scene.frame_current
    cause = f"{subject} has no position at frame {frame}: it is NaN or infinite."
    raise Refused(
        Finding("finite", "refused", subject, frame, cause=cause, fix="Repair its keys, drivers or mesh there.")
    )


def sole_of(foot: Floats) -> Floats:
    """The mean of the lowest fifth of `foot`, `(n, 3)`. Ties count too, so that a flat sole does not flicker."""
    last = max(round(_SOLE_SHARE * len(foot)), 1) - 1
    return foot[foot[:, 2] <= np.partition(foot[:, 2], last)[last] + _SAME_HEIGHT].mean(axis=0)


class Gauge:
    """Reads one frame."""

    def __init__(self, scene: bpy.types.Scene, character: Character, marks: Marks) -> None:
        self._scene, self._character, self._blend = scene, character, marks.blend[..., None]
        self._rig = scene.objects[character.rig]
        self._skin = Skin(self._rig, [scene.objects[name] for name in character.meshes])
        self._vertices = np.unique(np.concatenate([*marks.feet, marks.triangles.ravel()]))
        self._feet = [np.searchsorted(self._vertices, foot) for foot in marks.feet]
        self._outlines = np.searchsorted(self._vertices, marks.outlines)
        self._triangles = np.searchsorted(self._vertices, marks.triangles)
        self._anchors = [self._rig.pose.bones[bone] for bone in character.parts.values()]

        order = {each.name: index for index, each in enumerate(scene.objects)}
        self.parts, self.bystanders, self.props = (
            np.array([order[name] for name in names], dtype=int)
            for names in (character.parts, *others_of(scene, character))
        )
        self._sizes = np.array([_size(each) for each in scene.objects])

    def read(self) -> dict[str, Floats]:
        joints, positions = leg_joints(self._rig, self._character), self._skin.positions(self._vertices)
        watched = self.corners(np.concatenate([self.parts, self.bystanders]))
        require_finite(self._rig, joints, positions, watched[: len(self.parts)])
        return {
            "joints": joints,
            "soles": np.array([sole_of(positions[foot]) for foot in self._feet]),
            "outlines": positions[self._outlines],
            "samples": (positions[self._triangles] * self._blend).sum(axis=-2),
            "parts": watched[: len(self.parts)],
            "anchors": np.array([world_matrix(bone) for bone in self._anchors]).reshape(-1, 4, 4),
            "bystanders": watched[len(self.parts) :],
        }

    def corners(self, objects: Any) -> Floats:
        """`(objects, 4, 3)` the origin of each, and a point out along each of its axes."""
        matrices = read_array(self._scene.objects, "matrix_world", 4, 4)[objects].swapaxes(1, 2)
        return transformed(in_metres(matrices), self._sizes[objects, None, None] * _CORNERS)


def _size(each: bpy.types.Object) -> float:
    """How far a mesh reaches from its origin. With modifiers, that could differ from one playback to the next."""
    return float(np.abs(each.bound_box).max()) if each.type == "MESH" and not each.modifiers else 1.0


def _clearance(shot: Shot, points: Floats) -> Floats:
    """`(frames, ...)` of `points`, `(frames, ..., 3)`."""
    rows = np.repeat(np.arange(len(points)), points[0, ..., 0].size)
    return points[..., 2] - shot.ground(rows, points.reshape(-1, 3)).reshape(points.shape[:-1])
