"""The overlays' colours, and flat shapes and text in a region's pixels."""

from collections.abc import Sequence
from typing import Any

import blf
import bpy

Colour = tuple[float, float, float, float]
Point = Sequence[float]

GREEN, AMBER, RED = (0.25, 0.85, 0.35, 1.0), (1.0, 0.72, 0.1, 1.0), (1.0, 0.2, 0.15, 1.0)
GREY, WHITE, BLUE = (0.6, 0.6, 0.6, 1.0), (0.95, 0.95, 0.95, 1.0), (0.35, 0.6, 1.0, 1.0)
BACKDROP = (0.07, 0.07, 0.07, 0.88)


def lines(points: Sequence[Point], width: float, colour: Colour, kind: str = "LINE_STRIP") -> None:
    import gpu

    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width)
    _batch(shader, kind, points, colour)


def diamonds(centres: Sequence[Point], radius: float, colour: Colour) -> None:
    corners = ((-1, 0), (0, -1), (1, 0), (-1, 0), (1, 0), (0, 1))
    triangles([(x + right * radius, y + up * radius) for x, y in centres for right, up in corners], colour)


def box(left: float, bottom: float, width: float, height: float, colour: Colour) -> None:
    corners = ((0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1))
    triangles([(left + x * width, bottom + y * height) for x, y in corners], colour)


def triangles(points: Sequence[Point], colour: Colour) -> None:
    import gpu

    _batch(gpu.shader.from_builtin("UNIFORM_COLOR"), "TRIS", points, colour)


def _batch(shader: Any, kind: str, points: Sequence[Point], colour: Colour) -> None:
    from gpu_extras.batch import batch_for_shader

    if len(points) > 1:
        shader.bind()
        shader.uniform_float("color", colour)
        batch_for_shader(shader, kind, {"pos": [(x, y, 0) for x, y in points]}).draw(shader)


def text(words: str, at: Point, colour: Colour) -> None:
    blf.size(0, 11 * bpy.context.preferences.system.ui_scale)
    blf.color(0, *colour)
    blf.position(0, *at, 0)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)
    blf.draw(0, words.encode(errors="replace").decode())
    blf.disable(0, blf.SHADOW)
