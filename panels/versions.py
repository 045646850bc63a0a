"""The list of versions, one of which is unfolded."""

import time
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

from ..core.errors import BadInput
from ..operators.state import Comparison, state
from ..operators.thumbnails import thumbnail_of
from .sidebar import Sidebar, page_of, paragraph, thumbnail

if TYPE_CHECKING:
    from ..production.store.store import Store
    from ..production.versions.listing import Entry

_A_PAGE, _LINES_A_PAGE, _REMARKS_A_PAGE = 8, 8, 3
_REREAD_SECONDS = 2


class STAGECHECK_PT_versions(Sidebar, bpy.types.Panel):
    bl_label = "Versions"
    bl_order = 2

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(bpy.data.filepath)

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        row.menu("STAGECHECK_MT_versions", text="", icon="DOWNARROW_HLT")
        row.separator()

    def draw(self, context: bpy.types.Context) -> None:
        layout, listing = self.layout, _listing()
        if isinstance(listing, str):
            paragraph(layout, context, listing)
            return
        if ghost := state.file.ghost:
            row = layout.box().row()
            row.label(text=f"The ghost is {ghost.version}", icon="GHOST_ENABLED")
            row.operator("stagecheck.hide_ghost", text="", icon="X", emboss=False)
        if state.file.comparison:
            _draw_comparison(layout.box(), context, state.file.comparison)
        unfolded, versions = _unfolded(listing), page_of(layout, "versions", listing[0], _A_PAGE)
        column = layout.column(align=True)
        for version in versions:
            entry = _entry(version)
            _draw_row(column, entry, is_accepted=version == listing[1], is_unfolded=version == unfolded)
            if version == unfolded:
                _draw_version(column.box(), context, entry, listing)


class STAGECHECK_MT_versions(bpy.types.Menu):
    """What can be done with all the versions"""

    bl_label = "Versions"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("stagecheck.copy_link", icon="LINK_BLEND")
        self.layout.operator("stagecheck.verify", text="Verify All").scripts = context.window_manager.stagecheck.scripts
        self.layout.operator("stagecheck.prune", text="Prune...")


class STAGECHECK_MT_version(bpy.types.Menu):
    """More that can be done with this version"""

    bl_label = "More"

    def draw(self, context: bpy.types.Context) -> None:
        if isinstance(listing := _listing(), str):
            return
        layout, version = self.layout, _unfolded(listing)
        layout.operator_context = "INVOKE_DEFAULT"
        _button(layout, "version_report", version, text="Report for a Supervisor", icon="URL")
        if listing[1] not in (None, version):
            _button(layout, "playblast", version, text="Playblast with Accepted", icon="SEQUENCE").against = listing[1]
        _button(layout, "ghost", version, text="Ghost of Selected Objects", icon="GHOST_ENABLED").selected_only = True
        layout.separator()
        _button(layout, "verify", version)
        _button(layout, "pack", version, text="Pack...")


Listing = tuple[list[str], str | None]  # every version, newest first, and the accepted one


def _store() -> "Store":
    from ..production.store.store import Store
    from ..production.versions.listing import working_file_of

    path = Path(bpy.data.filepath)
    return Store.beside(working_file_of(path) or path)


def _moment() -> tuple[float, int]:
    """The disk is asked once in a while, because others commit too, and when we have changed it."""
    return time.monotonic() // _REREAD_SECONDS, state.store_changes


def _listing() -> Listing | str:
    """Or a sentence that says why there is none."""
    return _read_listing(_store(), _moment())


@lru_cache(maxsize=1)
def _read_listing(store: "Store", moment: object) -> Listing | str:
    try:
        return (stored, store.head()) if (stored := store.stored()) else "Nothing is committed yet."
    except (BadInput, OSError) as error:
        return str(error)


def _entry(version: str) -> "Entry":
    return _read_entry(_store(), version, _moment())


@lru_cache(maxsize=_A_PAGE)
def _read_entry(store: "Store", version: str, moment: object) -> "Entry":
    from ..production.versions.listing import entry

    return entry(store, version)


