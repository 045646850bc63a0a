"""Load the bake that was judged into the open scene."""

from pathlib import Path

import bpy
from bpy.props import StringProperty

from ..core.errors import BadInput
from ..core.findings import Report
from ..core.progress import Steps, portion
from . import cache_undo, edits, loan
from .gate import GateOperator, editable_scene
from .last_report import shown
from .running import QuickOperator


class STAGECHECK_OT_load_bake(GateOperator):
    """Play the very frames that were judged in your own scene, without simulating. They are copied, and Undo works"""

    bl_idname = "stagecheck.load_bake"
    bl_label = "Load Bake"
    bl_options = {"UNDO"}

    version: StringProperty(
        name="Version",
        description="Such as v0002; empty for what the report judged, or else the accepted version",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        return self._loaded(editable_scene().path)

    def _loaded(self, working: Path) -> Steps[Report]:
        from ..production.store.integrity import own_files
        from ..production.versions.choosing import store_of, version_in
        from ..production.versions.loading import load_bakes

        current = shown()
        judged = current.judged_scene(anew=True) if current else None
        if not self.version and current and not judged and current.report.refusals:
            raise BadInput("The bake of this report was not kept. Commit the scene: a validation keeps none.")
        if judged and current and not self.version and not current.report.version:
            blend = judged
        else:
            store = store_of(working)
            version = version_in(store, self.version or (judged.parent.name if judged else None))
            if (hashed := Report(tuple((yield from portion(own_files(store, version, {}), 0, 0.05))))).refusals:
                return hashed
            blend = store.blend(version)
        self._keeps_report = bool(current and blend == judged and not current.is_outdated(bpy.context.scene))
        loading = load_bakes(blend, self.gate_options(), lambda: cache_undo.before_change(bpy.context.scene))
        return (yield from portion(loading, 0.05, 1))

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        """The last report stays. If it judged these frames, it still speaks of this scene."""
        if report.details.get("loaded"):
            edits.note()
            if (current := shown()) and self._keeps_report:
                current.scene_state, current.caches_with_bake = edits.settled_state(), context.scene.stagecheck.caches
        for finding in (each for each in report.findings if each.status in ("warning", "not_measured")):
            self.report({"WARNING"}, f"{finding.cause} {finding.fix}")

    def outcome(self, report: Report) -> str:
        if any(each.status != "passed" for each in report.findings):
            return ""
        if loaded := report.details["loaded"]:
            return f"Loaded the bake of {', '.join(loaded)}. It plays as it was judged"
        return "There is no bake to load"


class STAGECHECK_OT_end_loan(QuickOperator):
    """Stop showing the judged frames, so that the simulations' settings can be changed. Any edit does the same"""

    bl_idname = "stagecheck.end_loan"
    bl_label = "Stop"
    bl_options = {"INTERNAL"}

    def act(self, context: bpy.types.Context) -> None:
        loan.end()


CLASSES = (STAGECHECK_OT_load_bake, STAGECHECK_OT_end_loan)
