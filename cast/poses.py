"""The test pose and a walk, for the 52-bone rig."""

import math

import bpy
from bpy.types import Object
from mathutils import Matrix, Quaternion, Vector

from ..checks.posing import EXTREMITIES

_X, _Y, _Z = Vector((1, 0, 0)), Vector((0, 1, 0)), Vector((0, 0, 1))
_SIDES = {"Left": 1, "Right": -1}
_LIMB_BONES = tuple(side + part for side in _SIDES for part in ("UpLeg", "Leg", "Foot", "Arm", "ForeArm"))
POSED_BONES = ("Spine1", "Head", *_LIMB_BONES, *EXTREMITIES)
_CYCLE_FRAMES, _CYCLES = 28, 2
_STANCE = 0.6  # The share of a cycle that a foot spends on the ground.
_STRIDE, _LIFT = 0.85, 0.09  # A whole cycle's travel and a foot's rise, in leg lengths.


def _turn(axis: Vector, degrees: float) -> Quaternion:
    return Quaternion(axis, math.radians(degrees))


def _rotate(rig: Object, name: str, rotation: Quaternion) -> None:
    """Turn a bone against its parent, about the axes that the rig has at rest."""
    bone, rest = rig.pose.bones[name], rig.data.bones[name].matrix_local.to_quaternion()
    bone.rotation_mode, bone.rotation_quaternion = "QUATERNION", rest.inverted() @ rotation @ rest


def _span(rig: Object, start: str, end: str) -> Vector:
    return rig.data.bones[end].head_local - rig.data.bones[start].head_local


def strike_test_pose(rig: Object) -> None:
    """A stride with a twist, which bends every large joint."""
    rig.animation_data_clear()
    rig.data.pose_position = "POSE"
    for bone in rig.pose.bones:
        bone.matrix_basis = Matrix()
    _rotate(rig, "Spine1", _turn(_Z, 15))
    _rotate(rig, "Head", _turn(_Z, -25) @ _turn(_Y, 8))
    for side, sign in _SIDES.items():
        arm = _span(rig, f"{side}Arm", f"{side}ForeArm").normalized()
        lift = 35 if arm.z < -0.5 else -35
        _rotate(rig, f"{side}Arm", _turn(_X, 20 * sign) @ _turn(_Y, -lift * sign))
        _rotate(rig, f"{side}ForeArm", _turn(arm.cross(-_Y), 60))
        _rotate(rig, f"{side}UpLeg", _turn(_X, -35 if sign > 0 else 15))
        _rotate(rig, f"{side}Leg", _turn(_X, 55 if sign > 0 else 25))
    bpy.context.view_layer.update()


def key_walk(rig: Object) -> None:
    """Key an action, "Walk": two cycles forward, with each foot standing still while it bears weight."""
    scene, hips = bpy.context.scene, rig.pose.bones["Hips"]
    scene.frame_start, scene.frame_end = 0, _CYCLE_FRAMES * _CYCLES
    leg = min(_span(rig, f"{side}UpLeg", f"{side}Foot").length for side in _SIDES)
    for frame in range(scene.frame_end + 1):
        cycles = frame / _CYCLE_FRAMES
        swing = math.cos(math.tau * cycles)
        travel = leg * Vector((0, -_STRIDE * cycles, -0.045 - 0.015 * math.cos(2 * math.tau * (cycles - 0.05))))
        hips.location = hips.bone.matrix_local.to_quaternion().inverted() @ travel
        hips.keyframe_insert("location", frame=frame)
        _rotate(rig, "Spine1", _turn(_Z, 5 * swing))
        for side, sign in _SIDES.items():
            _reach(rig, side, leg * _footfall(cycles, 0 if sign > 0 else 0.5) - travel)
            _swing_arm(rig, side, sign * swing)
        for name in ("Spine1", *_LIMB_BONES):
            rig.pose.bones[name].keyframe_insert("rotation_quaternion", frame=frame)
    rig.animation_data.action.name = "Walk"


def _footfall(cycles: float, delay: float) -> Vector:
    """Where a foot is, from its place at rest, in leg lengths."""
    step, phase = divmod(cycles - delay, 1)
    flight = max(0.0, phase - _STANCE) / (1 - _STANCE)
    ahead = step + delay + _STANCE / 2 + flight * flight * (3 - 2 * flight)
    return Vector((0, -_STRIDE * ahead, _LIFT * math.sin(math.pi * flight)))


def _reach(rig: Object, side: str, offset: Vector) -> None:
    """Bend a leg, knee forward, so that its foot moves by `offset` against the hips and stays level."""
    thigh, shin = _span(rig, f"{side}UpLeg", f"{side}Leg"), _span(rig, f"{side}Leg", f"{side}Foot")
    goal = thigh + shin + offset
    distance, along = min(goal.length, 0.9999 * (thigh.length + shin.length)), goal.normalized()
    down = (thigh.length_squared - shin.length_squared + distance**2) / (2 * distance)
    forward = (along * along.y - _Y).normalized()
    knee = along * down + forward * math.sqrt(max(thigh.length_squared - down**2, 0))
    upper, lower = thigh.rotation_difference(knee), shin.rotation_difference(goal - knee)
    _rotate(rig, f"{side}UpLeg", upper)
    _rotate(rig, f"{side}Leg", upper.inverted() @ lower)
    _rotate(rig, f"{side}Foot", lower.inverted())


def _swing_arm(rig: Object, side: str, swing: float) -> None:
    upper, lower = _span(rig, f"{side}Arm", f"{side}ForeArm"), _span(rig, f"{side}ForeArm", f"{side}Hand")
    hanging = Vector((0.45 * _SIDES[side], 0, -1)).normalized()
    lowered = upper.rotation_difference(hanging) if upper.normalized().z > hanging.z else Quaternion()
    _rotate(rig, f"{side}Arm", _turn(_X, 20 * swing) @ lowered)
    _rotate(rig, f"{side}ForeArm", _turn(upper.cross(-_Y), 18) @ lower.rotation_difference(upper))
