"""Compare two versions: in words, and as a ghost in the viewport."""

from contextlib import ExitStack
from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty

from ..core.errors import BadInput
from ..core.findings import Report
from ..core.progress import Steps
from .gate import GateOperator, working_file
from .running import QuickOperator, redraw
from .state import Comparison, state
from .versions import OnVersion


class STAGECHECK_OT_diff(OnVersion, GateOperator):
    """Compare with the accepted version, or that with the one before: settings, keys, movement, figures and limits"""

    bl_idname = "stagecheck.diff"
    bl_label = "Compare"

    before: StringProperty(
        name="Before", description="The older version; empty for the one before", options={"SKIP_SAVE"}
    )

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.versions.diff import diff

        return diff(working_file(), self.before or None, self.version or None, options=self.gate_options())

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        from ..production.versions.diff import sentences

        details = report.details
        state.file.comparison = Comparison(details["before"], details["after"], sentences(details))

    def outcome(self, report: Report) -> str:
        return f"From {report.details['before']} to {report.details['after']}"


class STAGECHECK_OT_close_diff(QuickOperator):
    """Put this comparison away"""

    bl_idname = "stagecheck.close_diff"
    bl_label = "Close"
    bl_options = {"INTERNAL"}

    def act(self, context: bpy.types.Context) -> None:
        state.file.comparison = None


class STAGECHECK_OT_ghost(OnVersion, GateOperator):
    """Draw what differs in this version over your scene, on every frame. Nothing is added to the file"""

    bl_idname = "stagecheck.ghost"
    bl_label = "Show as Ghost"

    selected_only: BoolProperty(
        name="Selected Only", description="Draw the selected objects instead", options={"SKIP_SAVE"}
    )

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        selected = [each.name_full for each in context.view_layer.objects.selected] if self.selected_only else []
        if self.selected_only and not selected:
            raise BadInput("Select the objects whose ghosts you want to see.")
        return self._recorded(working_file(), selected)

    def _recorded(self, working: Path, subjects: list[str]) -> Steps[Report]:
        from ..core.scratch import claimed
        from ..production.versions.ghost import ghost

        with ExitStack() as files:
            folder = files.enter_context(claimed(Path(bpy.app.tempdir), "stagecheck-ghost-"))
            recorded = yield from ghost(working, self.version or None, subjects, folder, self.gate_options())
            drop_ghost()
            state.file.ghost, state.file.ghost_files = recorded, files.pop_all()
        return Report(details={"ghost": recorded.version})

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        """The last report stays."""

    def outcome(self, report: Report) -> str:
        return f"The ghost is {report.details['ghost']}"


class STAGECHECK_OT_hide_ghost(QuickOperator):
    """Take the ghost away"""

    bl_idname = "stagecheck.hide_ghost"
    bl_label = "Hide Ghost"
    bl_options = {"INTERNAL"}

    def act(self, context: bpy.types.Context) -> None:
        drop_ghost()
        redraw()


def drop_ghost() -> None:
    state.file.ghost = None
    state.file.ghost_files.close()


CLASSES = (STAGECHECK_OT_diff, STAGECHECK_OT_close_diff, STAGECHECK_OT_ghost, STAGECHECK_OT_hide_ghost)
