"""Make a quick film of a version, and show it."""

import bpy
from bpy.props import StringProperty

from ..core.findings import Report
from ..core.progress import Steps
from .gate import HandingOn, working_file
from .versions import OnVersion


class STAGECHECK_OT_playblast(OnVersion, HandingOn):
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

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.playblast.flow import Picture, playblast

        versions = [*filter(None, [self.against]), self.version]
        return playblast(working_file(), bpy.path.abspath(self.filepath), versions, Picture(), self.gate_options())

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        super().conclude(context, report)
        self.show(report.details["film"])

    def outcome(self, report: Report) -> str:
        return f"The playblast is {report.details['film']}"


CLASSES = (STAGECHECK_OT_playblast,)
