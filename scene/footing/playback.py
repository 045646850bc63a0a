"""Play a character once, and measure it on every frame.

Between two frames, Blender's values are only copied. The arithmetic is far cheaper for a run of frames at once.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...checks.footing.brief import Refused
from ...checks.footing.performance import Performance
from ...core.arrays import Floats, Ints
from ...core.findings import Finding
from ...core.progress import Progress, Steps
from ..shapes import transformed
from .character import Character, Leg
from .controls import bone_in_world, world_matrix
from .shot import Reading
from .skin import Marks, Pieces, Skin, placed
from .spaces import in_metres, stacked

_RUN = 32  # frames
_REST_POINTS = 16
_SHOE_POINTS = 256
_SOLE_SHARE = 0.2
_SAME_HEIGHT = 5e-5
_CORNERS = np.vstack([np.zeros(3), np.eye(3)])


def record_performance(reading: Reading, label: str, on_frame: Callable[[], None] | None = None) -> Steps[Performance]:
    shot = reading.shot
    shot.go_to(0, again=True)
    gauge = Gauge(shot.scene, reading.character, reading.marks)
    count = len(shot.frames)
    arrays: dict[str, Floats] = {}
    notes = []
    for row in shot.play():
        notes.append(gauge.note())
        if on_frame:
            on_frame()
        if len(notes) == _RUN or row == count - 1 or not shot.sees_back:
            rows = np.arange(row + 1 - len(notes), row + 1)
            measured = gauge.measure(notes)
            measured["hidden"], measured["outside"] = shot.sight(rows, measured["samples"])
            measured["skin_clearance"] = np.fmin.reduce(asked(shot.clearance, measured.pop("shoes"), rows), axis=-1)
            under = asked(shot.surface, measured["rests"], rows)
            measured["rest_clearance"] = np.where(gauge.can_rest[:, None], measured["rests"][..., 2] - under, np.nan)
            arrays = arrays or {name: np.empty((count, *values.shape[1:])) for name, values in measured.items()}
            for name, values in measured.items():
                arrays[name][rows] = values
            notes.clear()
        yield Progress(label, row / count)
    shot.go_to(count - 1)
    props = gauge.props()
    return Performance(
        frames=shot.frames,
        clearance=arrays["soles"][..., 2] - asked(shot.ground, arrays["soles"], np.arange(count)),
        outline_clearance=asked(shot.clearance, arrays["outlines"], np.arange(count)),
        ground_steps=asked(shot.drift, arrays["outlines"], np.arange(count)),
        props=props,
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


def leg_joints(rig: bpy.types.Object, legs: Sequence[Leg]) -> Floats:
    """`(feet, 3, 3)` each leg's hip, knee and ankle, now."""
    return transformed(np.reshape(_places(_joint_ends(rig, legs)), (-1, 3, 3)), in_metres(rig.matrix_world))


def _joint_ends(rig: bpy.types.Object, limbs: Sequence[Leg]) -> list[tuple[Any, float]]:
    """Each joint's bone, and how many of its lengths along that bone the joint lies."""
    ends = [((leg.hip, 0.0), (leg.knee, 0.0), (leg.foot, leg.tip * (leg.foot == leg.knee))) for leg in limbs]
    return [(rig.pose.bones[name], along) for leg in ends for name, along in leg]


def _places(joints: Sequence[tuple[Any, float]]) -> list[tuple[float, ...]]:
    return [(bone.head.lerp(bone.tail, along) if along else bone.head)[:] for bone, along in joints]


def require_finite(rig: bpy.types.Object, *arrays: Floats) -> None:
    if all(np.isfinite(array).all() for array in arrays):
        return
    broken = [each for each in (rig, *rig.pose.bones) if not np.isfinite(world_matrix(each)).all()]
    subject, frame = (broken[0] if broken else rig).name, bpy.context.scene.frame_current
    cause = f"{subject} has no position at frame {frame}: it is NaN or infinite."
    raise Refused(
        Finding("finite", "refused", subject, frame=frame, cause=cause, fix="Repair its keys, drivers or mesh there.")
    )


def sole_of(foot: Floats) -> Floats:
    """The mean of the lowest fifth of `foot`, `(..., n, 3)`. Ties count too, so that a flat sole does not flicker."""
    last, heights = max(round(_SOLE_SHARE * foot.shape[-2]), 1) - 1, foot[..., None, :, 2].copy()
    lowest = heights <= np.partition(heights, last)[..., last, None] + _SAME_HEIGHT
    return (lowest.astype(float) @ foot)[..., 0, :] / lowest.sum(axis=-1)


class Note(NamedTuple):
    """One frame, in Blender's own values."""

    frame: int
    rig: Any
    joints: list[Any]
    skin: Pieces
    watched: list[Any]  # the matrices of the parts, and then of the bystanders
    anchors: list[Any]


