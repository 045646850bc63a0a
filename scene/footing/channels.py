"""Turn a correction in the world into values for the controls' own channels."""

import math
from collections import defaultdict
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Quaternion, Vector

from ...checks.footing.performance import ANKLE, Performance
from ...core.arrays import Floats
from ...solvers.footing.legs import bend_leg
from ...solvers.footing.problem import Correction
from ..shapes import transformed
from .character import Channel, Character, Control, Leg
from .controls import holder, location_matrix
from .spaces import stacked

_ROTATION_CHANNELS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


class Poses:
    """The source's poses of the controls. Call `note` on every frame of its playback."""

    def __init__(self, character: Character) -> None:
        self._character = character
        self._rig = bpy.context.scene.objects[character.rig]
        moved = (character.body, *character.carried, *(leg.control for leg in character.legs if leg.control))
        self._moved = {control: holder(control) for control in moved}
        self._turned = {name: self._rig.pose.bones[name] for leg in character.legs for name in leg.chain}
        self._rig_matrices: list[Any] = []
        self._spaces: dict[Control, list[Any]] = defaultdict(list)
        self._poses: dict[str, list[tuple[Any, Any]]] = defaultdict(list)
        self._rotations: dict[str, list[tuple[float, ...]]] = defaultdict(list)

    def note(self) -> None:
        self._rig_matrices.append(self._rig.matrix_world.copy())
        for control, target in self._moved.items():
            self._spaces[control].append(location_matrix(target))
        for name, bone in self._turned.items():
            self._poses[name].append((bone.matrix.to_3x3(), bone.scale[:]))
            self._rotations[name].append(getattr(bone, _rotation_channel(bone))[:])

    def channels(self, source: Performance, correction: Correction) -> list[Channel]:
        """What to add to the source's channels so that the rig makes this correction."""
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
            values = (np.linalg.pinv(stacked(self._spaces[control])[:, :3, :3]) @ move[..., None])[..., 0]
            channels.append(_channel(self._moved[control], "location", values))
        return channels

    def _turns(self, leg: Leg, joints: Floats, move: Floats, middle: Floats) -> list[Channel]:
        """The leg is bent in the armature's own space, where a scaled or mirrored object cannot shear it."""
        world = np.concatenate([joints, (joints[:, ANKLE] + move)[:, None], middle[:, None]], axis=1)
        points = transformed(world, np.linalg.pinv(stacked(self._rig_matrices)))
        forward = points[:, 4] - points[:, ANKLE]
        turns = bend_leg(points[:, :3], self._axes(leg.chain[0]), points[:, 3], forward)
        channels = []
        for index, name in enumerate(leg.chain):
            bone = self._turned[name]
            if index == ANKLE and not bone.bone.use_inherit_rotation:
                continue
            authored, own = self._rotations[name], map(Quaternion, _own(turns[:, index], self._axes(name)))
            turned = [_turned(bone.rotation_mode, *each) for each in zip(authored, own, strict=True)]
            channels.append(_channel(bone, _rotation_channel(bone), np.subtract(turned, authored)))
        return channels

    def _axes(self, bone: str) -> Floats:
        """`(frames, 3, 3)` in the armature's space, without the bone's own scale."""
        matrices, scales = (np.array(each, float) for each in zip(*self._poses[bone], strict=True))
        return matrices / scales[:, None]


def _own(turns: Floats, axes: Floats) -> Floats:
    """Rotation vectors, `(frames, 3)`, in the bone's own axes."""
    return (np.linalg.pinv(axes) @ turns[..., None])[..., 0] * np.cbrt(np.linalg.det(axes))[:, None]


def _turned(mode: str, authored: tuple[float, ...], turn: Any) -> tuple[float, ...]:
    """The numbers of a rotation channel after a further turn about the bone's own axes."""
    if mode == "QUATERNION":
        return (Quaternion(authored) @ turn)[:]
    if mode == "AXIS_ANGLE":
        turned = Quaternion(authored[1:], authored[0]) @ turn
        return (2 * math.atan2(Vector(turned[1:]).length, turned.w), *turned.axis)
    euler = Euler(authored, mode)
    return (euler.to_quaternion() @ turn).to_euler(mode, euler)[:]


def _rotation_channel(bone: Any) -> str:
    return _ROTATION_CHANNELS.get(bone.rotation_mode, "rotation_euler")


def _channel(target: Any, name: str, values: Floats) -> Channel:
    return Channel(target.id_data.name, target.path_from_id(name), target.name, values)
