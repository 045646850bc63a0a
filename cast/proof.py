"""The cast's gates, each run in a fresh Blender on the file as it lies on disk."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object

from ..checks import identity, posing
from ..checks.identity import Picture
from ..core.findings import Finding
from ..scene import image_files, mesh_files
from . import figure, meshes, portrait, poses, sheet

_RENDER_ROWS = 384
_PREVIEW_ROWS = 420
_NECK_BAND = 0.03  # Of the height, either side of the base of the skull.


def likeness(file: str, subject: str, drawing: str, picture: str, limit: float) -> dict[str, Any]:
    """Hold a sheet of views, or a render of a model, against a drawing. Returns its figures and findings."""
    if mesh_files.is_model(Path(file)):
        objects = meshes.load_coloured(Path(file))
        figures, seen = mesh_files.measure(objects), {subject: portrait.render(objects, _RENDER_ROWS)}
    else:
        views = sheet.split(image_files.read(Path(file)))
        figures = {"views": len(views)}
        seen = {f"{subject} at {abs(view.turn_deg):g}°": view.picture for view in views}
    return _answer(figures, _compare(seen, Path(drawing), picture, limit))


def character(
    file: str, subject: str, drawing: str, picture: str, limit: float, pose_picture: str, still_arms: list[str]
) -> dict[str, Any]:
    """Measure a finished character at rest, on a render, and in the test pose."""
    objects = meshes.load_coloured(Path(file))
    figures = mesh_files.measure(objects)
    findings = _compare({subject: portrait.render(objects, _RENDER_ROWS)}, Path(drawing), picture, limit)
    rig = objects[0].find_armature()
    if missing := [name for name in poses.POSED_BONES if not rig or name not in rig.data.bones]:
        cause = f"{subject} cannot be posed: it has no bone called {missing[0]}."
        return _answer(figures, [*findings, Finding("test_pose", "refused", subject, cause=cause, fix="Rig it again.")])
    at_rest = portrait.render(objects, _PREVIEW_ROWS, 30, shaded=True)
    findings += [_neck(objects, rig, subject), *_test_pose(objects, rig, subject, pose_picture, still_arms)]
    posed = [portrait.render(objects, _PREVIEW_ROWS, turn, shaded=True) for turn in (-30, 125)]
    image_files.write(Path(pose_picture), sheet.compose([at_rest, *posed]))
    return _answer(figures, findings)


def _answer(figures: dict[str, float], findings: list[Finding]) -> dict[str, Any]:
    return {"figures": figures, "findings": [finding.to_json() for finding in findings]}


def _compare(seen: dict[str, Picture], drawing: Path, picture: str, limit: float) -> list[Finding]:
    """The first of `seen` is the front."""
    drawn = figure.cut_out(image_files.read(drawing))
    front, *turned = seen.values()
    comparisons = [identity.compare_front(drawn, front), *(identity.compare_turned(drawn, view) for view in turned)]
    image_files.write(Path(picture), identity.difference_picture(comparisons, limit))
    colours = [identity.judge_colour(each, name, limit, picture) for name, each in zip(seen, comparisons, strict=True)]
    return [identity.judge_outline(comparisons[0], next(iter(seen)), picture), *colours]


def _neck(objects: Sequence[Object], rig: Object, subject: str) -> Finding:
    points, triangles = mesh_files.geometry(objects)
    level = (rig.matrix_world @ rig.data.bones["Head"].head_local).z
    heights = mesh_files.open_edges(points, triangles)[..., 2].mean(axis=1)
    return posing.judge_neck(int((np.abs(heights - level) < _NECK_BAND * np.ptp(points[:, 2])).sum()), subject)


def _test_pose(
    objects: Sequence[Object], rig: Object, subject: str, picture: str, still_arms: list[str]
) -> list[Finding]:
    rest, triangles = mesh_files.geometry(objects)
    poses.strike_test_pose(rig)
    posed, _ = mesh_files.geometry(objects)
    bones = {
        bone.name: (np.array(rig.matrix_world @ bone.bone.matrix_local), np.array(rig.matrix_world @ bone.matrix))
        for bone in rig.pose.bones
    }
    return posing.judge(rest, posed, triangles, bones, subject, picture, still_arms)