class Gauge:
    """Takes a `note` on each frame, and turns a run of them into a performance's arrays."""

    def __init__(self, scene: bpy.types.Scene, character: Character, marks: Marks) -> None:
        self._scene, self._blend = scene, marks.blend[..., None, :]
        self._rig = scene.objects[character.rig]
        self._joints = _joint_ends(self._rig, (*character.legs, *character.arms))
        self.can_rest = np.array([len(each) > 0 for each in marks.rests], bool)
        rests = np.array([_thinned(each if len(each) else marks.feet[0], _REST_POINTS) for each in marks.rests], int)
        vertices = np.unique(np.concatenate([*marks.feet, marks.triangles.ravel(), rests.ravel()]))
        self._read_skin = Skin(self._rig, [scene.objects[name] for name in character.meshes]).reader(vertices)
        self._feet = [np.searchsorted(vertices, foot) for foot in marks.feet]
        most = min(max(map(len, self._feet)), _SHOE_POINTS)
        self._shoes = np.array([_thinned(foot, most) for foot in self._feet])
        self._outlines = np.searchsorted(vertices, marks.outlines)
        self._rests = np.searchsorted(vertices, rests.reshape(-1, _REST_POINTS))
        self._triangles = np.searchsorted(vertices, marks.triangles)
        self._anchors = [self._rig.pose.bones[bone] for bone in character.parts.values()]
        objects, (bystanders, props) = dict(scene.objects.items()), others_of(scene, character)
        self._watched = [objects[name] for name in (*character.parts, *bystanders)]
        self._props = [objects[name] for name in props]
        self._sizes = {each: _size(each) for each in (*self._watched, *self._props)}

    def read(self) -> dict[str, Floats]:
        """This frame alone."""
        return {name: values[0] for name, values in self.measure([self.note()]).items()}

    def note(self) -> Note:
        return Note(
            self._scene.frame_current,
            self._rig.matrix_world.copy(),
            _places(self._joints),
            self._read_skin(),
            [each.matrix_world.copy() for each in self._watched],
            [bone_in_world(bone) for bone in self._anchors],
        )

    def measure(self, notes: Sequence[Note]) -> dict[str, Floats]:
        frames, rigs, ends, skins, matrices, anchors = zip(*notes, strict=True)
        count, parts = len(notes), len(self._anchors)
        joints = transformed(np.array(ends), stacked(rigs)).reshape(count, -1, 3, 3)
        positions, watched = placed(skins), self._corners(self._watched, matrices)
        own = joints, positions, watched[:, :parts]
        if not (finite := np.all([np.isfinite(each).reshape(count, -1).all(axis=1) for each in own], axis=0)).all():
            self._scene.frame_set(frames[finite.argmin()])
            require_finite(self._rig, *own)
        return {
            "joints": joints[:, : len(self._feet)],
            "arms": joints[:, len(self._feet) :],
            "rests": positions[:, self._rests],
            "soles": np.stack([sole_of(positions.take(foot, axis=1)) for foot in self._feet], axis=1),
            "outlines": positions[:, self._outlines].mean(axis=-2),
            "shoes": positions[:, self._shoes],
            "samples": (self._blend @ positions.take(self._triangles, axis=1))[..., 0, :],
            "parts": watched[:, :parts],
            "anchors": stacked(chain(*anchors)).reshape(count, parts, 4, 4),
            "bystanders": watched[:, parts:],
        }

    def props(self) -> Floats:
        """`(objects, 4, 3)` the corners of the objects that nothing ties to the rig, now."""
        return self._corners(self._props, [[each.matrix_world for each in self._props]])[0]

    def _corners(self, objects: Sequence[Any], matrices: Sequence[Any]) -> Floats:
        """`(frames, objects, 4, 3)` the origin of each, and a point out along each of its axes."""
        sizes = np.array([self._sizes[each] for each in objects])
        poses = stacked(chain(*matrices)).reshape(len(matrices), len(objects), 4, 4)
        return transformed(sizes[:, None, None] * _CORNERS, poses)


def _size(each: bpy.types.Object) -> float:
    """How far a mesh reaches from its origin. With modifiers, that could differ from one playback to the next."""
    return float(np.abs(each.bound_box).max()) if each.type == "MESH" and not each.modifiers else 1.0


def _thinned(vertices: Ints, count: int) -> Ints:
    return vertices[np.linspace(0, len(vertices) - 1, count).round().astype(int)]


def asked(about: Callable[[Ints, Floats], Floats], points: Floats, rows: Ints) -> Floats:
    """Ask the shot about `points`, `(frames, ..., 3)`, each on its own row, `(frames,)`."""
    answer = about(rows.repeat(points[0].size // 3), points.reshape(-1, 3))
    return answer.reshape(*points.shape[:-1], *answer.shape[1:])
