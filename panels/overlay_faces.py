"""The chosen finding on the mesh: its faulty faces, or a heat map. They lie where they were judged, on its frame."""

from typing import TYPE_CHECKING

import blf
import bpy
from mathutils import Matrix, Vector

from ..operators.state import Shown
from . import overlay_paint as paint
from .overlay_paint import BACKDROP, GREY, RED, WHITE, Point

if TYPE_CHECKING:
    from ..core.arrays import Array

# From rest to the limit.
_RAMP = ((0.1, 0.2, 0.75), (0.1, 0.7, 0.8), (0.3, 0.8, 0.25), (1.0, 0.85, 0.1), RED[:3])
_HIDDEN_OPACITY = 0.35
_STEPS = 64  # of the ramp


def draw(context: bpy.types.Context, current: Shown) -> None:
    """What is at fault also shows faintly through whatever hides it."""
    if not (faces := current.faces) or not current.chosen or current.chosen.frame != context.scene.frame_current:
        return
    import gpu
    import numpy as np

    heat = np.ones(faces.triangles.shape[:2]) if faces.heat is None else faces.heat
    is_faulty = heat.max(axis=1) >= 1
    with gpu.matrix.push_pop():
        gpu.matrix.load_matrix(_from_nearer(context.region_data, faces.triangles))
        gpu.state.depth_test_set("NONE")
        _fill(faces.triangles[is_faulty], heat[is_faulty], _HIDDEN_OPACITY)
        gpu.state.depth_test_set("LESS_EQUAL")
        gpu.state.depth_mask_set(True)
        _fill(faces.triangles, heat, 1)
        gpu.state.depth_mask_set(False)
        gpu.state.depth_test_set("NONE")


def draw_legend(context: bpy.types.Context, current: Shown, corner: Point, width: float) -> None:
    if not (faces := current.faces) or not (finding := current.chosen):
        return
    from ..production.reports.coloured_faces import MOST_TRIANGLES

    unit, (left, bottom) = 12 * context.preferences.system.ui_scale, corner
    is_now = finding.frame == context.scene.frame_current
    if faces.heat is None or not is_now:
        paint.box(left, bottom, width, 2.2 * unit, BACKDROP)
        paint.box(left + unit, bottom + 0.6 * unit, unit, unit, RED if is_now else GREY)
        words = f"Faulty faces on frame {finding.frame}" if is_now else f"Go to frame {finding.frame} to see the faces"
        paint.text(words, (left + 2.6 * unit, bottom + 0.75 * unit), WHITE)
        return
    paint.box(left, bottom, width, 5.2 * unit, BACKDROP)
    part = f", worst {MOST_TRIANGLES:,} triangles" if len(faces.heat) == MOST_TRIANGLES else ""
    paint.text(f"Heat map on frame {finding.frame}{part}", (left + unit, bottom + 3.7 * unit), WHITE)
    step = (width - 2 * unit) / _STEPS
    for index, colour in enumerate(_ramp()):
        paint.box(left + unit + index * step, bottom + 2 * unit, step, unit, (*colour, 1))
    limit = "the limit" if finding.limit is None else f"{finding.limit:g} {finding.unit or ''}".rstrip()
    paint.text("at rest", (left + unit, bottom + 0.7 * unit), GREY)
    most = f"{limit} or more"
    paint.text(most, (left + width - unit - blf.dimensions(0, most)[0], bottom + 0.7 * unit), GREY)


def _from_nearer(view: bpy.types.RegionView3D, triangles: "Array") -> Matrix:
    """The view's matrix, with the faces half an edge nearer the eye and on the same pixels.

    Else they would be hidden by their own mesh, or by its coarser or finer twin.
    """
    import numpy as np

    step = float(np.median(np.linalg.norm(triangles[:, 0] - triangles[:, 1], axis=1))) / 2
    step = max(step, 0.004 * view.view_distance)
    if not view.is_perspective:
        return Matrix.Translation((0, 0, step)) @ view.view_matrix
    distance = (view.view_matrix @ Vector(np.median(triangles[:, 0], axis=0))).length
    return Matrix.Scale(1 - step / max(distance, 4 * step), 4) @ view.view_matrix


def _fill(triangles: "Array", heat: "Array", opacity: float) -> None:
    """The ramp is a texture: colours blended between a face's corners would not be the legend's."""
    import gpu
    import numpy as np
    from gpu_extras.batch import batch_for_shader

    if len(triangles):
        values = [each for colour in _ramp() for each in (*colour, opacity)]
        texture = gpu.types.GPUTexture(
            (_STEPS, 1), format="RGBA16F", data=gpu.types.Buffer("FLOAT", len(values), values)
        )
        shader = gpu.shader.from_builtin("IMAGE")
        shader.bind()
        shader.uniform_sampler("image", texture)
        places = np.column_stack([heat.ravel(), np.zeros(heat.size)]).astype(np.float32)
        batch_for_shader(shader, "TRIS", {"pos": triangles.reshape(-1, 3), "texCoord": places}).draw(shader)


def _ramp() -> list[tuple[float, float, float]]:
    import numpy as np

    steps, stops = np.linspace(0, 1, _STEPS), np.linspace(0, 1, len(_RAMP))
    return list(zip(*(np.interp(steps, stops, channel) for channel in zip(*_RAMP, strict=True)), strict=True))
