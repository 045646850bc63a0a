"""The report beside the scene: the verdict, then a row for each finding, of which one is open."""

from typing import Any

import bpy

from ..core import summary
from ..core.entries import Entry
from ..core.findings import Finding, Status
from ..operators import loan
from ..operators.last_report import shown
from ..operators.state import Offer, Shown, state
from ..production.repairs.kinds import REPAIRS, offers
from .sidebar import STATUS_ICONS, Sidebar, page_of, paragraph, progress_bar

_SECTIONS: dict[Status, str] = {
    "refused": "Refused",
    "warning": "Warnings",
    "not_measured": "Not Measured",
    "open": "Awaiting a Person",
    "passed": "Passed",
}
_UNFOLDED = ("refused", "warning")
_ROWS_A_PAGE = 10
_REPAIR_ICONS = {"hold": "PAUSE", "relink": "LINKED", "rebake": "FILE_REFRESH", "substeps": "PHYSICS", "slow": "TIME"}


class STAGECHECK_PT_report(Sidebar, bpy.types.Panel):
    bl_label = "Report"
    bl_order = 1

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return shown() is not None

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        row.prop(context.window_manager.stagecheck, "overlay", text="", icon="OVERLAY")
        row.menu("STAGECHECK_MT_report", text="", icon="EXPORT")
        row.separator()

    def draw(self, context: bpy.types.Context) -> None:
        if not (current := shown()):
            return
        _draw_verdict(self.layout, context, current)
        opened = _opened(current)
        if (offer := state.file.offer) and not (opened and opened.lead is offer.trial.before):
            _draw_trial(self.layout, context, offer)
        for status, title in _SECTIONS.items():
            if entries := [each for each in current.entries if each.lead.status == status]:
                header, body = self.layout.panel(f"stagecheck_{status}", default_closed=status not in _UNFOLDED)
                header.label(text=f"{title} ({len(entries)})", icon=STATUS_ICONS[status])
                if body:
                    _draw_section(body, context, current, entries, opened)


class STAGECHECK_MT_report(bpy.types.Menu):
    """Pass the report on"""

    bl_label = "Report"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator("stagecheck.open_report", icon="URL")
        self.layout.operator("stagecheck.save_report", text="Save as HTML...").format = "HTML"
        self.layout.operator("stagecheck.save_report", text="Save as JUnit XML...").format = "XML"


def _draw_verdict(layout: bpy.types.UILayout, context: bpy.types.Context, current: Shown) -> None:
    report, box = current.report, layout.box()
    row = box.row()
    row.alert = bool(report.refusals)
    row.label(text=summary.verdict(report), icon=STATUS_ICONS[report.status])
    if current.is_outdated(context.scene):
        box.label(text="The scene has changed since", icon="FILE_REFRESH")
    if loan.is_running(context.scene):
        row = box.row()
        row.label(text="As it was judged", icon="PHYSICS")
        row.operator("stagecheck.end_loan", text="", icon="X", emboss=False)
    if current.lacks_bake:
        box.operator("stagecheck.load_bake", icon="IMPORT").scripts = context.window_manager.stagecheck.scripts
    for entry in page_of(box, "report_glue", [each for each in current.entries if each.is_glue], 3):
        paragraph(box, context, f"{entry.lead.details['assembly']} assembly: {entry.heading.cause}")
    for line in page_of(box, "report_savings", summary.savings(report), 2):
        paragraph(box, context, line)
    for repair in report.details.get("repairs", ()):
        paragraph(box, context, repair)
    for waiver in page_of(box, "report_waivers", summary.waivers_of(report), 3):
        paragraph(box, context, f"Waiver: {waiver}")


def _opened(current: Shown) -> Entry | None:
    """The one that was clicked, or until then the gravest fault."""
    wanted = current.chosen or state.file.on_trial or (state.file.offer and state.file.offer.trial.before)
    clicked = (entry for entry in current.entries if any(each is wanted for each in entry.members))
    faults = (entry for status in _UNFOLDED for entry in current.entries if entry.lead.status == status)
    return next(clicked, None) or next(faults, None)


def _draw_section(
    layout: bpy.types.UILayout, context: bpy.types.Context, current: Shown, own: list[Entry], opened: Entry | None
) -> None:
    entries, check = page_of(layout, own[0].lead.status, own, _ROWS_A_PAGE), None
    column = layout.column(align=True)
    for entry in entries:
        finding = entry.lead
        if check != (check := finding.check):
            column.label(text=summary.title_of(check))
        figure = summary.figure(finding.measured, finding.unit)
        row = column.split(factor=0.6, align=True) if figure and entry is not opened else column
        looks = {"text": entry.heading.subject, "depress": finding is current.chosen, "translate": False}
        _point(row.operator("stagecheck.show_finding", **looks), finding)
        if entry is opened:
            _draw_card(column.box(), context, current, entry)
        elif figure:
            right = row.row()
            right.alignment, right.alert = "RIGHT", finding.status == "refused"
            right.label(text=figure)


