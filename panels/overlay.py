"""The report in the viewport: joints coloured by their gap, fabric-to-carrier lines, and the chosen finding's plot."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import blf
import bpy
from mathutils import Vector

from ..core import summary
from ..core.findings import Finding
from ..operators.last_report import shown
from ..operators.state import Shown, state
from ..production.reports.plot import plot_of, value_at

Colour = tuple[float, float, float, float]
Point = Sequence[float]

_GREEN, _AMBER, _RED = (0.25, 0.85, 0.35, 1.0), (1.0, 0.72, 0.1, 1.0), (1.0, 0.2, 0.15, 1.0)
_GREY, _WHITE, _BLUE = (0.6, 0.6, 0.6, 1.0), (0.95, 0.95, 0.95, 1.0), (0.35, 0.6, 1.0, 1.0)
_BACKDROP = (0.07, 0.07, 0.07, 0.88)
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
            return _GREY
        return (
            _RED if self.value > self.finding.limit else _AMBER if self.value > _NEAR * self.finding.limit else _GREEN
        )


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


def _draw() -> None:
    context, current = bpy.context, shown()
    if not current or not context.window_manager.stagecheck.overlay or not context.space_data.overlay.show_overlays:
        return
    import gpu

    gpu.state.blend_set("ALPHA")
    _draw_marks(context, list(marks_at(current, context.scene)), current.chosen)
    if current.chosen:
        _draw_plot(context, current.chosen)
    gpu.state.blend_set("NONE")


def _draw_marks(context: bpy.types.Context, marks: list[Mark], chosen: Finding | None) -> None:
    from bpy_extras.view3d_utils import location_3d_to_region_2d

    scale = context.preferences.system.ui_scale
    placed = [
        (mark, [location_3d_to_region_2d(context.region, context.region_data, end) for end in mark.ends])
        for mark in marks
    ]
    placed = [(mark, ends) for mark, ends in placed if None not in ends]
    _diamonds([end for _, ends in placed for end in ends], 8 * scale, _BACKDROP)
    for colour in (_GREY, _GREEN, _AMBER, _RED):
        points = [end for mark, ends in placed if mark.colour == colour for end in ends]
        _lines(points, 3 * scale, colour, "LINES")
        _diamonds(points, 6 * scale, colour)
    labelled = [each for each in placed if each[0].finding is chosen]
    labelled += [each for each in placed if each[0].colour == _RED and each[0].finding is not chosen]
    for mark, (start, _) in labelled[:_LABELS]:
        text = f"{mark.finding.subject}  {summary.figure(mark.value, mark.finding.unit)}"
        _text(text, (start.x + 12 * scale, start.y - 4 * scale), _WHITE)


def _draw_plot(context: bpy.types.Context, finding: Finding) -> None:
    """At the bottom right of the view, beside the sidebar."""
    if not (plot := plot_of(finding)):
        return
    scale = context.preferences.system.ui_scale
    sidebar = next(region for region in context.area.regions if region.type == "UI")
    right = context.region.width - sidebar.width * context.preferences.system.use_region_overlap
    width, height, margin = _PLOT_SIZE[0] * scale, _PLOT_SIZE[1] * scale, _PLOT_MARGIN * scale
    left = max(right - width - margin, 0)

    def at(x: float, y: float) -> Point:
        return left + margin + x * (width - 2 * margin), 3.2 * margin + y * (height - 6 * margin)

    corners = [(left + x * width, margin + y * height) for x, y in ((0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1))]
    _triangles(corners, _BACKDROP)
    _lines([at(0, 1), at(0, 0), at(1, 0)], scale, _GREY)
    colour = _GREEN if finding.status == "passed" else _RED
    for line in plot.lines:
        _lines([at(*point) for point in line], 2 * scale, colour)
    if plot.limit is not None:
        _lines([at(dash / 39, plot.limit) for dash in range(40)], scale, _WHITE, "LINES")
    if 0 <= (now := plot.across(context.scene.frame_current)) <= 1:
        _lines([at(now, 0), at(now, 1)], 1.5 * scale, _BLUE)
    _diamonds([at(*plot.worst)] if plot.worst else [], 5 * scale, colour)
    title = finding.subject if len(finding.subject) <= 40 else f"{finding.subject[:20]}...{finding.subject[-17:]}"
    _text(title, (left + margin, height - 0.5 * margin), _WHITE)
    _text(
        f"{summary.title_of(finding.check)}: {summary.against_limit(finding)}",
        (left + margin, height - 1.9 * margin),
        _GREY,
    )
    _text(f"frame {plot.first}", (left + margin, 1.8 * margin), _GREY)
    _text(str(plot.last), (left + width - margin - blf.dimensions(0, str(plot.last))[0], 1.8 * margin), _GREY)


def _lines(points: Sequence[Point], width: float, colour: Colour, kind: str = "LINE_STRIP") -> None:
    import gpu

    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width)
    _batch(shader, kind, points, colour)


def _diamonds(centres: Sequence[Point], radius: float, colour: Colour) -> None:
    corners = ((-1, 0), (0, -1), (1, 0), (-1, 0), (1, 0), (0, 1))
    _triangles([(x + right * radius, y + up * radius) for x, y in centres for right, up in corners], colour)


def _triangles(points: Sequence[Point], colour: Colour) -> None:
    import gpu

    _batch(gpu.shader.from_builtin("UNIFORM_COLOR"), "TRIS", points, colour)


def _batch(shader: Any, kind: str, points: Sequence[Point], colour: Colour) -> None:
    from gpu_extras.batch import batch_for_shader

    if len(points) > 1:
        shader.bind()
        shader.uniform_float("color", colour)
        batch_for_shader(shader, kind, {"pos": [(x, y, 0) for x, y in points]}).draw(shader)


def _text(text: str, at: Point, colour: Colour) -> None:
    blf.size(0, 11 * bpy.context.preferences.system.ui_scale)
    blf.color(0, *colour)
    blf.position(0, *at, 0)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)
    blf.draw(0, text.encode(errors="replace").decode())
    blf.disable(0, blf.SHADOW)


def register() -> None:
    handle = bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL")
    state.on_disable.callback(bpy.types.SpaceView3D.draw_handler_remove, handle, "WINDOW")
