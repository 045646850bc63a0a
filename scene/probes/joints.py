"""The joints, and on every frame `poses (bodies, 3, 4)`, `enabled (joints,)` and `pixels_per_unit (joints,)`."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.joints.track import Joint, JointFacts
from ...core.arrays import Array
from ...core.recording import Timeline
from ..frame_batches import Arrays, Run
from ..joints import (
    allowed_travel,
    assembly_names,
    bodies_of,
    can_lock,
    compound_of,
    faults_of,
    is_animated,
    is_control,
    is_simulated,
    is_slack,
    joints_of,
    only_slack,
)
from ..shapes import matrices
from ..simulations import scene_frames
from ..temporary import frame_restored
from ..view.sight import Sight
from ..view.survey import live_cameras, unmeasurable
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[JointFacts] | None:
    faults = faults_of(scene)
    joints = [joint for joint in joints_of(scene) if joint not in faults]
    unformed = {joint.name_full: fault for joint, fault in faults.items()}
    if not joints:
        return Probe({"joints": [], "unformed": unformed}) if unformed else None

    world = scene.rigidbody_world
    members = world.collection.all_objects
    jointed = {body for joint in joints for body in bodies_of(joint)}
    rows = [row for row, body in enumerate(members) if body in jointed]
    index = {body: position for position, body in enumerate(body for body in members if body in jointed)}
    first_frame = scene_frames(scene, world.point_cache.frame_start, world.point_cache.frame_end).start
    assemblies, idle = assembly_names(scene), only_slack(scene)
    with frame_restored(scene):
        scene.frame_set(first_frame)
        facts: JointFacts = {
            "joints": [_describe(joint, index, assemblies[joint]) for joint in joints],
            "unformed": unformed,
            "bodies": [body.name_full for body in index],
            "controls": [position for body, position in index.items() if is_control(body) and body not in idle],
            "rest": matrices(members)[rows, :3].tolist(),
            "masses": [body.rigid_body.mass if is_simulated(body) else 0.0 for body in index],
            "first_frame": first_frame,
            "substeps": world.substeps_per_frame,
            "iterations": world.solver_iterations,
        }
    enabled = np.array([joint.rigid_body_constraint.enabled for joint in joints])
    switched = [(row, joint) for row, joint in enumerate(joints) if is_animated(joint, "rigid_body_constraint.enabled")]
    firsts = [rows[joint["bodies"][0]] for joint in facts["joints"]]
    anchors, sight, camera_at = _anchors(facts), Sight(scene), live_cameras(scene)

    def read(depsgraph: bpy.types.Depsgraph) -> Arrays:
        for row, joint in switched:
            enabled[row] = joint.evaluated_get(depsgraph).rigid_body_constraint.enabled
        poses, frame = matrices(members), scene.frame_current
        if unmeasurable(camera_at(frame)):
            return poses, enabled.copy(), np.full(len(joints), np.nan, np.float32)
        pivots = np.einsum("jik,jk->ji", poses[firsts, :3], anchors)
        return poses, enabled.copy(), sight.pixels_per_unit(frame, depsgraph, pivots).astype(np.float32)

    def measure(run: Run) -> dict[str, Array]:
        poses, switches, pixels = run.arrays[read]
        return {"poses": poses[:, rows, :3], "enabled": switches, "pixels_per_unit": pixels}

    return Probe(facts, reads=[read], measure=measure)


def _anchors(facts: JointFacts) -> Array:
    """`(joints, 4)`: each pivot in the space of its first body."""
    rest = np.nan_to_num(np.array(facts["rest"])[[joint["bodies"][0] for joint in facts["joints"]]])
    pivots = np.array([joint["pivot"] for joint in facts["joints"]])[..., 3]
    return np.insert(np.einsum("jik,jk->ji", np.linalg.pinv(rest[..., :3]), pivots - rest[..., 3]), 3, 1, axis=1)


def _describe(joint: bpy.types.Object, index: dict[Any, int], assembly: str) -> Joint:
    constraint = joint.rigid_body_constraint
    return {
        "name": joint.name_full,
        "type": constraint.type,
        "bodies": [index[body] for body in bodies_of(joint)],
        "travel": allowed_travel(constraint),
        "breakable": constraint.use_breaking,
        "assembly": assembly,
        "is_slack": is_slack(joint),
        "can_lock": can_lock(joint),
        "compounds": {body.name_full: whole.name_full for body in bodies_of(joint) if (whole := compound_of(body))},
        "pivot": np.array(joint.matrix_world)[:3].tolist(),
    }
