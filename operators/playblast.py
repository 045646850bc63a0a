"""Make a quick film of a version, and show it."""

import bpy
from bpy.props import StringProperty

from ..core.findings import Report
from ..core.progress import Steps
from .gate import GateOperator, working_file
from .last_report import keep
from .versions import OnVersion


class STAGECHECK_OT_playblast(OnVersion, GateOperator):
    """Make a quick film of this version, with its sound, name and frame numbers, and play it"""

    bl_idname = "stagecheck.playblast"
    bl_label = "Playblast"

    against: StringProperty(
        name="Against", description="Another version to show on its left, such as v0001 or HEAD", options={"SKIP_SAVE"}
    )
    filepath: StringProperty(
        name="File",
        description="The MP4 to write; empty for one beside the scene",
        subtype="FILE_PATH",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self._is_shown = not bpy.app.background
        return super().invoke(context, event)

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.playblast.flow import Picture, playblast

        versions = [*filter(None, [self.against]), self.version]
        return playblast(working_file(), bpy.path.abspath(self.filepath), versions, Picture(), self.gate_options())

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        """A clean playblast leaves the commit's report in the sidebar."""
        if any(each.status != "passed" for each in report.findings):
            keep(report)
        if report.details["film"] and getattr(self, "_is_shown", False):
            bpy.ops.wm.url_open(url=report.details["film"].as_uri())

    def outcome(self, report: Report) -> str:
        return f"The playblast is {report.details['film']}"


CLASSES = (STAGECHECK_OT_playblast,)
