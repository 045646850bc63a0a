"""The list of versions."""

import time
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import bpy

from ..core.errors import BadInput
from ..operators.state import state
from .sidebar import Sidebar, page_of, paragraph, thumbnail

if TYPE_CHECKING:
    from ..production.store.store import Store
    from ..production.versions.listing import Entry

_A_PAGE, _LINES_A_PAGE = 4, 8
_REREAD_SECONDS = 2


class STAGECHECK_PT_versions(Sidebar, bpy.types.Panel):
    bl_label = "Versions"
    bl_order = 2
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        from ..production.store.store import Store
        from ..production.versions.listing import entry, working_file_of

        layout, path = self.layout, Path(bpy.data.filepath or "unsaved.blend")
        store = Store.beside(working_file_of(path) or path)
        try:
            history = (
                _history(store, time.monotonic() // _REREAD_SECONDS, bool(state.work)) if bpy.data.filepath else []
            )
        except (BadInput, OSError) as error:
            paragraph(layout, context, str(error))
            return
        if not history:
            layout.label(text="Nothing is committed yet.")
            return
        _draw_comparison(layout, context)
        for version in page_of(layout, "versions", history, _A_PAGE):
            _draw_version(layout.box(), context, entry(store, version), history)
        row = layout.row(align=True)
        row.operator("stagecheck.verify", text="Verify All").scripts = context.window_manager.stagecheck.scripts
        row.operator("stagecheck.prune", text="Prune...")


@lru_cache(maxsize=1)
def _history(store: "Store", moment: float, is_busy: bool) -> list[str]:
    """The disk is asked once in a while, and when work ends: others commit too."""
    return store.history()


def _draw_version(box: bpy.types.UILayout, context: bpy.types.Context, entry: "Entry", history: list[str]) -> None:
    row = box.row()
    if entry.thumbnail:
        row.template_icon(thumbnail(entry.thumbnail, entry.date), scale=3)
    text = row.column(align=True)
    is_accepted = entry.version == history[0]
    text.label(text=entry.version + ", accepted" * is_accepted, icon="CHECKMARK" if entry.is_clean else "ERROR")
    text.label(text=entry.date)
    paragraph(text, context, entry.verdict, margin=140)
    if entry.message:
        paragraph(box, context, entry.message)

    scripts, buttons = context.window_manager.stagecheck.scripts, box.column(align=True)
    row = buttons.row(align=True)
    row.operator("stagecheck.open_version").version = entry.version
    restore = row.operator("stagecheck.restore")
    row = buttons.row(align=True)
    verify = row.operator("stagecheck.verify")
    cell = row.row(align=True)
    cell.enabled = len(history) > 1
    cell.operator("stagecheck.diff", text="Diff").before = "" if is_accepted else entry.version
    for properties in (restore, verify, row.operator("stagecheck.pack")):
        properties.version, properties.scripts = entry.version, scripts


def _draw_comparison(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    if state.file.comparison:
        title, sections = state.file.comparison
        box = layout.box()
        row = box.row()
        row.label(text=title, icon="ARROW_LEFTRIGHT")
        row.operator("stagecheck.close_diff", text="", icon="X", emboss=False)
        for heading, lines in sections.items():
            box.label(text=heading, icon="DOT")
            for line in page_of(box, f"diff_{heading}", lines, _LINES_A_PAGE):
                paragraph(box, context, line)


CLASSES = (STAGECHECK_PT_versions,)
