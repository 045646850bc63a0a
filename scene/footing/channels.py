"""Turn a correction in the world into values for the controls' own channels."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Quaternion, Vector
from scipy.spatial.transform import Rotation

from ...checks.footing.intent import heading_matrices
from ...checks.footing.performance import ANKLE
from ...core.arrays import Floats
from ...solvers.footing.legs import bend_leg
from ...solvers.footing.problem import Correction, Problem, matrices_of
from ..shapes import transformed
from .character import Channel, Character, Control, Leg
from .controls import bone_in_world, holder, location_matrix
from .spaces import stacked
from .steering import unguided

_ROTATION_CHANNELS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_NOTHING = 1e-5


class Poses:
    """The source's poses of the controls. Call `note` on every frame of its playback."""

    def __init__(self, character: Character) -> None:
        self._character = character
        self._rig = rig = bpy.context.scene.objects[character.rig]
        limbs = (*character.legs, *character.arms)
        self._steered = {limb: unguided(rig, limb) if limb.control else () for limb in limbs}
        self._solved = {Control(rig.name, name) for names in self._steered.values() for name in names}
        moved = (character.body, *character.carried, *(limb.control for limb in limbs if limb.control))
        bones = (name for limb in limbs for name in (limb.hip, *limb.chain, limb.ankle) if name)
        self._moved = set(moved)
        self._holders = {each: holder(each) for each in (*moved, *self._solved, *(self._bone(name) for name in bones))}
        self._rig_matrices: list[Any] = []
        self._spaces: dict[Control, list[Any]] = defaultdict(list)
        self._poses: dict[Control, list[tuple[Any, Any]]] = defaultdict(list)
        self._rotations: dict[Control, list[tuple[float, ...]]] = defaultdict(list)
        self._shown: dict[Control, list[Any]] = defaultdict(list)

    def note(self) -> None:
        self._rig_matrices.append(self._rig.matrix_world.copy())
        for control, target in self._holders.items():
            matrix = bone_in_world(target) if control.bone else target.matrix_world.copy()
            self._poses[control].append((matrix, target.scale[:]))
            self._rotations[control].append(getattr(target, _rotation_channel(target))[:])
            if control in self._moved:
                self._spaces[control].append(location_matrix(target))
            if control in self._solved:
                own = self._rig.convert_space(
                    pose_bone=target, matrix=target.matrix, from_space="POSE", to_space="LOCAL"
                )
                self._shown[control].append(own.to_quaternion())

    def channels(self, problem: Problem, correction: Correction) -> list[Channel]:
        """What to add to the source's channels so that the rig makes this correction."""
        character, source, placed = self._character, problem.source, problem.intent.placed
        turns = matrices_of(correction.tilts) @ heading_matrices(problem.brief.heading)[:, None]
        body = _motion(source.hips, placed.hips + correction.body, turns[:, 0])
        motions = dict.fromkeys((character.body, *character.carried), body)

        limbs = []
        for foot, leg in enumerate(character.legs):
            ankle = placed.joints[:, foot, ANKLE] + correction.feet[:, foot]
            motion = _motion(source.joints[:, foot, ANKLE], ankle, turns[:, foot + 1])
            limbs.append((leg, source.joints[:, foot], source.outlines[:, foot].mean(axis=1), motion))
        for hand, arm in enumerate(character.arms):
            if problem.brief.resting[:, hand].any():
                motion = body.copy()
                motion[:, :3, 3] += correction.hands[:, hand]
                limbs.append((arm, source.arms[:, hand], source.rests[:, hand].mean(axis=1), motion))

        spins: dict[Control, Floats] = {}
        undone = np.linalg.pinv(body)  # `inv` wakes the BLAS threads for each small matrix, at milliseconds a time
        for limb, joints, middle, motion in limbs:
            own = undone @ motion  # what is left to do, once the body has taken the limb along
            if limb.control:
                motions[limb.control] = motion if limb.control in character.carried else own
            if np.abs(own - np.eye(4)).max() > _NOTHING:
                spins |= self._bends(limb, joints, middle, own)
        channels = [self._location(control, motion) for control, motion in motions.items()]
        spins |= {control: _own(_rotation_of(motion), self._axes(control)) for control, motion in motions.items()}
        needed = (
            control for control, spin in spins.items() if control in self._solved or np.abs(spin).max() > _NOTHING
        )
        return [*channels, *(self._rotation(control, spins[control]) for control in needed)]

    def _bends(self, limb: Leg, joints: Floats, middle: Floats, motion: Floats) -> dict[Control, Floats]:
        """The limb is bent in the armature's own space, where a scaled or mirrored object cannot shear it."""
        steered, rig = self._steered[limb], stacked(self._rig_matrices)
        if not (limb.chain or steered or limb.ankle):
            return {}
        inward = np.linalg.pinv(rig)
        goal = transformed(joints[:, [ANKLE]], motion)
        points = transformed(np.concatenate([joints, goal, middle[:, None]], axis=1), inward)
        thigh = inward[:, :3, :3] @ self._axes(self._bone((*limb.chain, limb.hip)[0]))
        tilt = _own(_rotation_of(motion), rig[:, :3, :3])
        turns = bend_leg(points[:, :3], thigh, points[:, 3], points[:, 4] - points[:, ANKLE], tilt)

        spins = {self._bone(name): np.zeros_like(tilt) for name in steered}  # a longer chain starts as the source ended
        joined = [*enumerate(limb.chain), *enumerate(steered if len(steered) == 2 else ()), (ANKLE, limb.ankle)]
        for joint, control in ((joint, self._bone(name)) for joint, name in joined if name):
            hangs = joint != ANKLE or self._holders[control].bone.use_inherit_rotation
            spins[control] = _own(turns[:, joint] if hangs else tilt, inward[:, :3, :3] @ self._axes(control))
        return spins

    def _location(self, control: Control, motion: Floats) -> Channel:
        place = stacked(matrix for matrix, _ in self._poses[control])[:, None, :3, 3]
        move = (transformed(place, motion) - place).swapaxes(1, 2)
        values = (np.linalg.pinv(stacked(self._spaces[control])[:, :3, :3]) @ move)[..., 0]
        return _channel(self._holders[control], "location", values)

    def _rotation(self, control: Control, spins: Floats) -> Channel:
        """A further turn about the control's own axes. A bone that IK turns starts from where that left it."""
        target, authored = self._holders[control], self._rotations[control]
        mode = target.rotation_mode
        starts = self._shown.get(control) or [_quaternion(mode, each) for each in authored]
        turned = [start @ Quaternion(spin) for start, spin in zip(starts, spins.tolist(), strict=True)]
        return _channel(target, _rotation_channel(target), np.array(list(_added(mode, authored, turned))))

    def _axes(self, control: Control) -> Floats:
        """`(frames, 3, 3)` in the world, without the control's own scale."""
        matrices, scales = zip(*self._poses[control], strict=True)
        sizes = np.array(scales)[:, None]
        return stacked(matrices)[:, :3, :3] / np.where(sizes, sizes, 1.0)

    def _bone(self, name: str) -> Control:
        return Control(self._rig.name, name)


