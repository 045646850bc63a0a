"""Move Character: pick the rig and the terrain, give the offset, and see the table."""

from typing import Any

import bpy

from ..checks.footing.limits import LIMITS
from ..core.findings import Report
from ..operators.footing import STAGECHECK_OT_clean_footing, STAGECHECK_OT_solve
from ..operators.footing_layer import STAGECHECK_OT_bake_move, moved_rig
from ..operators.state import state
from ..production.footing import table
from ..scene.footing.layer import is_muted
from .sidebar import Sidebar, form, paragraph, progress_bar

_TITLES = ("Frames", "Supports", "Error", "Speed", "Hidden", "Depth")
_MOST_SHOWN = 6
_WORK = [each.bl_label for each in (STAGECHECK_OT_solve, STAGECHECK_OT_clean_footing, STAGECHECK_OT_bake_move)]


class STAGECHECK_PT_solve(Sidebar, bpy.types.Panel):
    bl_label = "Move Character"
    bl_order = 10
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(bpy.data.armatures)

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.stagecheck_solve
        fields = form(layout)
        fields.prop(settings, "rig", placeholder="Detect")
        fields.prop(settings, "terrain", placeholder="Detect")
        fields.prop(settings, "terrain_collection", text=" ")
        fields.separator()
        fields.row().prop(settings, "direction", expand=True)
        fields.prop(settings, "camera_right" if settings.direction == "CAMERA" else "move")
        for name in ("turn", "max_depth", "clean"):
            fields.prop(settings, name)
        if state.work and state.work.title in _WORK:
            progress_bar(layout, state.work)
        else:
            row, scripts = layout.row(), context.window_manager.stagecheck.scripts
            row.scale_y = 1.4
            row.operator("stagecheck.solve", icon="ARMATURE_DATA").scripts = scripts
            layout.operator("stagecheck.clean_footing", text="Clean Up in Place", icon="SNAP_ON").scripts = scripts
        if rig := moved_rig(context):
            row, muted = layout.row(align=True), is_muted(rig)
            row.operator("stagecheck.mute_move", text="Mute", icon="HIDE_ON" if muted else "HIDE_OFF", depress=muted)
            row.operator("stagecheck.remove_move", text="Remove", icon="X")
            layout.operator("stagecheck.bake_move", icon="ACTION")
            if rig == settings.moved:
                paragraph(layout, context, settings.review or "Artistic acceptance is open.")
                layout.operator("stagecheck.review_move")


class SolveSection(Sidebar):
    bl_parent_id = "STAGECHECK_PT_solve"
    bl_options = {"DEFAULT_CLOSED"}


class STAGECHECK_PT_solve_result(SolveSection, bpy.types.Panel):
    bl_label = "Result"
    bl_options: set[str] = set()

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(state.file.footing and state.file.footing.findings)

    def draw(self, context: bpy.types.Context) -> None:
        layout, report = self.layout, state.file.footing
        assert report
        layout.label(text=report.status.capitalize(), icon="CANCEL" if report.refusals else "CHECKMARK")
        for method, *cells in reversed(table.rows(report.details.get("methods", {}))):
            box = layout.box().column(align=True)
            box.label(text=method[0].upper() + method[1:])
            for title, cell in zip(_TITLES, cells, strict=True):
                if cell:
                    row = box.split(factor=0.45)
                    row.scale_y = 0.8
                    row.label(text=title)
                    row.label(text=cell)
        _draw_problems(layout, context, report)
        if folder := report.details.get("evidence"):
            layout.operator("wm.path_open", text="Open Evidence", icon="FILE_FOLDER").filepath = folder


class STAGECHECK_PT_solve_rig(SolveSection, bpy.types.Panel):
    bl_label = "Rig"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.stagecheck_solve
        layout.operator("stagecheck.read_rig", icon="VIEWZOOM").scripts = context.window_manager.stagecheck.scripts
        if (report := state.file.footing) and "character" in report.details:
            box = layout.box()
            for title, value in table.found(report.details):
                paragraph(box, context, f"{title.capitalize()}: {value}")
        for index, override in enumerate(settings.overrides):
            column = layout.column(align=True)
            _removable(column, "overrides", index).prop(override, "role", text="")
            if override.role in ("meshes", "parts"):
                column.prop_search(override, "name", context.scene, "objects", text="")
            else:
                _bone_field(column, settings, override, "name")
        layout.operator("stagecheck.solve_row", text="Add Override", icon="ADD").rows = "overrides"


class STAGECHECK_PT_solve_phases(SolveSection, bpy.types.Panel):
    bl_label = "Phases & Cuts"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.stagecheck_solve
        for index, phase in enumerate(settings.phases):
            column = layout.column(align=True)
            _bone_field(_removable(column, "phases", index), settings, phase, "foot")
            row = column.row(align=True)
            row.prop(phase, "first")
            row.prop(phase, "last")
            column.prop(phase, "supports", text="Supports" if phase.supports else "Swings", toggle=True)
        layout.operator("stagecheck.solve_row", text="Correct a Phase", icon="ADD").rows = "phases"
        fields = form(layout)
        fields.prop(settings, "cuts", placeholder="25, 61")
        fields.prop(settings, "detect_cuts")


class STAGECHECK_PT_solve_method(SolveSection, bpy.types.Panel):
    bl_label = "Method & Limits"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.stagecheck_solve
        layout.prop(settings, "method", text="")
        layout.prop(settings, "compare")
        layout.prop(settings, "render")
        column = layout.column(align=True)
        for limit in LIMITS:
            row = column.split(factor=0.72, align=True)
            row.label(text=f"{limit.id.replace('_', ' ').title()} ({limit.unit})")
            row.prop(settings.limits, limit.id, text="")


def _draw_problems(layout: bpy.types.UILayout, context: bpy.types.Context, report: Report) -> None:
    latest = {(each.check, each.subject): each for each in report.findings}.values()
    problems = report.refusals or [each for each in latest if each.status in ("warning", "not_measured")]
    for finding in problems[:_MOST_SHOWN]:
        box = layout.box()
        box.label(text=finding.check.replace("_", " ").title(), icon="CANCEL" if report.refusals else "ERROR")
        paragraph(box, context, f"{finding.cause} {finding.fix}")
    if len(problems) > _MOST_SHOWN:
        layout.label(text=f"{len(problems) - _MOST_SHOWN} more in the evidence")


def _removable(layout: bpy.types.UILayout, rows: str, index: int) -> bpy.types.UILayout:
    """A row with a remove button at its right. Returns the space to the left of that."""
    row = layout.row(align=True)
    field = row.row(align=True)
    button = row.operator("stagecheck.solve_row", text="", icon="X")
    button.rows, button.remove = rows, index
    return field


def _bone_field(layout: bpy.types.UILayout, settings: Any, row: Any, name: str) -> None:
    if settings.rig:
        layout.prop_search(row, name, settings.rig.data, "bones", text="", results_are_suggestions=True)
    else:
        layout.prop(row, name, text="", icon="BONE_DATA")


CLASSES = (
    STAGECHECK_PT_solve,
    STAGECHECK_PT_solve_result,
    STAGECHECK_PT_solve_rig,
    STAGECHECK_PT_solve_phases,
    STAGECHECK_PT_solve_method,
)
