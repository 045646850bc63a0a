"""The top of the sidebar: the button, its progress, and the report."""

import bpy

from ..checks.findings import STATUSES, Finding
from ..operators.last_report import last_report
from ..operators.running import running
from .sidebar import Sidebar, paragraph

_ICONS = {"refused": "CANCEL", "warning": "ERROR", "not_measured": "QUESTION", "open": "TIME", "passed": "CHECKMARK"}
_SHOWN = 30


class STAGECHECK_PT_gate(Sidebar, bpy.types.Panel):
    bl_label = "Stagecheck"
    bl_order = -2

    def draw(self, context: bpy.types.Context) -> None:
        layout, session = self.layout, context.window_manager.stagecheck
        if running:
            layout.progress(factor=running[0].progress.fraction, text=running[0].progress.label)
            layout.label(text="Esc cancels")
            return
        layout.prop(session, "message", text="", placeholder="Message")
        layout.prop(session, "repair")
        layout.prop(session, "scripts")
        row = layout.row()
        row.scale_y = 1.6
        commit = row.operator("stagecheck.commit", icon="CHECKMARK")
        commit.message, commit.repair, commit.scripts = session.message, session.repair, session.scripts
        row = layout.row(align=True)
        validate = row.operator("stagecheck.validate")
        validate.repair, validate.scripts = session.repair, session.scripts
        row.operator("stagecheck.bake").scripts = session.scripts
        layout.operator("stagecheck.hold")


class STAGECHECK_PT_report(Sidebar, bpy.types.Panel):
    bl_label = "Report"
    bl_order = -1

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return last_report() is not None

    def draw(self, context: bpy.types.Context) -> None:
        if not (report := last_report()):
            return
        verdict = f"Committed {report.version}" if report.version else report.status.capitalize()
        self.layout.label(text=verdict, icon=_ICONS[report.status])
        for repair in report.details.get("repairs", ()):
            paragraph(self.layout, context, repair)
        findings = sorted(report.findings, key=lambda finding: STATUSES.index(finding.status))
        for finding in findings[:_SHOWN]:
            _draw_finding(self.layout, context, finding)
        if len(findings) > _SHOWN:
            self.layout.label(text=f"and {len(findings) - _SHOWN} more")


def _draw_finding(layout: bpy.types.UILayout, context: bpy.types.Context, finding: Finding) -> None:
    box = layout.box()
    box.label(text=f"{finding.subject}: {finding.check}", icon=_ICONS[finding.status], translate=False)
    paragraph(box, context, finding.cause)
    if finding.fix:
        paragraph(box, context, f"Fix: {finding.fix}")


CLASSES = (STAGECHECK_PT_gate, STAGECHECK_PT_report)
