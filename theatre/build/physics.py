"""The rigid-body world, and the bodies and joints that puppets and props are made of."""

from typing import Any

import bpy

from .. import layout
from .objects import add

SOLVER_ITERATIONS = 20


def start_physics(scene: Any, substeps: int) -> None:
    """The rigid-body world as the puppets were probed in it, with a cache that starts on the held frame."""
    if not scene.rigidbody_world:
        bpy.ops.rigidbody.world_add()
    world = scene.rigidbody_world
    world.collection = world.collection or bpy.data.collections.new("RigidBodyWorld")
    world.constraints = world.constraints or bpy.data.collections.new("RigidBodyConstraints")
    world.enabled, world.time_scale = True, 1
    world.substeps_per_frame, world.solver_iterations = substeps, SOLVER_ITERATIONS
    world.point_cache.frame_start, world.point_cache.frame_end = layout.HELD_FRAME, scene.frame_end


def add_body(into: Any, name: str, mesh: Any, matrix: Any, mass: float | None) -> Any:
    """With no mass it is a control, which only its keys move."""
    made = add(into, name, mesh)
    made.matrix_basis = matrix
    bpy.context.scene.rigidbody_world.collection.objects.link(made)
    body = made.rigid_body
    # The planner keeps figures apart. Contact between cards a few millimetres thick would only make them jitter.
    body.collision_shape, body.collision_collections = "BOX", [False] * 20
    if mass is None:
        body.type, body.kinematic = "PASSIVE", True
    else:
        body.mass, body.angular_damping, body.linear_damping = mass, 0.99, 0.3
    return made


def add_joint(into: Any, name: str, kind: str, first: Any, second: Any, matrix: Any) -> Any:
    made = add(into, name)
    made.matrix_basis = matrix
    bpy.context.scene.rigidbody_world.constraints.objects.link(made)
    constraint = made.rigid_body_constraint
    constraint.type, constraint.object1, constraint.object2 = kind, first, second
    return made