def _draw_card(box: bpy.types.UILayout, context: bpy.types.Context, current: Shown, entry: Entry) -> None:
    finding, words = entry.lead, entry.heading
    frame = "" if finding.frame is None else f"frame {finding.frame}"
    if figures := ", ".join(filter(None, (summary.against_limit(finding), frame))):
        heading = box.column(align=True)
        heading.alert = finding.status == "refused"
        paragraph(heading, context, figures)
    if (offer := state.file.offer) and offer.trial.before is finding:
        _draw_trial(box, context, offer)
        return
    paragraph(box, context, words.cause)
    for other, own_figures in entry.others:
        column, is_chosen = box.column(align=True), other is current.chosen
        _point(
            column.operator("stagecheck.show_finding", text=other.subject, depress=is_chosen, translate=False), other
        )
        paragraph(column, context, own_figures)
    if words.fix:
        paragraph(box, context, f"Fix: {words.fix}")
    if state.work and state.file.on_trial is finding:
        progress_bar(box, state.work)
    else:
        _draw_repairs(box.column(align=True), context, current, finding)
    _draw_settings(box.column(align=True), entry)


def _draw_repairs(layout: bpy.types.UILayout, context: bpy.types.Context, current: Shown, finding: Finding) -> None:
    for kind in offers(finding, {each.check for each in current.report.refusals}):
        repair = layout.operator(
            "stagecheck.try_repair", text=REPAIRS[kind][0], icon=_REPAIR_ICONS.get(kind, "VIEWZOOM")
        )
        repair.kind, repair.scripts = kind, context.window_manager.stagecheck.scripts
        _point(repair, finding)
    if finding.repair == "footing":
        cleaning = layout.operator("stagecheck.clean_footing", icon="SNAP_ON")
        cleaning.rig, cleaning.scripts = finding.subject, context.window_manager.stagecheck.scripts


def _draw_settings(layout: bpy.types.UILayout, entry: Entry) -> None:
    from ..checks.catalogue import all_checks, all_limits

    finding = entry.lead
    if len(entry.members) > 1 and (value := entry.limit_to_pass):
        at_once = layout.row(align=True)
        at_once.operator_context = "EXEC_DEFAULT"
        setting = at_once.operator("stagecheck.set_limit", text=f"Allow {value:g} {finding.unit} in This Assembly")
        setting.limit, setting.subject, setting.value = finding.check, entry.subjects, value
    row = layout.row(align=True)
    row.operator_context = "INVOKE_DEFAULT"
    if (limit := all_limits().get(finding.check)) and finding.limit is not None and finding.unit == limit.unit:
        setting = row.operator("stagecheck.set_limit", text="Limit...")
        setting.limit, setting.subject, setting.value = limit.id, entry.subjects, finding.limit
    if finding.status == "refused" and all_checks([finding.check]):
        waiver = row.operator("stagecheck.waive", text="Waive...")
        worst = max((each for each in entry.members if each.status == "refused"), key=lambda each: each.measured or 0)
        waiver.subjects = entry.subjects if len(entry.faults) > 1 else ""
        _point(waiver, worst)


def _draw_trial(layout: bpy.types.UILayout, context: bpy.types.Context, offer: Offer) -> None:
    trial, box = offer.trial, layout.box()
    box.label(text=REPAIRS[trial.kind][0], icon="CHECKMARK" if trial.is_cure else "CANCEL")
    figures = box.column(align=True)
    for title, finding in (("Before", trial.before), ("After", trial.after)):
        row = figures.split(factor=0.3)
        row.alert = not trial.is_cure if title == "After" else False
        row.label(text=title)
        fallback = summary.status_word(finding.status) if finding else "cured" if trial.is_cure else "not measured"
        row.label(text=(finding and summary.figure(finding.measured, finding.unit)) or fallback)
    if trial.description:
        paragraph(box, context, trial.description, margin=82)
    others = [each for each in summary.readable(trial.report.refusals) if each is not trial.after]
    if not trial.is_cure:
        paragraph(box, context, trial.failure or "This repair does not cure it.", margin=82)
    elif others:
        more = f" And {len(others) - 1} more." if len(others) > 1 else ""
        paragraph(box, context, f"Still refused: {others[0].cause}{more}", margin=82)
    else:
        paragraph(box, context, "With it, the scene passes.", margin=82)
    row = box.row(align=True)
    if trial.is_cure:
        row.operator("stagecheck.apply_repair", text="Apply")
    row.operator("stagecheck.discard_repair")


def _point(properties: Any, finding: Finding) -> None:
    properties.check, properties.subject = finding.check, finding.subject


CLASSES = (STAGECHECK_MT_report, STAGECHECK_PT_report)
