"""The chosen finding on the mesh: its faulty faces, or a heat map. They lie where they were judged, on its frame."""

from typing import TYPE_CHECKING

import blf
import bpy
from mathutils import Matrix

from ..operators.state import Shown
from . import overlay_paint as paint
from .overlay_paint import BACKDROP, GREY, RED, WHITE, Point

if TYPE_CHECKING:
    from ..core.arrays import Array

# From rest to the limit.
_RAMP = ((0.1, 0.2, 0.75), (0.1, 0.7, 0.8), (0.3, 0.8, 0.25), (1.0, 0.85, 0.1), RED[:3])
_NEARER = 0.004  # of their distance from the eye, so that the mesh on which they lie does not hide them
_HIDDEN_OPACITY = 0.35
_LEGEND_STEPS = 48


def draw(context: bpy.types.Context, current: Shown) -> None:
    """What is at fault also shows faintly through whatever hides it."""
    if not (faces := current.faces) or not current.chosen or current.chosen.frame != context.scene.frame_current:
        return
    import gpu
    import numpy as np

    view = context.region_data
    nearer = Matrix.Scale(1 - _NEARER, 4)
    if not view.is_perspective:
        nearer = Matrix.Translation((0, 0, _NEARER * view.view_distance))
    heat = np.ones(faces.triangles.shape[:2]) if faces.heat is None else faces.heat
    is_faulty = heat.max(axis=1) >= 1
    with gpu.matrix.push_pop():
        gpu.matrix.load_matrix(nearer @ view.view_matrix)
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
    step = (width - 2 * unit) / _LEGEND_STEPS
    for index, colour in enumerate(_colours([each / (_LEGEND_STEPS - 1) for each in range(_LEGEND_STEPS)], 1)):
        paint.box(left + unit + index * step, bottom + 2 * unit, step, unit, tuple(colour))
    limit = "the limit" if finding.limit is None else f"{finding.limit:g} {finding.unit or ''}".rstrip()
    paint.text("at rest", (left + unit, bottom + 0.7 * unit), GREY)
    most = f"{limit} or more"
    paint.text(most, (left + width - unit - blf.dimensions(0, most)[0], bottom + 0.7 * unit), GREY)


def _fill(triangles: "Array", heat: "Array", opacity: float) -> None:
    import gpu
    from gpu_extras.batch import batch_for_shader

    if len(triangles):
        shader = gpu.shader.from_builtin("SMOOTH_COLOR")
        corners = {"pos": triangles.reshape(-1, 3), "color": _colours(heat.ravel(), opacity)}
        batch_for_shader(shader, "TRIS", corners).draw(shader)


def _colours(heat: "Array | list[float]", opacity: float) -> "Array":
    """`(values, 4)`."""
    import numpy as np

    channels = [np.interp(heat, np.linspace(0, 1, len(_RAMP)), channel) for channel in zip(*_RAMP, strict=True)]
    return np.stack([*channels, np.full(len(heat), opacity)], axis=1).astype(np.float32)
