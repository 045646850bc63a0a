"""The cast's gates, each run in a fresh Blender on the file as it lies on disk."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ..checks import posing
from ..core.findings import Finding
from ..scene import image_files, mesh_files
from . import comparing, meshes, portrait, poses, sheet
from .messages import Likeness, Measured, ProveCharacter

_PREVIEW_ROWS = 420
_NECK_BAND = 0.03  # Of the height, either side of the base of the skull.


def likeness(job: Likeness) -> Measured:
    """Hold a sheet of views, or a render of a model, against a drawing."""
    if mesh_files.is_model(job.file):
        return _at_rest(meshes.load_coloured(job.file), job)
    views = sheet.split(image_files.read(job.file))
    return Measured({"views": len(views)}, comparing.of_sheet(views, comparing.drawn(job), job))


def character(job: ProveCharacter) -> Measured:
    """Measure a finished character at rest, on a render, and in the test pose."""
    objects, subject = meshes.load_coloured(job.likeness.file), job.likeness.file.name
    measured, rig = _at_rest(objects, job.likeness), objects[0].find_armature()
    if missing := [name for name in poses.POSED_BONES if not rig or name not in rig.data.bones]:
        cause = f"{subject} cannot be posed: it has no bone called {missing[0]}."
        measured.findings.append(Finding("test_pose", "refused", subject, cause=cause, fix="Rig it again."))
        return measured
    at_rest = portrait.render(objects, _PREVIEW_ROWS, 30, shaded=True)
    measured.findings.extend([_neck(objects, rig, job.likeness), *_test_pose(objects, rig, job)])
    posed = [portrait.render(objects, _PREVIEW_ROWS, turn, shaded=True) for turn in (-30, 125)]
    image_files.write(job.pose_picture, sheet.compose([at_rest, *posed]))
    return measured


def _at_rest(objects: Sequence[Object], job: Likeness) -> Measured:
    return Measured(mesh_files.measure(objects), comparing.of_model(objects, comparing.drawn(job), job))


def _neck(objects: Sequence[Object], rig: Object, job: Likeness) -> Finding:
    points, triangles = mesh_files.geometry(objects)
    level = (rig.matrix_world @ rig.data.bones["Head"].head_local).z
    heights = mesh_files.open_edges(points, triangles)[..., 2].mean(axis=1)
    open_edges = int((np.abs(heights - level) < _NECK_BAND * np.ptp(points[:, 2])).sum())
    return posing.judge_neck(open_edges, job.file.name, job.limits)


def _test_pose(objects: Sequence[Object], rig: Object, job: ProveCharacter) -> list[Finding]:
    rest, triangles = mesh_files.geometry(objects)
    poses.strike_test_pose(rig)
    posed, _ = mesh_files.geometry(objects)
    bones = {
        bone.name: (np.array(rig.matrix_world @ bone.bone.matrix_local), np.array(rig.matrix_world @ bone.matrix))
        for bone in rig.pose.bones
    }
    subject, limits = job.likeness.file.name, job.likeness.limits
    return posing.judge(rest, posed, triangles, bones, subject, str(job.pose_picture), job.still_arms, limits)
