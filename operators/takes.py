"""Accept a version, remark on one, and hand the accepted one to other files."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from ..core.findings import Report
from ..core.progress import Steps
from .gate import GateOperator, working_file
from .last_report import keep
from .preferences import preferences
from .running import QuickOperator, StepsOperator
from .state import state
from .versions import OnVersion

_REMARKS = {
    "note": ("Add Note", "Add a note to this version. Its files do not change"),
    "approval": ("Approve", "Record that you approve of this version. That does not accept it"),
    "pin": ("Pin", "Make Prune spare this version"),
    "unpin": ("Unpin", "Let Prune delete this version"),
}


class STAGECHECK_OT_accept(OnVersion, GateOperator):
    """Play this version again and, if it is sound, make it the one to render and link. Your own file stays as it is"""

    bl_idname = "stagecheck.accept"
    bl_label = "Accept"

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.versions.accepting import accept

        return accept(working_file(), self.version, self.gate_options())

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        """The report on the open scene stays, unless this one has something to say."""
        if any(each.status in ("refused", "warning") for each in report.findings):
            keep(report)

    def outcome(self, report: Report) -> str:
        return f"Accepted {report.details['accepted']}"


class STAGECHECK_OT_remark(OnVersion, QuickOperator):
    """Note, approve or pin a version"""

    bl_idname = "stagecheck.remark"
    bl_label = "Remark"
    bl_property = "text"

    kind: EnumProperty(
        name="Kind", description="What to record", items=[(kind, *words) for kind, words in _REMARKS.items()]
    )
    text: StringProperty(name="Text", description="What you have to say", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return _REMARKS[properties.kind][1]

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.kind in ("pin", "unpin"):
            return self.execute(context)
        verb = _REMARKS[self.kind][0]
        return context.window_manager.invoke_props_dialog(self, title=f"{verb}: {self.version}", confirm_text=verb)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "text", text="", placeholder="Note" if self.kind == "note" else "Comment (optional)")

    def act(self, context: bpy.types.Context) -> None:
        from ..production.versions.remarking import remark, summary

        self.report({"INFO"}, summary(remark(working_file(), self.version, self.kind, self.text, preferences().author)))
        state.store_changes += 1


class STAGECHECK_OT_copy_link(StepsOperator):
    """Copy the path that always plays the accepted version. In another shot, paste it into File > Link"""

    bl_idname = "stagecheck.copy_link"
    bl_label = "Copy Path to Link"

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.versions.accepting import link

        return link(working_file())

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        if report.details["path"]:
            context.window_manager.clipboard = str(report.details["path"])

    def outcome(self, report: Report) -> str:
        return f"Copied {report.details['path']}"


class STAGECHECK_OT_unfold_version(OnVersion, QuickOperator):
    """Show this version's notes, and what can be done with it"""

    bl_idname = "stagecheck.unfold_version"
    bl_label = "Show Version"
    bl_options = {"INTERNAL"}

    def act(self, context: bpy.types.Context) -> None:
        state.file.version = self.version


CLASSES = (STAGECHECK_OT_accept, STAGECHECK_OT_remark, STAGECHECK_OT_copy_link, STAGECHECK_OT_unfold_version)