def _motion(start: Floats, end: Floats, turn: Floats) -> Floats:
    """`(frames, 4, 4)` that takes `start` to `end`, `(frames, 3)`, and turns about it."""
    motion = np.tile(np.eye(4), (len(turn), 1, 1))
    motion[:, :3, :3], motion[:, :3, 3] = turn, end - (turn @ start[..., None])[..., 0]
    return motion


def _rotation_of(motion: Floats) -> Floats:
    turns: Floats = Rotation.from_matrix(motion[:, :3, :3]).as_rotvec()
    return turns


def _own(turns: Floats, axes: Floats) -> Floats:
    """Rotation vectors, `(frames, 3)`, in the given axes."""
    return (np.linalg.pinv(axes) @ turns[..., None])[..., 0] * np.cbrt(np.linalg.det(axes))[:, None]


def _quaternion(mode: str, numbers: Sequence[float]) -> Any:
    if mode == "QUATERNION":
        return Quaternion(numbers)
    return Quaternion(numbers[1:], numbers[0]) if mode == "AXIS_ANGLE" else Euler(numbers, mode).to_quaternion()


def _added(mode: str, authored: Sequence[Sequence[float]], turned: Sequence[Any]) -> Iterator[Floats]:
    """What each frame's numbers need to become `turned`. A turn is spelt as near to the last as it can be."""
    added = np.zeros(len(authored[0]))
    for numbers, turn in zip(authored, turned, strict=True):
        near = (numbers + added).tolist()
        if turn.dot(_quaternion(mode, near)) < 0:
            turn.negate()
        if mode == "AXIS_ANGLE":
            added = np.subtract((2 * math.atan2(Vector(turn[1:]).length, turn.w), *turn.axis), numbers)
        else:
            added = np.subtract((turn if mode == "QUATERNION" else turn.to_euler(mode, Euler(near, mode)))[:], numbers)
        yield added


def _rotation_channel(target: Any) -> str:
    return _ROTATION_CHANNELS.get(target.rotation_mode, "rotation_euler")


def _channel(target: Any, name: str, values: Floats) -> Channel:
    return Channel(target.id_data.name, target.path_from_id(name), target.name, values)
