"""The bad frames in the timeline and the dope sheet. They are only drawn: the scene gets no markers."""

import bpy

from ..core import summary
from ..operators.state import Shown
from . import overlay_paint as paint
from .overlay_paint import AMBER, RED, Colour

_COLOURS = {"warning": AMBER, "refused": RED}  # in the order in which they are drawn
_STRIP, _RULER = 5, 23  # heights in pixels: ours, and that of Blender's row of frame numbers
_BAND_OPACITY = 0.25


def draw(context: bpy.types.Context, current: Shown) -> None:
    """Every fault is in a strip under the frame numbers, and the chosen one is a band of the full height."""
    region, scale = context.region, context.preferences.system.ui_scale
    top = region.height - _RULER * scale

    def mark(first: int, last: int, height: float, colour: Colour) -> None:
        left, right = (region.view2d.view_to_region(frame, 0, clip=False)[0] for frame in (first - 0.5, last + 0.5))
        paint.box(left, top - height, max(right - left, 2 * scale), height, colour)

    if current.chosen and (colour := _COLOURS.get(current.chosen.status)):
        for first, last in summary.bad_frames(current.chosen):
            mark(first, last, top, (*colour[:3], _BAND_OPACITY))
    for status, colour in _COLOURS.items():
        for _, first, last in (each for each in current.bad_frames if each[0] == status):
            mark(first, last, _STRIP * scale, colour)
