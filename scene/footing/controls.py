"""Controls: how their channels act in the world, and which of them are free to be moved."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from .character import Control
from .spaces import in_metres

_OVERRULE_LOCATION = {"COPY_LOCATION", "COPY_TRANSFORMS"}
_FOLLOW = {*_OVERRULE_LOCATION, "CHILD_OF"}
HOLDS = {*_FOLLOW, "ARMATURE"}


def holder(control: Control) -> Any:
    """The pose bone or the object that has the control's channels."""
    owner = bpy.context.scene.objects[control.owner]
    return owner.pose.bones[control.bone] if control.bone else owner


def control_of(target: Any) -> Control:
    return Control(target.id_data.name, target.name if isinstance(target, bpy.types.PoseBone) else "")


def world_matrix(target: Any) -> Floats:
    """`(4, 4)` of a pose bone or an object."""
    return in_metres(bone_in_world(target) if isinstance(target, bpy.types.PoseBone) else target.matrix_world)


def bone_in_world(bone: bpy.types.PoseBone) -> Any:
    return bone.id_data.matrix_world @ bone.matrix


def location_space(target: Any) -> Floats:
    """`(3, 3)` from a change of the location channel to the move that it makes in the world, in metres."""
    return in_metres(location_matrix(target))[:3, :3]


def location_matrix(target: Any) -> Any:
    """`location_space` as a `Matrix`, in the scene's units."""
    if not isinstance(target, bpy.types.PoseBone):
        return target.matrix_world @ target.matrix_basis.inverted_safe()
    bone, parent = target.bone, target.parent
    rest = parent.bone.matrix_local.inverted() @ bone.matrix_local if parent else bone.matrix_local
    if parent and (not bone.use_inherit_rotation or bone.inherit_scale != "FULL"):
        space = parent.matrix @ rest
    else:  # this way takes in Child Of and Armature constraints too
        space = target.matrix @ target.matrix_basis.inverted_safe()
    if not bone.use_local_location:
        space = space @ rest.inverted()
    return target.id_data.matrix_world @ space


@contextmanager
def nudged(controls: Sequence[Control], offset: Floats) -> Iterator[None]:
    """Move the controls by `offset`, `(3,)` in the world, and let the rig answer."""
    bpy.context.view_layer.update()
    moves = [(target, np.linalg.pinv(location_space(target)) @ offset) for target in map(holder, controls)]
    with ExitStack() as stack:
        for target, move in moves:
            stack.callback(setattr, target, "location", target.location.copy())
            target.location = np.array(target.location) + move
        bpy.context.view_layer.update()
        yield


@contextmanager
def twisted(control: Control, angle: float) -> Iterator[None]:
    """Turn the control about its own X axis, and let the rig answer."""
    target = holder(control)
    with ExitStack() as stack:
        for channel in ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale"):
            stack.callback(setattr, target, channel, getattr(target, channel)[:])
        target.matrix_basis = target.matrix_basis @ Matrix.Rotation(angle, 4, "X")
        bpy.context.view_layer.update()
        yield


def live_constraints(target: Any) -> list[Any]:
    return [each for each in target.constraints if each.enabled and each.influence > 0]


def targets_of(constraint: Any, role: str = "") -> list[Any]:
    """The pose bones or objects that a constraint aims at. `role` is "pole_" for an IK pole."""
    found = []
    for aim in getattr(constraint, "targets", [constraint]):
        if (target := getattr(aim, f"{role}target", None)) and (aim == constraint or aim.weight > 0):
            bone = target.pose and target.pose.bones.get(getattr(aim, f"{role}subtarget", ""))
            found.append(bone or target)
    return found


def carrier_of(part: bpy.types.Object, rig: bpy.types.Object) -> str:
    """The bone that carries an object, or what that hangs from. Empty if there is none."""
    bone = bone_holding(part, rig)
    return carrier_of(part.parent, rig) if not bone and part.parent and part.parent != rig else bone


def bone_holding(part: bpy.types.Object, rig: bpy.types.Object) -> str:
    if part.parent == rig and part.parent_type == "BONE" and part.parent_bone in rig.pose.bones:
        return str(part.parent_bone)
    for rule in live_constraints(part):
        for aim in targets_of(rule) if rule.type in HOLDS else ():
            if aim.id_data == rig and aim != rig:
                return str(aim.name)
    return ""


def is_driven(target: Any, channel: str) -> bool:
    animation, path = target.id_data.animation_data, target.path_from_id(channel)
    return bool(animation) and any(driver.data_path == path and not driver.mute for driver in animation.drivers)


def is_movable(target: Any) -> bool:
    """Whether keys on its location would move it."""
    connected = isinstance(target, bpy.types.PoseBone) and target.bone.use_connect
    overruled = any(each.type in _OVERRULE_LOCATION for each in live_constraints(target))
    return not (connected or overruled or is_driven(target, "location"))


def handles_of(target: Any, keyed: set[tuple[str, str]], fixed: Sequence[Any]) -> list[Any]:
    """What an animator might move in order to move `target`, the likeliest first.

    `keyed` holds the object and data path of each animated channel. Nothing in `fixed` is offered.
    """
    found, waiting = [], [target]
    while waiting:
        each = waiting.pop(0)
        if each not in found and each not in fixed:
            found.append(each)
            if isinstance(each, bpy.types.PoseBone):
                waiting += [each.parent] if each.parent else []
                waiting += [aim for rule in live_constraints(each) if rule.type in _FOLLOW for aim in targets_of(rule)]
            elif each.parent and each.parent.type == "EMPTY":
                waiting.append(each.parent)

    def likelihood(each: Any) -> tuple[bool, bool, bool]:
        animated = (each.id_data.name, each.path_from_id("location")) in keyed
        return animated and not all(each.lock_location), bool(getattr(each, "custom_shape", None)), not each.constraints

    own = [each for each in found if isinstance(each, bpy.types.PoseBone) or each.type == "EMPTY"]
    return sorted(filter(is_movable, own), key=likelihood, reverse=True)
