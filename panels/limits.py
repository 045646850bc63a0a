"""The limits, each under its check, and the waivers."""

import time
from functools import lru_cache
from pathlib import Path

import bpy

from ..checks import summary
from ..checks.errors import BadInput
from ..checks.limits import Limit, Limits
from .sidebar import Sidebar, page_of, paragraph

_REREAD_SECONDS = 2
_A_PAGE = 8


class STAGECHECK_PT_limits(Sidebar, bpy.types.Panel):
    bl_label = "Limits & Waivers"
    bl_order = 3
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        from ..checks.catalogue import all_limits

        layout = self.layout
        project, note = _project(bpy.data.filepath, time.monotonic() // _REREAD_SECONDS)
        paragraph(layout, context, note)
        limits = all_limits()
        for limit in limits.values():
            _draw_limit(layout.box().column(align=True), context, limit, project)
        for index, row in enumerate(context.scene.stagecheck.limits):
            if row.limit not in limits:
                line = layout.row()
                line.label(text=f"{row.limit} {row.subject}", icon="QUESTION", translate=False)
                _remove(line, "limits", index)
        _draw_waivers(layout, context, project)


@lru_cache(maxsize=1)
def _project(blend: str, moment: float) -> tuple[Limits, str]:
    """The project's limits and a sentence about them. The disk is asked once in a while, not on every redraw."""
    from ..checks.project import FILE, project_file, project_limits

    try:
        if blend and (path := project_file(Path(blend))):
            return project_limits(Path(blend)), f"The project's limits are in {bpy.path.relpath(str(path))}"
    except (BadInput, OSError, ValueError) as error:
        return Limits(), str(error)
    return Limits(), f"This project has no {FILE}."


def _draw_limit(layout: bpy.types.UILayout, context: bpy.types.Context, limit: Limit, project: Limits) -> None:
    rows = [(index, row) for index, row in enumerate(context.scene.stagecheck.limits) if row.limit == limit.id]
    layout.label(text=f"{limit.title} ({limit.unit})" if limit.unit else limit.title)
    if all(row.subject for _, row in rows):
        _inherited(layout, limit, "", "Project" if limit.id in project.scene else "Default", project.of(limit))
    own = {row.subject for _, row in rows}
    inherited = [name for name, values in project.subjects.items() if limit.id in values and name not in own]
    entries = [(row.subject, index) for index, row in rows] + [(name, None) for name in inherited]
    for subject, index in page_of(layout, f"limit_{limit.id}", sorted(entries, key=lambda each: each[0]), _A_PAGE):
        if index is None:
            _inherited(layout, limit, subject, subject, project.of(limit, subject))
        else:
            cell = _line(layout, subject or "Scene")
            cell.prop(context.scene.stagecheck.limits[index], "value", text="")
            _remove(cell, "limits", index)
    if any(not row.subject for _, row in rows):
        setting = layout.operator("stagecheck.set_limit", text="For a Subject...", icon="ADD")
        setting.limit, setting.value = limit.id, project.of(limit)
        setting.subject = context.active_object.name_full if context.active_object else ""


def _line(layout: bpy.types.UILayout, title: str) -> bpy.types.UILayout:
    split = layout.split(factor=0.55, align=True)
    split.label(text=title, translate=False)
    return split.row(align=True)


def _inherited(layout: bpy.types.UILayout, limit: Limit, subject: str, title: str, value: float) -> None:
    """A value that is not the scene's own. Clicking it gives the scene one."""
    setting = _line(layout, title).operator("stagecheck.set_limit", text=f"{value:g}")
    setting.limit, setting.subject, setting.value = limit.id, subject, value


def _draw_waivers(layout: bpy.types.UILayout, context: bpy.types.Context, project: Limits) -> None:
    for index, row in page_of(layout, "waivers", list(enumerate(context.scene.stagecheck.waivers)), _A_PAGE):
        box = layout.box()
        heading = box.row()
        heading.label(text=f"Waiver: {summary.title_of(row.check)}")
        _remove(heading, "waivers", index)
        paragraph(box, context, row.subject + (f", up to {row.up_to:.3f}" if row.is_bounded else ""))
        reason = box.row()
        reason.alert = not row.reason.strip()
        reason.prop(row, "reason", text="", placeholder="Reason (required)")
    for waiver in page_of(layout, "project_waivers", project.waivers, _A_PAGE):
        paragraph(layout.box(), context, f"The project's waiver: {waiver}")


def _remove(layout: bpy.types.UILayout, kind: str, index: int) -> None:
    remove = layout.operator("stagecheck.remove_setting", text="", icon="X")
    remove.kind, remove.index = kind, index


CLASSES = (STAGECHECK_PT_limits,)
