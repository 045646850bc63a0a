"""The limits in their groups, the waivers, and each check's severity."""

import time
from functools import lru_cache
from pathlib import Path

import bpy

from ..core import summary
from ..core.errors import BadInput
from ..core.limits import Limit, Limits
from .relevance import GROUPS, OTHER, group_of, groups_in
from .sidebar import Sidebar, page_of, paragraph

_REREAD_SECONDS = 2
_A_PAGE = 5


class STAGECHECK_PT_limits(Sidebar, bpy.types.Panel):
    bl_label = "Limits & Waivers"
    bl_order = 3
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        from ..checks.catalogue import all_limits

        layout = self.layout
        project, note = _project(bpy.data.filepath, time.monotonic() // _REREAD_SECONDS)
        paragraph(layout, context, note)
        _draw_waivers(layout, context, project)
        limits = all_limits()
        _draw_groups(layout, context, project)
        for index, row in enumerate(context.scene.stagecheck.limits):
            if row.limit not in limits:
                line = layout.row()
                line.label(text=f"{row.limit} {row.subject}", icon="QUESTION", translate=False)
                _remove(line, "limits", index)
        setting = layout.operator("stagecheck.set_limit", text="Limit for a Subject...", icon="ADD")
        likely = limits["joint_gap" if context.scene.rigidbody_world else "cloth_collision"]
        setting.limit, setting.value = likely.id, project.of(likely)
        setting.subject = context.active_object.name_full if context.active_object else ""


class STAGECHECK_PT_severity(Sidebar, bpy.types.Panel):
    bl_label = "Severity"
    bl_parent_id = "STAGECHECK_PT_limits"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        from ..checks.catalogue import all_checks

        project, _ = _project(bpy.data.filepath, time.monotonic() // _REREAD_SECONDS)
        rows = context.scene.stagecheck.severities
        own = {row.check: index for index, row in enumerate(rows)}
        titles = {name: summary.title_of(name) for name in (*own, *project.severity)}
        for check, title in sorted((titles | {each.id: each.title for each in all_checks()}).items()):
            line = _line(self.layout, context, title, units=6.2)
            if check in own:
                line.prop(rows[own[check]], "severity", text="")
                _remove(line, "severities", own[check])
            else:
                text, icon = project.severity.get(check, "default"), "LINKED" if check in project.severity else "NONE"
                line.operator_menu_enum(
                    "stagecheck.set_severity", "severity", text=text.title(), icon=icon
                ).check = check


@lru_cache(maxsize=1)
def _project(blend: str, moment: float) -> tuple[Limits, str]:
    """The project's limits and a sentence about them. The disk is asked once in a while, not on every redraw."""
    from ..core.project_file import FILE, project_file, project_limits

    try:
        if blend and (path := project_file(Path(blend))):
            return project_limits(Path(blend)), f"The project's limits are in {bpy.path.relpath(str(path))}"
    except (BadInput, OSError, ValueError) as error:
        return Limits(), str(error)
    return Limits(), f"This project has no {FILE}."


def _draw_groups(layout: bpy.types.UILayout, context: bpy.types.Context, project: Limits) -> None:
    """Those that have nothing to judge in this scene lie under one fold, unless it has set one of their limits."""
    from ..checks.catalogue import all_checks

    groups: dict[str, dict[str, Limit]] = {title: {} for title in (*GROUPS, OTHER)}
    for check in all_checks():
        groups[group_of(check.id)] |= {limit.id: limit for limit in check.limits}
    own, applying = {row.limit for row in context.scene.stagecheck.limits}, groups_in(context.scene)
    idle = []
    for title, limits in groups.items():
        if limits and (title in applying or own & limits.keys()):
            header, body = layout.panel(f"stagecheck_limits_{title}")
            header.label(text=title)
            for limit in limits.values() if body else ():
                _draw_limit(body, context, limit, project)
        elif limits:
            idle.append(title)
    if idle:
        header, body = layout.panel("stagecheck_limits_idle", default_closed=True)
        header.label(text="Not Used in This Scene")
        for title in idle if body else ():
            body.label(text=title, icon="DOT")
            for limit in groups[title].values():
                _draw_limit(body, context, limit, project)


def _draw_limit(layout: bpy.types.UILayout, context: bpy.types.Context, limit: Limit, project: Limits) -> None:
    """One line for the scene, and below it the subjects that have a value of their own."""
    own = {row.subject: index for index, row in enumerate(context.scene.stagecheck.limits) if row.limit == limit.id}
    subjects = sorted({*own, *(name for name, values in project.subjects.items() if limit.id in values)} - {""})

    def draw_value(line: bpy.types.UILayout, subject: str) -> None:
        if subject in own:
            line.prop(context.scene.stagecheck.limits[own[subject]], "value", text="")
            _remove(line, "limits", own[subject])
        else:  # clicking it gives the scene a value
            value, is_projects = project.of(limit, subject), bool(subject) or limit.id in project.scene
            setting = line.operator("stagecheck.set_limit", text=f"{value:g}", icon="LINKED" if is_projects else "NONE")
            setting.limit, setting.subject, setting.value = limit.id, subject, value

    draw_value(_line(layout, context, f"{limit.title} ({limit.unit})" if limit.unit else limit.title), "")
    if subjects:
        box = layout.box()
        for subject in page_of(box, f"limit_{limit.id}", subjects, _A_PAGE):
            draw_value(_line(box, context, subject), subject)


def _line(layout: bpy.types.UILayout, context: bpy.types.Context, title: str, units: float = 4.7) -> bpy.types.UILayout:
    """Draws the title, over several lines if need be, and returns the place for its value."""
    row = layout.row()
    paragraph(row, context, title, margin=round(76 + 20 * units))
    value = row.row(align=True)
    value.ui_units_x = units
    return value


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


CLASSES = (STAGECHECK_PT_limits, STAGECHECK_PT_severity)
