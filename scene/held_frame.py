"""The held frame: one frame before the show, on which nothing moves while Blender forms the joints."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..checks.held_frame import STILLNESS
from .as_rendered import muted
from .joints import bodies_of, is_animated, is_control, working_joints
from .shapes import box_corners
from .simulations import simulations_of, unplayable_caches
from .temporary import changed, frame_restored

_HOLD = "Held Frame"
_MOTOR_SWITCHES = ("use_motor_{}", "motor_{}_max_impulse", "motor_{}_target_velocity")


@dataclass(frozen=True)
class Commands:
    """What is asked of the jointed bodies, joints and motors between a cache's first two frames."""

    travel_mm: dict[Any, float]
    poses: dict[Any, Matrix]  # on the second frame
    motor_speeds: dict[Any, dict[str, float]]  # by motor, then by "lin" and "ang"


def commands_at(scene: bpy.types.Scene, first: int, also: Iterable[Any] = ()) -> Commands:
    """Evaluate with the world off, so that parents, drivers, constraints and NLA speak for simulated bodies too."""
    joints = working_joints(scene)
    objects = {each for joint in joints for each in (joint, *bodies_of(joint))}.union(also)
    idle = [each for each in simulations_of(scene) if each.is_world or not each.is_baked]
    render, poses = scene.render, []
    with (
        frame_restored(scene),
        muted([*idle, *unplayable_caches(scene)]),
        changed(objects, "hide_viewport", False),
        changed([render], "frame_map_new", render.frame_map_old),
    ):
        for frame in (first, first + 1):
            scene.frame_set(frame)
            poses.append({each: each.matrix_world.copy() for each in objects})
        motors = {joint: _speeds(joint) for joint in joints if joint.rigid_body_constraint.type == "MOTOR"}
    mm_per_unit = scene.unit_settings.scale_length * 1000
    travel_mm = {each: _travel(each, poses[0][each], poses[1][each]) * mm_per_unit for each in objects}
    return Commands(travel_mm, poses[1], motors)


def is_still(commands: Commands) -> bool:
    return not _moving(commands) and not any(any(speeds.values()) for speeds in commands.motor_speeds.values())


def starts_in_motion(scene: bpy.types.Scene) -> bool:
    """Whether any body, jointed or not, is moved between the cache's first two frames."""
    world = scene.rigidbody_world
    return bool(_moving(commands_at(scene, world.point_cache.frame_start, world.collection.all_objects)))


def insert_held_frame(scene: bpy.types.Scene) -> str | None:
    """Hold everything while the joints form, and say what was done. Returns None if it changed nothing.

    That is so when all is still already, and when holding would change a frame of the show. A bake of the world no
    longer fits after a change: the caller frees or redoes it.
    """
    if not working_joints(scene):
        return None
    cache = scene.rigidbody_world.point_cache
    if is_still(commands_at(scene, cache.frame_start)):
        return None
    first = cache.frame_start if cache.frame_start < scene.frame_start else cache.frame_start - 1
    commands = commands_at(scene, first)
    if first >= scene.frame_start and _moving(commands):
        return None
    cache.frame_start, cache.frame_step = first, cache.frame_step  # only the second outdates its frames
    # Controls first: what is parented to one may be still once that is held.
    for group in (is_control, lambda _: True):
        commands = commands_at(scene, first)
        for each in filter(group, _moving(commands)):
            _pin(each, commands.poses[each], until=first + 1)
    for motor, speeds in commands.motor_speeds.items():
        for axis in filter(speeds.__getitem__, speeds):
            _delay(motor, axis, until=first + 2)
    return f"Inserted a held frame: the rigid-body cache starts on frame {first}, with its controls and motors at rest."


def _moving(commands: Commands) -> list[Any]:
    return [each for each, travel_mm in commands.travel_mm.items() if not travel_mm <= STILLNESS.default]


def _travel(owner: bpy.types.Object, before: Matrix, after: Matrix) -> float:
    corners = box_corners(np.array(owner.bound_box), np.array([before, after]))
    return float(np.linalg.norm(corners[1] - corners[0], axis=-1).max())


def _speeds(motor: bpy.types.Object) -> dict[str, float]:
    constraint = motor.evaluated_get(bpy.context.evaluated_depsgraph_get()).rigid_body_constraint
    speeds = {}
    for axis in ("lin", "ang"):
        is_on, impulse, speed = (getattr(constraint, switch.format(axis)) for switch in _MOTOR_SWITCHES)
        speeds[axis] = speed if constraint.enabled and is_on and impulse else 0.0
    return speeds


def _pin(owner: bpy.types.Object, pose: Matrix, until: int) -> None:
    """Keep an object in `pose` before frame `until`, whatever moves it. A last constraint overrides no key."""
    if earlier := owner.constraints.get(_HOLD):
        earlier.driver_remove("influence")
        target = earlier.target
        owner.constraints.remove(earlier)
    if not earlier or not target:
        target = bpy.data.objects.new(f"{_HOLD} {owner.name}", None)
        target.use_fake_user = True  # it is in no scene, and a constraint does not count as a user
    target.matrix_world = pose
    constraint = owner.constraints.new("COPY_TRANSFORMS")
    constraint.name, constraint.target = _HOLD, target
    curve = constraint.driver_add("influence")
    curve.keyframe_points.clear()
    curve.driver.expression = f"frame < {until}"  # a simple expression, which runs with scripts off


def _delay(motor: bpy.types.Object, axis: str, until: int) -> None:
    """Key a motor off before frame `until`, through a switch that the user has not animated."""
    constraint, animation = motor.rigid_body_constraint, motor.animation_data
    switches = (switch.format(axis) for switch in _MOTOR_SWITCHES)
    switch = next((each for each in switches if not is_animated(motor, f"rigid_body_constraint.{each}")), None)
    if switch is None:
        return
    if animation and animation.action and animation.action.users > 1:
        animation.action = animation.action.copy()
    value = getattr(constraint, switch)
    for frame, keyed in ((until - 1, type(value)(0)), (until, value)):
        setattr(constraint, switch, keyed)
        constraint.keyframe_insert(switch, frame=frame)
