"""What every panel of the Stagecheck tab shares."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

import blf
import bpy
import bpy.utils.previews

from ..operators.state import Work, state

T = TypeVar("T")

STATUS_ICONS = {
    "refused": "CANCEL",
    "warning": "ERROR",
    "not_measured": "QUESTION",
    "open": "TIME",
    "passed": "CHECKMARK",
}

_FONT = 0
_MOST_LETTERS = 1500


class Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Stagecheck"


def paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, margin: int = 70) -> None:
    """Draw text over as many lines as the sidebar needs. Blender's labels cut long text off.

    `margin` is the width that the tabs, boxes and icons beside the text take, at a resolution scale of 1.
    """
    scale = context.preferences.system.ui_scale or 1
    size = context.preferences.ui_styles[0].widget.points * scale
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in _wrapped(text[:_MOST_LETTERS], max(context.region.width - margin * scale, 60), size):
        column.label(text=line, translate=False)


def progress_bar(layout: bpy.types.UILayout, work: Work) -> None:
    """With the time left, and the button that cancels."""
    row = layout.row()
    row.scale_y = 1.4
    row.progress(factor=work.clock.fraction, text=work.reading)
    layout.operator("stagecheck.cancel", text="Cancel (Esc)", icon="X")


def thumbnail(path: Path, date: str = "") -> int:
    """The picture's icon. It is read once for each `date`."""
    if state.file.previews is None:
        state.file.previews = bpy.utils.previews.new()
    previews, name = state.file.previews, f"{date} {path}"
    return (previews.get(name) or previews.load(name, str(path), "IMAGE")).icon_id


def form(layout: bpy.types.UILayout) -> bpy.types.UILayout:
    """A column with each property's name to its left."""
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def page_of(layout: bpy.types.UILayout, name: str, items: Sequence[T], size: int) -> Sequence[T]:
    """The items on the list's current page. Draws the buttons that turn it, if there is more than one."""
    last = max(len(items) - 1, 0) // size
    page = min(max(state.file.pages.get(name, 0), 0), last)
    if last:
        row = layout.row(align=True)
        _turn(row, name, "REW", 0, page > 0)
        _turn(row, name, "TRIA_LEFT", page - 1, page > 0)
        row.separator()
        row.label(text=f"{page * size + 1}-{min((page + 1) * size, len(items))} of {len(items)}")
        _turn(row, name, "TRIA_RIGHT", page + 1, page < last)
        _turn(row, name, "FF", last, page < last)
    return items[page * size : (page + 1) * size]


def _turn(row: bpy.types.UILayout, name: str, icon: str, page: int, is_possible: bool) -> None:
    cell = row.row(align=True)
    cell.enabled = is_possible
    turn = cell.operator("stagecheck.turn_page", text="", icon=icon)
    turn.name, turn.page = name, page


@lru_cache(maxsize=512)
def _wrapped(text: str, pixels: float, size: float) -> list[str]:
    """Measured in the interface's own font, so that wide letters fit too."""
    blf.size(_FONT, size)
    lines: list[str] = []
    for word in (piece for whole in text.split() for piece in _pieces(whole, pixels)):
        if lines and _width(joined := f"{lines[-1]} {word}") <= pixels:
            lines[-1] = joined
        else:
            lines.append(word)
    return lines


def _pieces(word: str, pixels: float) -> Iterator[str]:
    """A word that is longer than a line, such as a path, is cut."""
    while _width(word) > pixels:
        fits = max(sum(width <= pixels - 4 for width in accumulate(map(_width, word))), 1)
        yield word[:fits]
        word = word[fits:]
    yield word


def _width(text: str) -> float:
    return blf.dimensions(_FONT, text.encode(errors="replace").decode())[0]
