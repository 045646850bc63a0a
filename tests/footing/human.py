"""A generated Rigify human that walks like the box figure of `walkers`."""

import math
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from footing.walkers import CYCLE, box_shape, gait, mesh_object, sway
from mathutils import Matrix, Vector

# In a process of its own: once Rigify has generated a rig, Blender as a module hangs on exit.
_GENERATE = """
import os, sys, bpy, addon_utils
addon_utils.enable("rigify", default_set=True)
getattr(bpy.ops.object, f"armature_{sys.argv[1]}_metarig_add")()
bpy.ops.pose.rigify_generate()
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[2])
os._exit(0)
"""
_HALF_WIDTHS = {"spine": 0.11, "thigh": 0.07, "shin": 0.05, "upper_arm": 0.04, "forearm": 0.035, "hand": 0.03}


def rigify_human(frames=24, metarig="basic_human", voxel=None):
    """`voxel` melts its boxes into one smoothly weighted skin with faces of that size."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 1, frames
    with tempfile.TemporaryDirectory() as folder:
        blend = str(Path(folder, "rig.blend"))
        subprocess.run([sys.executable, "-c", _GENERATE, metarig, blend], check=True, timeout=300, capture_output=True)
        with bpy.data.libraries.load(blend) as (_, wanted):
            wanted.objects = ["rig"]
    rig = wanted.objects[0]
    scene.collection.objects.link(rig)
    bpy.context.view_layer.update()
    _skin(rig, voxel)
    _walk(rig)
    scene.frame_set(1)
    return rig


def _box(bone):
    kind = bone.name[4:].split(".")[0]
    if kind in ("foot", "toe"):
        ends = np.array([bone.head_local, bone.tail_local])
        low, high = ends.min(axis=0) - (0.045, 0.02, 0), ends.max(axis=0) + np.array([0.045, 0.05, 0.02])
        return box_shape((*low[:2], 0), high)
    half = 0.05 if bone.name in ("DEF-spine.004", "DEF-spine.005") else _HALF_WIDTHS[kind]
    corners, faces = box_shape((-1.3 * half, -0.01, -half), (1.3 * half, bone.length + 0.01, half))
    return [(bone.matrix_local @ Vector(corner))[:] for corner in corners], faces


def _skin(rig, voxel):
    kinds = (*_HALF_WIDTHS, "foot", "toe")
    bones = [bone for bone in rig.data.bones if bone.use_deform and bone.name[4:].split(".")[0] in kinds]
    boxes = [_box(bone) for bone in bones]
    faces = np.vstack([quads + 8 * index for index, (_, quads) in enumerate(boxes)])
    skin = mesh_object("Skin", np.vstack([corners for corners, _ in boxes]), faces, parent=rig)
    weights = np.repeat(np.eye(len(bones)), 8, axis=0)
    if voxel:
        skin.modifiers.new("Melt", "REMESH").voxel_size = voxel
        skin.modifiers.new("Round", "SMOOTH").iterations = 4
        skin.data = bpy.data.meshes.new_from_object(skin.evaluated_get(bpy.context.evaluated_depsgraph_get()))
        skin.modifiers.clear()
        weights = _by_distance(np.array([vertex.co for vertex in skin.data.vertices]), bones)
    for bone, column in zip(bones, weights.T, strict=True):
        group = skin.vertex_groups.new(name=bone.name)
        for vertex in np.flatnonzero(column > 0.02).tolist():
            group.add([vertex], column[vertex], "REPLACE")
    skin.modifiers.new("Armature", "ARMATURE").object = rig


def _by_distance(points, bones):
    heads, tails = (np.array([getattr(bone, end) for bone in bones]) for end in ("head_local", "tail_local"))
    ways, offsets = tails - heads, points[:, None] - heads
    along = np.clip((offsets * ways).sum(axis=-1) / (ways**2).sum(axis=-1), 0, 1)
    nearness = np.linalg.norm(offsets - along[..., None] * ways, axis=-1) ** -8
    return nearness / nearness.sum(axis=1, keepdims=True)


def _walk(rig):
    """One cycle on the torso and the IK controls, repeated by modifiers. The hands' IK stays under the root."""
    for frame in range(1, CYCLE + 2):
        moves = {"torso": sway(frame) + Vector((0, 0, -0.05))}
        for side, sign, phase in (("L", 1, 0), ("R", -1, 0.5)):
            swing = 0.15 * math.cos(2 * math.pi * (frame / CYCLE + phase))
            moves[f"foot_ik.{side}"] = gait(frame, phase)
            moves[f"hand_ik.{side}"] = moves["torso"] + Vector((-0.33 * sign, swing, -0.18))
        for name, move in moves.items():
            bone = rig.pose.bones[name]
            wanted = Matrix.Translation(move) @ bone.bone.matrix_local
            bone.matrix_basis = rig.convert_space(pose_bone=bone, matrix=wanted, from_space="POSE", to_space="LOCAL")
            bone.keyframe_insert("location", frame=frame)
    repeat(rig)


def repeat(rig, mode="REPEAT_OFFSET"):
    animation = rig.animation_data
    for curve in animation.action.layers[0].strips[0].channelbag(animation.action_slot).fcurves:
        curve.modifiers.new("CYCLES").mode_after = mode
