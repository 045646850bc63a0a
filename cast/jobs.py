"""The cast's steps, each run in a fresh Blender. Paths come in the order that `recipe.py` declares them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from ..checks.identity import Picture
from ..core.errors import BadInput
from ..core.findings import Finding
from ..core.progress import Progress, Steps
from ..scene import image_files, mesh_files
from . import eyes, figure, landmarks, meshes, paint, parts, poses, sheet, skeleton, volume, weights
from . import graft as grafting
from .landmarks import Landmarks
from .messages import Perform

Paths = Sequence[Path]
TALLEST_FIGURE_PX = 1024
HEAD_PICTURE_PX = 512


def perform(job: Perform) -> Steps[list[Finding]]:
    yield Progress(f"Making {job.outputs[0].name}")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return _STEPS[job.step](job.inputs, job.outputs, **job.options) or []


def cut_out(inputs: Paths, outputs: Paths) -> None:
    """drawing -> figure"""
    drawing = image_files.read(inputs[0])
    front = figure.cut_out(figure.resized(drawing, min(len(drawing), 2 * TALLEST_FIGURE_PX)))
    if front.shape[1] > 2 * len(front):
        raise BadInput(f"{inputs[0].name} shows something over twice as wide as tall. Draw one standing figure.")
    image_files.write(outputs[0], sheet.compose([figure.resized(front, min(len(front), TALLEST_FIGURE_PX))]))


def views(inputs: Paths, outputs: Paths) -> None:
    """figure, [declared landmarks] -> sheet"""
    front = figure.cut_out(image_files.read(inputs[0]))
    neck = landmarks.find(front, _declared(inputs[1:], front)).points["neck"]
    image_files.write(outputs[0], sheet.compose(paint.five_views(front, neck)))


def split(inputs: Paths, outputs: Paths) -> list[Finding]:
    """sheet, [declared landmarks] -> body picture, head picture, landmarks, their picture"""
    front = sheet.split(image_files.read(inputs[0]))[0].picture
    marks = landmarks.find(front, _declared(inputs[1:], front))
    pixels, seen = eyes.find(front, parts.head_mask(front, marks.points))
    both = dict(zip(("left_eye", "right_eye"), figure.to_units(pixels, front.shape), strict=True))
    unseen = [name for name in both if not seen and name not in marks.points]
    marks = replace(marks, points=both | marks.points, guessed=(*marks.guessed, *unseen))
    head = parts.part("head", front, marks.points).picture
    image_files.write(outputs[0], sheet.compose([front]))
    image_files.write(outputs[1], sheet.compose([figure.resized(head, max(len(head), HEAD_PICTURE_PX))]))
    parts.write_landmarks(outputs[2], marks, front)
    image_files.write(outputs[3], parts.marked(front, marks.points))
    return list(_doubts(marks, outputs[3]))


def _doubts(marks: Landmarks, picture: Path) -> Iterator[Finding]:
    if marks.guessed:
        cause = f"The drawing does not show {', '.join(marks.guessed)}: placed by proportion."
        fix = f"If they are wrong in {picture.name}, declare them."
        yield Finding("landmarks", "warning", picture.name, cause=cause, fix=fix, details={"picture": picture})
    for side in marks.still_arms:
        cause = f"The {side} arm is not clear of the body, so it moves with the trunk and cannot be posed."
        yield Finding("landmarks", "warning", f"{side} arm", cause=cause, fix="Draw it held away from the body.")


def mesh(inputs: Paths, outputs: Paths, part: str, method: str, resolution: int) -> None:
    """sheet, landmarks -> raw model"""
    seen = sheet.split(image_files.read(inputs[0]))
    points = parts.read_landmarks(inputs[1], seen[0].picture).points
    own = parts.part(part, seen[0].picture, points)
    front = sheet.Aspect(own.front, 0)
    if method == "carve":
        surface = volume.carve([front, *seen[1:]], own.box, resolution)
    else:
        surface = volume.inflate(front, own.box, resolution, points["neck"][1])
    meshes.textured(part.title(), surface, *paint.texture(surface, seen, use_side=method == "carve"))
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
    samples = weights.surface_samples(points, triangles)
    _, marks = parts.read(*inputs[1:])
    bones = skeleton.fit(marks.points, samples)
    moving = [bone for bone in bones if bone.limb.removesuffix(" arm") not in marks.still_arms]
    meshes.bind(body, meshes.armature(bones), [bone.name for bone in moving], weights.skin(points, samples, moving))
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
