"""Find the joints of a scene, and the controls that drive them."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy

from ..checks.joints.track import Unformed
from .compat import fcurves, slot_fcurves

_FREE = None
_LOCKED = (0.0, 0.0)
_NEARLY_SQUARE = math.radians(85)
_JOIN_WORLD = (
    "Add Scene > Rigid Body World if there is none. Put the rig's bodies in its Collection, and the joints in its "
    "Constraints."
)


@dataclass(frozen=True)
class Assembly:
    """Joints and bodies that hang together. It is called after the simulated body that has the most joints."""

    name: str
    joints: list[bpy.types.Object]
    bodies: list[bpy.types.Object]


def joints_of(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Every object with a rigid-body constraint, in the order of their names. Motors are among them."""
    joints = {each for each in (*scene.objects, *_in_world(scene, "constraints")) if each.rigid_body_constraint}
    return sorted(joints, key=lambda joint: joint.name_full)


def bodies_of(joint: bpy.types.Object) -> tuple[Any, Any]:
    return joint.rigid_body_constraint.object1, joint.rigid_body_constraint.object2


def working_joints(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Those that Blender forms, and that restrain or drive a body."""
    faults = faults_of(scene)
    return [joint for joint in joints_of(scene) if joint not in faults and not is_slack(joint)]


def assemblies_of(scene: bpy.types.Scene) -> list[Assembly]:
    """A body that never moves joins nothing: two lamps on one ceiling are two assemblies. Nor does a slack joint."""
    joints = joints_of(scene)
    links: dict[Any, list[Any]] = {joint: [] for joint in joints}
    moves = {body: is_simulated(body) or is_control(body) for joint in joints for body in bodies_of(joint) if body}
    for joint in joints:
        ends = [body for body in bodies_of(joint) if body and moves[body]]
        for body in sorted(ends, key=is_simulated)[-1:] if is_slack(joint) else ends:
            links[joint].append(body)
            links.setdefault(body, []).append(joint)
    assemblies, seen, are_joints = [], set(), set(joints)
    for joint in joints:
        if joint not in seen:
            seen.add(joint)
            members = [joint]
            for member in members:  # it grows meanwhile
                members += (new := {*links[member]} - seen)
                seen |= new
            own = sorted(are_joints.intersection(members), key=lambda each: each.name_full)
            counts = Counter(body for each in own for body in links[each])
            hub = min(counts, key=lambda body: (not is_simulated(body), -counts[body], body.name_full), default=joint)
            assemblies.append(Assembly(hub.name_full, own, list(counts)))
    return assemblies


def assembly_names(scene: bpy.types.Scene) -> dict[bpy.types.Object, str]:
    """By joint, and by body that moves."""
    return {each: whole.name for whole in assemblies_of(scene) for each in (*whole.bodies, *whole.joints)}


def only_slack(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """The bodies whose every joint is slack. However they move, they pull nothing, and so are no controls."""
    ends = [(body, is_slack(joint)) for joint in joints_of(scene) for body in bodies_of(joint)]
    return {body for body, slack in ends if slack} - {body for body, slack in ends if not slack}


def is_slack(joint: bpy.types.Object) -> bool:
    """Whether it is free on every axis. Rigs use such joints only to keep two bodies from colliding."""
    constraint = joint.rigid_body_constraint
    if constraint.type not in ("GENERIC", "GENERIC_SPRING"):
        return False
    switches = ["use_limit_ang", *(["use_spring", "use_spring_ang"] if constraint.type == "GENERIC_SPRING" else [])]
    is_restrained = any(getattr(constraint, f"{switch}_{axis}") for switch in switches for axis in "xyz")
    return not is_restrained and not any(allowed_travel(constraint))


def can_lock(joint: bpy.types.Object) -> bool:
    """Bullet limits a Generic joint's Euler angles. At a quarter turn about Y those about X and Z lose their sense."""
    constraint = joint.rigid_body_constraint
    if not constraint.type.startswith("GENERIC") or not (constraint.use_limit_ang_x or constraint.use_limit_ang_z):
        return False
    widest = max(-constraint.limit_ang_y_lower, constraint.limit_ang_y_upper)
    return not constraint.use_limit_ang_y or widest >= _NEARLY_SQUARE


def compound_of(body: bpy.types.Object) -> bpy.types.Object | None:
    """The Compound body of which it is only a part of the shape. Blender forms no joint on such a part."""
    parent = body.parent
    return parent if parent and parent.rigid_body and parent.rigid_body.collision_shape == "COMPOUND" else None


def faults_of(scene: bpy.types.Scene) -> dict[bpy.types.Object, Unformed]:
    """The joints that Blender never forms, why not, and the cure."""
    world, faults = scene.rigidbody_world, {}
    bodies, formed = set(_in_world(scene, "collection")), set(_in_world(scene, "constraints"))
    for joint in joints_of(scene):
        strays = [body for body in bodies_of(joint) if body and (body not in bodies or not body.rigid_body)]
        if world and not world.enabled:
            reason, fix = "the scene's rigid-body world is switched off", "Switch on Scene > Rigid Body World."
        elif (joint.override_library or joint.library) and (joint not in formed or strays):
            reason = "it comes from a library, and its rig is not in this scene's rigid-body world"
            fix = f"Linking or overriding a rig does not bring its world along. {_JOIN_WORLD}"
        elif not world:
            reason, fix = "the scene has no rigid-body world", _JOIN_WORLD
        elif joint not in formed:
            reason = "it is not in the rigid-body world's constraint collection"
            fix = "Link it to the collection in Scene > Rigid Body World > Constraints, or delete it."
        elif not all(bodies_of(joint)):
            reason, fix = "one of its two objects is not set", "Connect it, or delete it."
        elif strays:
            reason = f"{strays[0].name_full} is not a body of the rigid-body world"
            fix = "Give both its objects a Rigid Body, and link them to the world's collection."
        else:
            continue
        faults[joint] = Unformed(reason=reason, fix=fix)
    return faults


def allowed_travel(constraint: bpy.types.RigidBodyConstraint) -> list[tuple[float, float] | None]:
    """How far the second body may move along each of the joint's axes, or None where it is free."""
    if constraint.type in ("SLIDER", "PISTON"):
        return [_travel(constraint, "x"), _LOCKED, _LOCKED]
    if constraint.type in ("GENERIC", "GENERIC_SPRING"):
        return [_travel(constraint, axis) for axis in "xyz"]
    return [_FREE if constraint.type == "MOTOR" else _LOCKED] * 3


def is_control(body: bpy.types.Object) -> bool:
    """Whether its animation, and not the simulation, moves this body: always, or on some frames."""
    return bool(body.rigid_body) and (body.rigid_body.kinematic or is_animated(body, "rigid_body.kinematic"))


def is_simulated(body: bpy.types.Object) -> bool:
    """Whether the simulation moves this body, on any frame."""
    if not body.rigid_body or body.rigid_body.type != "ACTIVE":
        return False
    return not body.rigid_body.kinematic or is_animated(body, "rigid_body.kinematic")


def is_animated(block: Any, path: str) -> bool:
    """Whether a key, an NLA strip or a driver sets this property."""
    return any(curve.data_path == path for curve in all_fcurves(block))


def all_fcurves(block: Any) -> Iterator[Any]:
    if animation := block.animation_data:
        yield from fcurves(block)
        yield from animation.drivers
        strips = [strip for track in animation.nla_tracks for strip in track.strips]
        for strip in strips:
            strips.extend(strip.strips)  # those inside a meta strip
            if strip.action and strip.action_slot:
                yield from slot_fcurves(strip.action, strip.action_slot)


def _travel(constraint: bpy.types.RigidBodyConstraint, axis: str) -> tuple[float, float] | None:
    lower, upper = (getattr(constraint, f"limit_lin_{axis}_{end}") for end in ("lower", "upper"))
    # Bullet reads a lower limit above the upper one as no limit.
    return (lower, upper) if getattr(constraint, f"use_limit_lin_{axis}") and lower <= upper else _FREE


def _in_world(scene: bpy.types.Scene, which: str) -> list[Any]:
    collection = scene.rigidbody_world and getattr(scene.rigidbody_world, which)
    return list(collection.all_objects) if collection else []
