"""The report in the viewport: joints coloured by their gap, fabric-to-carrier lines, and the chosen finding's plot.

It also attaches the other overlays.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import blf
import bpy
from mathutils import Vector

from ..core import summary
from ..core.findings import Finding
from ..operators.last_report import shown
from ..operators.state import Shown, state
from ..production.reports.plot import plot_of, value_at
from . import overlay_faces, overlay_timeline
from . import overlay_paint as paint
from .overlay_paint import AMBER, BACKDROP, BLUE, GREEN, GREY, RED, WHITE, Colour, Point

_NEAR = 0.75  # of the limit, from where a figure is amber
_PLOT_SIZE, _PLOT_MARGIN = (320, 170), 12
_LABELS = 12


@dataclass(frozen=True)
class Mark:
    """Two places in the world that should be one, and the figure between them."""

    finding: Finding
    ends: tuple[Vector, Vector]
    value: float | None

    @property
    def colour(self) -> Colour:
        if self.value is None or self.finding.limit is None:
            return GREY
        return RED if self.value > self.finding.limit else AMBER if self.value > _NEAR * self.finding.limit else GREEN


def marks_at(current: Shown, scene: bpy.types.Scene) -> Iterator[Mark]:
    """Figures are the report's, for this frame. A joint's mark rides on its bodies, where they are now."""
    frame, joints, cloths = scene.frame_current, current.marks["joints"], current.marks["cloths"]
    bodies = {each.name_full: each for each in scene.objects if each.rigid_body} if joints else {}
    for finding in current.findings:
        if finding.check == "joint_gap" and (joint := joints.get(finding.subject)):
            if all(name in bodies for name in joint["bodies"]):
                pairs = zip(joint["bodies"], joint["anchors"], strict=True)
                one, other = (bodies[name].matrix_world @ _place(anchor) for name, anchor in pairs)
                yield Mark(finding, (one, other), value_at(finding, frame))
        elif finding.check == "cloth_carrier" and (cloth := cloths.get(finding.subject)):
            fabric, carrier = cloth["ends"][min(bisect_left(cloth["frames"], frame), len(cloth["frames"]) - 1)]
            yield Mark(finding, (_place(fabric), _place(carrier)), value_at(finding, frame))


def _place(coordinates: Sequence[float | None]) -> Vector:
    return Vector([each or 0 for each in coordinates])


def _draw(context: bpy.types.Context, current: Shown) -> None:
    """The plot and the legend are at the bottom right of the view, beside the sidebar."""
    _draw_marks(context, list(marks_at(current, context.scene)), current.chosen)
    if current.chosen:
        system = context.preferences.system
        sidebar = next(region for region in context.area.regions if region.type == "UI")
        right = context.region.width - sidebar.width * system.use_region_overlap
        width, margin = _PLOT_SIZE[0] * system.ui_scale, _PLOT_MARGIN * system.ui_scale
        left = max(right - width - margin, 0)
        top = _draw_plot(context, current.chosen, left)
        overlay_faces.draw_legend(context, current, (left, top + margin / 2), width)


def _draw_marks(context: bpy.types.Context, marks: list[Mark], chosen: Finding | None) -> None:
    from bpy_extras.view3d_utils import location_3d_to_region_2d

    scale = context.preferences.system.ui_scale
    placed = [
        (mark, [location_3d_to_region_2d(context.region, context.region_data, end) for end in mark.ends])
        for mark in marks
    ]
    placed = [(mark, ends) for mark, ends in placed if None not in ends]
    paint.diamonds([end for _, ends in placed for end in ends], 8 * scale, BACKDROP)
    for colour in (GREY, GREEN, AMBER, RED):
        points = [end for mark, ends in placed if mark.colour == colour for end in ends]
        paint.lines(points, 3 * scale, colour, "LINES")
        paint.diamonds(points, 6 * scale, colour)
    labelled = [each for each in placed if each[0].finding is chosen]
    labelled += [each for each in placed if each[0].colour == RED and each[0].finding is not chosen]
    for mark, (start, _) in labelled[:_LABELS]:
        text = f"{mark.finding.subject}  {summary.figure(mark.value, mark.finding.unit)}"
        paint.text(text, (start.x + 12 * scale, start.y - 4 * scale), WHITE)


def _draw_plot(context: bpy.types.Context, finding: Finding, left: float) -> float:
    """Returns the height that it reaches."""
    if not (plot := plot_of(finding)):
        return 0
    scale = context.preferences.system.ui_scale
    width, height, margin = _PLOT_SIZE[0] * scale, _PLOT_SIZE[1] * scale, _PLOT_MARGIN * scale

    def at(x: float, y: float) -> Point:
        return left + margin + x * (width - 2 * margin), 3.2 * margin + y * (height - 6 * margin)

    paint.box(left, margin, width, height, BACKDROP)
    paint.lines([at(0, 1), at(0, 0), at(1, 0)], scale, GREY)
    colour = GREEN if finding.status == "passed" else RED
    for line in plot.lines:
        paint.lines([at(*point) for point in line], 2 * scale, colour)
    if plot.limit is not None:
        paint.lines([at(dash / 39, plot.limit) for dash in range(40)], scale, WHITE, "LINES")
    if 0 <= (now := plot.across(context.scene.frame_current)) <= 1:
        paint.lines([at(now, 0), at(now, 1)], 1.5 * scale, BLUE)
    paint.diamonds([at(*plot.worst)] if plot.worst else [], 5 * scale, colour)
    title = finding.subject if len(finding.subject) <= 40 else f"{finding.subject[:20]}...{finding.subject[-17:]}"
    paint.text(title, (left + margin, height - 0.5 * margin), WHITE)
    paint.text(
        f"{summary.title_of(finding.check)}: {summary.against_limit(finding)}",
        (left + margin, height - 1.9 * margin),
        GREY,
    )
    paint.text(f"frame {plot.first}", (left + margin, 1.8 * margin), GREY)
    paint.text(str(plot.last), (left + width - margin - blf.dimensions(0, str(plot.last))[0], 1.8 * margin), GREY)
    return margin + height


def _if_shown(draw: Callable[[bpy.types.Context, Shown], None]) -> None:
    context, current = bpy.context, shown()
    is_off_here = context.area.type == "VIEW_3D" and not context.space_data.overlay.show_overlays
    if not current or not context.window_manager.stagecheck.overlay or is_off_here:
        return
    import gpu

    gpu.state.blend_set("ALPHA")
    draw(context, current)
    gpu.state.blend_set("NONE")


def register() -> None:
    for space, draw, when in (
        (bpy.types.SpaceView3D, overlay_faces.draw, "POST_VIEW"),
        (bpy.types.SpaceView3D, _draw, "POST_PIXEL"),
        (bpy.types.SpaceDopeSheetEditor, overlay_timeline.draw, "POST_PIXEL"),
    ):
        handle = space.draw_handler_add(_if_shown, (draw,), "WINDOW", when)
        state.on_disable.callback(space.draw_handler_remove, handle, "WINDOW")
