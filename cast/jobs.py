"""The cast's steps, each run in a fresh Blender. Paths come in the order that `recipe.py` declares them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from ..checks.identity import COLOUR, Picture
from ..core.findings import Finding
from ..core.progress import Progress, Steps
from ..scene import image_files, mesh_files
from . import figure, landmarks, meshes, paint, parts, poses, regions, sheet, shells, skeleton, volume, weights
from . import graft as grafting
from .landmarks import Landmarks
from .messages import Perform

Paths = Sequence[Path]
HEAD_PICTURE_PX = 512


def perform(job: Perform) -> Steps[list[Finding]]:
    yield Progress(f"Making {job.outputs[0].name}")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return _STEPS[job.step](job.inputs, job.outputs, **job.options) or []


def cut_out(inputs: Paths, outputs: Paths) -> None:
    """drawing -> figure"""
    image_files.write(outputs[0], sheet.compose([figure.of_drawing(image_files.read(inputs[0]), inputs[0].name)]))


def views(inputs: Paths, outputs: Paths) -> list[Finding]:
    """figure, [declared landmarks] -> sheet"""
    front = figure.cut_out(image_files.read(inputs[0]))
    marks = landmarks.find(front, _declared(inputs[1:], front))
    image_files.write(outputs[0], sheet.compose(paint.five_views(front, marks)))
    cause = "These views were made from the drawing, so comparing them with it would prove nothing."
    return [Finding(COLOUR.id, "not_measured", outputs[0].name, cause=cause)]


def split(inputs: Paths, outputs: Paths, part_arms: bool = False) -> list[Finding]:
    """sheet, [declared landmarks] -> body picture, head picture, landmarks, their picture"""
    front = sheet.split(image_files.read(inputs[0]))[0].picture
    marks = landmarks.find(front, _declared(inputs[1:], front), part_arms=part_arms)
    head = parts.part("head", front, marks.points).picture
    image_files.write(outputs[0], sheet.compose([front]))
    image_files.write(outputs[1], sheet.compose([figure.resized(head, max(len(head), HEAD_PICTURE_PX))]))
    parts.write_landmarks(outputs[2], marks, front)
    image_files.write(outputs[3], parts.marked(front, marks.points))
    return list(_doubts(marks, outputs[3]))


def _doubts(marks: Landmarks, picture: Path) -> Iterator[Finding]:
    if marks.guessed:
        cause = f"The drawing does not show {', '.join(marks.guessed)}: placed by proportion."
        fix = f"If they are wrong in {picture.name}, place them."
        yield Finding("landmarks", "warning", picture.name, cause=cause, fix=fix, details={"picture": picture})
    if not all(name in marks.points for name in landmarks.EYES):
        cause, fix = "No pair of eyes was found in the drawing, so none were added.", "If it has eyes, place them."
        yield Finding("landmarks", "warning", "eyes", cause=cause, fix=fix, details={"picture": picture})
    for side in marks.still_arms:
        cause = f"The {side} arm was not parted from the body, so it moves with the trunk and cannot be posed."
        fix = "Draw it held away from the body, or place its landmarks and use a built-in mesher."
        yield Finding("landmarks", "warning", f"{side} arm", cause=cause, fix=fix, details={"picture": picture})


def mesh(inputs: Paths, outputs: Paths, part: str, method: str, resolution: int) -> None:
    """sheet, landmarks -> raw model"""
    seen = sheet.split(image_files.read(inputs[0]))
    marks, carve = parts.read_landmarks(inputs[1], seen[0].picture), method == "carve"
    if part == "head":
        made = [shells.head(seen, marks, resolution, carve=carve)]
    else:
        made = shells.body(seen, marks, resolution, carve=carve)
    meshes.textured(part.title(), volume.joined([shell.surface for shell in made]), *paint.texture(made))
    meshes.export(outputs[0])


def weld(inputs: Paths, outputs: Paths, part: str, triangles: int) -> None:
    """raw model, body picture, landmarks -> welded .blend"""
    front, marks = parts.read(*inputs[1:])
    meshes.weld(inputs[0], part.title(), parts.part(part, front, marks.points).box, triangles)
    meshes.save(outputs[0])


def rig(inputs: Paths, outputs: Paths) -> None:
    """welded body, body picture, landmarks -> rigged .blend"""
    [body] = mesh_files.load(inputs[0])
    points, triangles = mesh_files.geometry([body])
    front, marks = parts.read(*inputs[1:])
    arms = shells.of_arms(points, triangles, regions.of(front, marks))
    pieces = {"body": ~np.any([np.zeros(len(points), dtype=bool), *arms.values()], axis=0), **arms}
    samples = {name: weights.surface_samples(points, triangles[own[triangles[:, 0]]]) for name, own in pieces.items()}
    bones = skeleton.fit(marks.points, samples["body"], {side: samples[side] for side in arms})
    sides = np.array([bone.limb.removesuffix(" arm") for bone in bones])
    skin = np.zeros((len(points), len(bones)))
    for name, own in pieces.items():
        moving = sides == name if name in arms else ~np.isin(sides, [*marks.still_arms, *arms])
        skin[np.ix_(own, moving)] = weights.skin(points[own], samples[name], [*compress(bones, moving)])
    meshes.bind(body, meshes.armature(bones), [bone.name for bone in bones], skin)
    meshes.save(outputs[0])


def graft(inputs: Paths, outputs: Paths, name: str, height: float) -> None:
    """rigged body, welded head, body picture, landmarks -> character .blend, in metres"""
    [body] = mesh_files.load(inputs[0])
    with bpy.data.libraries.load(str(inputs[1])) as (_, wanted):
        wanted.objects = ["Head"]
    bpy.context.scene.collection.objects.link(head := wanted.objects[0])
    front, marks = parts.read(*inputs[2:])
    whole = grafting.graft(body, head, front, marks.points)
    heights = mesh_files.geometry(whole)[0][:, 2]
    to_metres = Matrix.Scale(height / np.ptp(heights), 4) @ Matrix.Translation((0, 0, -heights.min()))
    for each in (*whole, body.parent):
        each.data.transform(to_metres)
    body.parent.name = body.parent.data.name = name
    body.parent.data.pose_position, body.data.name = "POSE", "Body"
    meshes.save(outputs[0])


def export(inputs: Paths, outputs: Paths, walk: bool) -> None:
    """character .blend -> .glb"""
    armature = mesh_files.load(inputs[0])[0].parent
    armature.data.pose_position = "POSE"
    if walk:
        poses.key_walk(armature)
    meshes.export(outputs[0])


def _declared(paths: Paths, front: Picture) -> Landmarks:
    return parts.read_landmarks(paths[0], front) if paths else Landmarks()


_STEPS: dict[str, Callable[..., list[Finding] | None]] = {
    step.__name__: step for step in (cut_out, views, split, mesh, weld, rig, graft, export)
}
