"""Each line is a slide that drops into its projector's beam, and throws its shadow on a screen."""

from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import BadInput
from ...scene.playbill import Projection
from .. import layout
from ..book.cues import Line
from ..book.model import Book
from ..lettering import FILLED, LARGEST_LETTERS, caption, lettering
from ..plan.audience import projector_level
from .keys import key
from .lamps import stage_object, usual
from .objects import add

# A slide stands this share of the way from its lamp to the screen, and parallel to it: its shadow has no keystone.
_SLIDE_SHARE = 0.1
_OUT_OF_THE_BEAM = (0, 0, 0.6)
_BOLDNESS = 0.01  # of the font's size
_UNASSIGNED = "\u0378"  # so that Blender draws what it draws for any character that its fonts lack


def project_lines(into: Any, book: Book, times: Floats) -> dict[tuple[str, float], Projection]:
    """Returns what shows each line, by its screen and start."""
    _check_glyphs(book)
    projections = {}
    for side in layout.SCREENS:
        projector = stage_object(book, f"Theatre.Projector.{side}", "LIGHT")
        screen = stage_object(book, f"Theatre.Screen.{side}", "MESH")
        gate = np.array(projector.location.lerp(screen.location, _SLIDE_SHARE))
        room = (np.ptp(screen.bound_box, axis=0) * screen.scale)[[0, 2]]
        brightness, watts = np.zeros(len(times)), float(usual(projector.data, "energy"))
        for number, line in enumerate((cue for cue in book.each(Line) if cue.screen == side), start=1):
            lit, slide = projector_level(line, times), _slide(into, f"Theatre.Slide.{side}.{number:03}", line, room)
            key(slide, "location", gate + np.outer(lit == 0, _OUT_OF_THE_BEAM), "CONSTANT")
            brightness = np.maximum(brightness, lit)
            projections[side, line.at] = Projection(slide.name, projector.name, screen.name, watts)
        key(projector.data, "energy", brightness * watts)
    return projections


def _slide(into: Any, name: str, line: Line, room: Floats) -> Any:
    """Its real outlines are centred on a screen of `room`'s width and height, and as large as fits."""
    letters, text = lettering(caption(line), *room), bpy.data.curves.new(name, "FONT")
    text.body, text.space_line, text.align_x, text.resolution_u = "\n".join(letters.rows), letters.pitch, "CENTER", 3
    slide = add(into, name, text)
    low, high = _box(slide)
    text.size = min(LARGEST_LETTERS, *(room * FILLED / np.maximum(high - low, 1e-6)))
    text.offset_x, text.offset_y = -(low + high) / 2 * text.size
    # A bevel makes them bolder. An offset would cross itself in the sharp corners of an "M", which then fills in.
    text.bevel_depth, text.bevel_resolution = _BOLDNESS * text.size, 0
    slide.rotation_euler, slide.scale, slide.visible_camera = (np.pi / 2, 0, 0), [_SLIDE_SHARE] * 3, False
    return slide


def _box(text: Any) -> Floats:
    """`(2, 2)`: the low and high corner of a text object's outlines."""
    vertices = text.to_mesh().vertices
    points = np.zeros((len(vertices), 3), np.float32)
    vertices.foreach_get("co", points.ravel())
    text.to_mesh_clear()
    return np.array([points.min(axis=0), points.max(axis=0)])[:, :2] if len(points) else np.zeros((2, 2))


def _check_glyphs(book: Book) -> None:
    projected = (line for line in reversed(book.each(Line)) if line.screen != layout.SUBTITLES)
    rare = {letter: line for line in projected for letter in caption(line) if not letter.isascii()}
    sample = bpy.data.objects.new("Glyph", bpy.data.curves.new("Glyph", "FONT"))

    def box_of(letter: str) -> Floats:
        sample.data.body = letter
        return _box(sample)

    lacking = box_of(_UNASSIGNED)
    faults = [
        f"{book.path}:{line.line}: Blender's fonts lack the character U+{ord(letter):04X}."
        for letter, line in rare.items()
        if np.allclose(box_of(letter), lacking, atol=1e-4)
    ]
    bpy.data.batch_remove([sample, sample.data])
    if faults:
        raise BadInput("\n".join(faults) + ' Write it another way, or give its line screen = "subtitles".')
