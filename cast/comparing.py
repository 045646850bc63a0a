"""Hold a sheet of views, or the open model, against a drawing: whole, part by part, and in depth."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object
from mathutils.bvhtree import BVHTree

from ..checks import depth, identity, identity_parts
from ..checks.identity import COLOUR, OUTLINE, Comparison, Picture
from ..checks.identity_parts import FACE, FEATURES
from ..core.arrays import Floats, Ints, Mask
from ..core.errors import BadInput
from ..core.findings import Finding
from ..scene import image_files, mesh_files
from . import figure, landmarks, parts, portrait, regions, sheet
from .messages import Likeness

_RENDER_ROWS = 384


@dataclass(frozen=True)
class Drawn:
    """A cut-out and the masks of its parts. One that is no standing figure has none, and `why_not` says so."""

    picture: Picture
    parts: dict[str, Mask]
    why_not: str = ""


def drawn(job: Likeness) -> Drawn:
    front = figure.cut_out(image_files.read(job.drawing))
    if job.part == "head":
        masks = {"head": figure.silhouette(landmarks.small(front))}
    else:
        marks = parts.read_landmarks(job.landmarks, front) if job.landmarks else landmarks.Landmarks()
        try:
            masks = regions.of(front, marks if marks.is_whole else landmarks.find(front, marks)).parts
        except BadInput as error:
            return Drawn(front, {}, str(error))
    # The body's coarse head is replaced, so its face does not matter.
    has_face = job.part != "body" and "head" in masks
    return Drawn(front, masks | (regions.of_face(front, masks["head"]) if has_face else {}))


def of_sheet(views: list[sheet.Aspect], drawing: Drawn, job: Likeness) -> list[Finding]:
    front, *turned = names = [f"{job.file.name} at {abs(view.turn_deg):g}°" for view in views]
    compared = [identity.compare_front(drawing.picture, views[0].picture)]
    compared += [identity.compare_turned(drawing.picture, view.picture) for view in views[1:]]
    image_files.write(job.picture, identity.difference_picture(compared, job.limits.of(COLOUR, front)))
    findings, picture = [*_front(compared[0], drawing, front, job)], str(job.picture)
    for name, each in zip(turned, compared[1:], strict=True):
        findings.append(identity.judge_colour(each, name, job.limits.of(COLOUR, name), picture))
        if drawing.parts:
            findings += identity_parts.judge_turned(each, drawing.parts, name, job.limits, picture)
    if drawing.parts:
        findings += identity_parts.judge_widths(
            compared[-1], drawing.parts, names[-1], "the drawing", job.limits, picture
        )
    return findings


def of_model(objects: Sequence[Object], drawing: Drawn, job: Likeness) -> list[Finding]:
    subject = job.file.name
    compared = [identity.compare_front(drawing.picture, portrait.render(objects, _RENDER_ROWS))]
    findings = [*_front(compared[0], drawing, subject, job)]
    limbs = {name: mask for name, mask in drawing.parts.items() if name not in (FACE, FEATURES)}
    by_width = [*limbs]
    if job.views and limbs:
        side = _profile(job)
        compared.append(identity.compare_front(side.picture, portrait.render(objects, _RENDER_ROWS, side.turn_deg)))
        findings += identity_parts.judge_widths(
            compared[1], limbs, f"{subject} from the side", "the side view", job.limits, str(job.picture)
        )
        by_width = [name for name in limbs if name.endswith("arm")]  # A profile hides them.
    if limbs:
        shape = next(iter(limbs.values())).shape
        findings += depth.judge(limbs, by_width, _thickness(objects, shape, compared[0].slide), subject, job.limits)
    image_files.write(job.picture, identity.difference_picture(compared, job.limits.of(COLOUR, subject)))
    return findings


def _profile(job: Likeness) -> sheet.Aspect:
    """The side view of the sheet, cut down to the head if the model is one."""
    assert job.views
    views = sheet.split(image_files.read(job.views))
    side = sheet.side_of(views)
    if job.part != "head" or not job.landmarks:
        return side
    _, bottom, _, top = parts.part(
        "head", views[0].picture, parts.read_landmarks(job.landmarks, views[0].picture).points
    ).box
    rows = side.picture[round((1 - top) * len(side.picture)) : round((1 - bottom) * len(side.picture))]
    return replace(side, picture=rows[identity.bounds(figure.silhouette(rows))])


def _front(comparison: Comparison, drawing: Drawn, subject: str, job: Likeness) -> Iterator[Finding]:
    limits, picture = job.limits, str(job.picture)
    yield identity.judge_outline(comparison, subject, limits.of(OUTLINE, subject), picture)
    yield identity.judge_colour(comparison, subject, limits.of(COLOUR, subject), picture)
    if drawing.parts:
        yield from identity_parts.judge_front(comparison, drawing.parts, subject, limits, picture)
    else:
        cause = f"Parts and depth were not judged. {drawing.why_not}"
        yield Finding(identity_parts.PART_OUTLINE.id, "not_measured", subject, cause=cause)


def _thickness(objects: Sequence[Object], shape: tuple[int, ...], slide: float) -> Callable[[Ints], Floats]:
    """From the model's front to its back, behind pixels of a drawing of this shape, and in those pixels."""
    points, triangles = mesh_files.geometry(objects)
    low, high = points.min(axis=0), points.max(axis=0)
    points = (points - [(low[0] + high[0]) / 2, low[1], low[2]]) / (high[2] - low[2]) + [slide, 0, 0]
    tree, far = BVHTree.FromPolygons(points.tolist(), triangles.tolist()), points[:, 1].max() + 1

    def behind(x: float, z: float) -> float:
        front, back = tree.ray_cast((x, -1, z), (0, 1, 0))[0], tree.ray_cast((x, far, z), (0, -1, 0))[0]
        return np.nan if front is None or back is None else float(back.y - front.y)

    return lambda pixels: shape[0] * np.array([behind(*place) for place in figure.to_units(pixels, shape)])