def _unfolded(listing: Listing) -> str:
    return state.file.version if state.file.version in listing[0] else listing[0][0]


def _draw_row(layout: bpy.types.UILayout, entry: "Entry", is_accepted: bool, is_unfolded: bool) -> None:
    standing = " (accepted)" if is_accepted else " (take)" if entry.is_take else ""
    text = f"{entry.version}{standing}  {' '.join(entry.message.split())[:80]}"
    icon = "SOLO_ON" if is_accepted else "PINNED" if entry.is_pinned else "BLANK1"
    button = layout.operator("stagecheck.unfold_version", text=text, icon=icon, depress=is_unfolded, translate=False)
    button.version = entry.version


def _draw_version(box: bpy.types.UILayout, context: bpy.types.Context, entry: "Entry", listing: Listing) -> None:
    row = box.row()
    picture = thumbnail_of(_store(), entry.version)
    # Its room is kept while it is rendered. Else it would push the buttons down under the artist's mouse.
    row.template_icon(thumbnail(picture, entry.date) if picture else 0, scale=3)
    text = row.column(align=True)
    for line in filter(None, (entry.date, entry.author, entry.verdict)):
        paragraph(text, context, line, margin=140)
    if entry.message:
        paragraph(box, context, entry.message)
    for remark in page_of(box, "remarks", entry.remarks, _REMARKS_A_PAGE):
        paragraph(box, context, remark)
    _draw_buttons(box.column(align=True), entry, listing)


def _draw_buttons(layout: bpy.types.UILayout, entry: "Entry", listing: Listing) -> None:
    (versions, head), version = listing, entry.version
    grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)

    def cell(is_enabled: bool) -> bpy.types.UILayout:
        row = grid.row(align=True)
        row.enabled = is_enabled
        return row

    _button(cell(version != head), "accept", version)
    _button(grid, "restore", version)
    _button(grid, "load_bake", version)
    _button(grid, "open_version", version)
    if head in (None, version):
        _button(cell(version != versions[-1]), "diff", version, text="Diff")
    else:
        older, newer = sorted((version, head), key=versions.index, reverse=True)
        _button(grid, "diff", newer, text="Diff").before = older
    _button(grid, "ghost", version, text="Ghost")
    _button(grid, "playblast", version)
    _button(grid, "export", version, text="Export...")
    layout.separator()
    row = layout.row(align=True)
    _button(row, "remark", version, text="Note").kind = "note"
    _button(row, "remark", version, text="Approve").kind = "approval"
    pin = _button(row, "remark", version, text="", icon="PINNED" if entry.is_pinned else "UNPINNED")
    pin.kind = "unpin" if entry.is_pinned else "pin"
    row.menu("STAGECHECK_MT_version", text="", icon="DOWNARROW_HLT")


def _button(layout: bpy.types.UILayout, operator: str, version: str, **looks: Any) -> Any:
    properties = layout.operator(f"stagecheck.{operator}", **looks)
    properties.version = version
    if hasattr(properties, "scripts"):
        properties.scripts = bpy.context.window_manager.stagecheck.scripts
    return properties


def _draw_comparison(box: bpy.types.UILayout, context: bpy.types.Context, comparison: Comparison) -> None:
    row = box.row()
    row.label(text=f"From {comparison.before} to {comparison.after}", icon="ARROW_LEFTRIGHT")
    row.operator("stagecheck.close_diff", text="", icon="X", emboss=False)
    for place, (heading, lines) in enumerate(comparison.sentences.items()):
        header, body = box.panel(f"stagecheck_diff_{place}", default_closed=place > 1)
        header.label(text=heading)
        for line in page_of(body, f"diff_{heading}", lines, _LINES_A_PAGE) if body else ():
            paragraph(body, context, line, margin=82)
    row = box.row(align=True)
    for version in (comparison.before, comparison.after):
        _button(row, "ghost", version, text=version, icon="GHOST_ENABLED")


CLASSES = (STAGECHECK_MT_versions, STAGECHECK_MT_version, STAGECHECK_PT_versions)
