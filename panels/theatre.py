"""The Theatre panel, and the Owners panel."""

import bpy

from ..core.findings import Report
from ..operators.state import state
from .relevance import TheatreTool
from .sidebar import Sidebar, paragraph

_STATE_ICONS = {"waiting": "TIME", "checking": "SORTTIME", "accepted": "CHECKMARK", "refused": "CANCEL"}
_SHOWN = 8


class STAGECHECK_PT_theatre(TheatreTool, Sidebar, bpy.types.Panel):
    bl_label = "Theatre"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 40

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.stagecheck_theatre
        layout.operator("stagecheck.load_book", icon="FILE_TEXT")
        if not settings.book:
            return
        layout.prop(settings, "book", text="")
        if lines := state.file.book_mistakes or state.file.book_summary:
            box = layout.box()
            box.alert = bool(state.file.book_mistakes)
            _lines(box, context, lines)
        layout.operator("stagecheck.check_book", icon="CHECKMARK")
        layout.operator("stagecheck.mark_cues", icon="MARKER_HLT")
        layout.separator()
        layout.prop(settings, "folder", text="", placeholder="Beside the book")
        layout.prop(settings, "film")
        layout.prop(context.window_manager, "stagecheck_commands")
        row = layout.row(align=True)
        row.operator("stagecheck.play", icon="PLAY")
        row.operator("stagecheck.play", text="", icon="FILE_REFRESH").afresh = True
        if state.file.built_play:
            opener = layout.operator("wm.open_mainfile", text="Open the Play", icon="FILE_BLEND")
            opener.filepath, opener.display_file_selector, opener.load_ui = state.file.built_play, False, False


class STAGECHECK_PT_owners(TheatreTool, Sidebar, bpy.types.Panel):
    bl_label = "Owners"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 41

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.stagecheck_theatre
        layout.prop(settings, "shared", text="", placeholder="Shared scene: this file")
        column = layout.column(align=True)
        column.prop(settings, "owner")
        column.prop(settings, "base", placeholder="v0001")
        layout.operator("stagecheck.propose", icon="EXPORT")
        layout.separator()
        layout.prop(settings, "deadline")
        layout.operator("stagecheck.merge", icon="AUTOMERGE_ON")
        layout.operator("stagecheck.watch_owners", icon="HIDE_OFF")
        for owner in sorted(state.file.answers, key=lambda name: name != settings.owner):
            _draw_answer(layout.box(), context, owner, state.file.answers[owner])


def _draw_answer(box: bpy.types.UILayout, context: bpy.types.Context, owner: str, answer: Report) -> None:
    stage, seconds = answer.details["state"], answer.details["seconds"]
    box.label(text=owner, icon=_STATE_ICONS.get(stage, "QUESTION"), translate=False)
    verdict = stage.capitalize() + (f" in {answer.version}" if answer.version else "")
    needing = {each.cause: each.fix for each in answer.findings if each.status != "passed"}
    lines = [verdict if seconds is None else f"{verdict}, after {seconds:.1f} s"]
    _lines(box, context, [*lines, *(f"{cause} {fix}" for cause, fix in needing.items())])


def _lines(layout: bpy.types.UILayout, context: bpy.types.Context, lines: list[str]) -> None:
    for line in lines[:_SHOWN]:
        paragraph(layout, context, line)
    if lines[_SHOWN:]:
        layout.label(text=f"and {len(lines) - _SHOWN} more")


CLASSES = (STAGECHECK_PT_theatre, STAGECHECK_PT_owners)
