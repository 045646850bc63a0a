"""The joints, and the pose of every jointed body on every frame: `poses (bodies, 3, 4)` and `enabled (joints,)`."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.joint_gap import Joint, JointFacts
from ...core.arrays import Array
from ...core.recording import Timeline
from ..frame_batches import Arrays, Run
from ..joints import allowed_travel, bodies_of, faults_of, is_animated, is_control, joints_of
from ..shapes import matrices
from ..simulations import scene_frames
from ..temporary import frame_restored
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[JointFacts] | None:
    faults = faults_of(scene)
    joints = [joint for joint in joints_of(scene) if joint not in faults]
    unformed = {joint.name_full: reason for joint, reason in faults.items()}
    if not joints:
        return Probe({"joints": [], "unformed": unformed}) if unformed else None

    world = scene.rigidbody_world
    members = world.collection.all_objects
    jointed = {body for joint in joints for body in bodies_of(joint)}
    rows = [row for row, body in enumerate(members) if body in jointed]
    index = {body: position for position, body in enumerate(body for body in members if body in jointed)}
    first_frame = scene_frames(scene, world.point_cache.frame_start, world.point_cache.frame_end).start
    with frame_restored(scene):
        scene.frame_set(first_frame)
        facts: JointFacts = {
            "joints": [_describe(joint, index) for joint in joints],
            "unformed": unformed,
            "bodies": [body.name_full for body in index],
            "controls": [position for body, position in index.items() if is_control(body)],
            "rest": matrices(members)[rows, :3].tolist(),
            "first_frame": first_frame,
            "substeps": world.substeps_per_frame,
        }
    enabled = np.array([joint.rigid_body_constraint.enabled for joint in joints])
    switched = [(row, joint) for row, joint in enumerate(joints) if is_animated(joint, "rigid_body_constraint.enabled")]

    def read(depsgraph: bpy.types.Depsgraph) -> Arrays:
        for row, joint in switched:
            enabled[row] = joint.evaluated_get(depsgraph).rigid_body_constraint.enabled
        return matrices(members), enabled.copy()

    def measure(run: Run) -> dict[str, Array]:
        poses, switches = run.arrays[read]
        return {"poses": poses[:, rows, :3], "enabled": switches}

    return Probe(facts, reads=[read], measure=measure)


def _describe(joint: bpy.types.Object, index: dict[Any, int]) -> Joint:
    constraint = joint.rigid_body_constraint
    return {
        "name": joint.name_full,
        "type": constraint.type,
        "bodies": [index[body] for body in bodies_of(joint)],
        "travel": allowed_travel(constraint),
        "breakable": constraint.use_breaking,
        "pivot": np.array(joint.matrix_world)[:3].tolist(),
    }
