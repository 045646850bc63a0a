"""Turn a correction in the world into values for the controls' own channels."""

from collections import defaultdict
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Quaternion
from scipy.spatial.transform import Rotation

from ...checks.footing.performance import ANKLE, Floats, Performance
from ...solvers.footing.legs import bend_leg
from ...solvers.footing.problem import Correction
from .character import Channel, Character, Control, Leg
from .controls import holder, location_space
from .spaces import in_metres, transformed

_ROTATION_CHANNELS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


class Poses:
    """The source's poses of the controls. Call `note` on every frame of its playback."""

    def __init__(self, character: Character) -> None:
        self._character = character
        self._rig = bpy.context.scene.objects[character.rig]
        moved = (character.body, *character.carried, *(leg.control for leg in character.legs if leg.control))
        self._moved = {control: holder(control) for control in moved}
        self._turned = {name: self._rig.pose.bones[name] for leg in character.legs for name in leg.chain}
        self._rig_matrices: list[Floats] = []
        self._spaces: dict[Control, list[Floats]] = defaultdict(list)
        self._axes: dict[str, list[Floats]] = defaultdict(list)
        self._rotations: dict[str, list[tuple[float, ...]]] = defaultdict(list)

    def note(self) -> None:
        self._rig_matrices.append(in_metres(self._rig.matrix_world))
        for control, target in self._moved.items():
            self._spaces[control].append(location_space(target))
        for name, bone in self._turned.items():
            self._axes[name].append(np.array([row[:3] for row in bone.matrix[:3]]) / bone.scale[:])
            self._rotations[name].append(getattr(bone, _rotation_channel(bone))[:])

    def channels(self, source: Performance, correction: Correction) -> list[Channel]:
        """What to combine with the source's channels so that the rig makes this correction."""
        character = self._character
        moves = dict.fromkeys((character.body, *character.carried), correction.body)
        channels = []
        for foot, leg in enumerate(character.legs):
            own = correction.feet[:, foot] - correction.body
            if leg.control:
                moves[leg.control] = moves[leg.control] + own if leg.control in moves else own
            if leg.chain:
                channels += self._turns(leg, source.joints[:, foot], own, source.outlines[:, foot].mean(axis=1))
        for control, move in moves.items():
            values = (np.linalg.pinv(np.array(self._spaces[control])) @ move[..., None])[..., 0]
            channels.append(_channel(self._moved[control], "location", values))
        return channels

    def _turns(self, leg: Leg, joints: Floats, move: Floats, middle: Floats) -> list[Channel]:
        """The leg is bent in the armature's own space, where a scaled or mirrored object cannot shear it."""
        world = np.concatenate([joints, (joints[:, ANKLE] + move)[:, None], middle[:, None]], axis=1)
        points = transformed(np.linalg.pinv(np.array(self._rig_matrices)), world)
        forward = points[:, 4] - points[:, ANKLE]
        turns = bend_leg(points[:, :3], np.array(self._axes[leg.chain[0]]), points[:, 3], forward)
        channels = []
        for index, name in enumerate(leg.chain):
            bone = self._turned[name]
            if index == ANKLE and not bone.bone.use_inherit_rotation:
                continue
            values = _combining(bone.rotation_mode, self._rotations[name], _own(turns[:, index], self._axes[name]))
            channels.append(_channel(bone, _rotation_channel(bone), values))
        return channels


def _own(turns: Floats, axes: list[Floats]) -> Floats:
    """Rotation vectors, `(frames, 3)`, as quaternions about the bone's own axes, `(frames, 4)` with w first."""
    matrices = np.array(axes)
    local = (np.linalg.pinv(matrices) @ turns[..., None])[..., 0] * np.cbrt(np.linalg.det(matrices))[:, None]
    return np.roll(Rotation.from_rotvec(local).as_quat(), 1, axis=1)


def _combining(mode: str, authored: list[tuple[float, ...]], turns: Floats) -> Floats:
    """The NLA multiplies quaternions, but adds the numbers of any other rotation."""
    if mode == "QUATERNION":
        return turns
    if mode == "AXIS_ANGLE":
        wanted = [(Quaternion(old[1:], old[0]) @ Quaternion(turn)) for old, turn in zip(authored, turns, strict=True)]
        return np.array([(each.angle, *each.axis) for each in wanted]) - authored
    eulers = [Euler(old, mode) for old in authored]
    new = [
        (old.to_quaternion() @ Quaternion(turn)).to_euler(mode, old) for old, turn in zip(eulers, turns, strict=True)
    ]
    return np.array([each[:] for each in new]) - authored


def _rotation_channel(bone: Any) -> str:
    return _ROTATION_CHANNELS.get(bone.rotation_mode, "rotation_euler")


def _channel(target: Any, name: str, values: Floats) -> Channel:
    return Channel(target.id_data.name, target.path_from_id(name), target.name, values)
