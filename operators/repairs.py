"""Try a repair on a finding, and apply it once its proof has been seen."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import EnumProperty

from ..core.errors import BadInput
from ..core.findings import Finding, Report
from ..core.progress import Steps
from ..production.repairs.kinds import REPAIRS, offers
from . import cache_undo, edits, loan
from .findings import OnFinding
from .gate import GateOperator, editable_scene
from .last_report import keep
from .running import QuickOperator, StepsOperator
from .state import Offer, state

if TYPE_CHECKING:
    from ..production.repairs.trying import Trial


class STAGECHECK_OT_try_repair(OnFinding, GateOperator):
    """Try this repair on a copy of the scene, and show the figure before and after"""

    bl_idname = "stagecheck.try_repair"
    bl_label = "Try Repair"
    bl_options = {"INTERNAL"}

    kind: EnumProperty(
        name="Repair", description="The repair to try", items=[(kind, *words) for kind, words in REPAIRS.items()]
    )

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return f"{REPAIRS[properties.kind][1]}.\nIt is tried on a copy first, and changes no limit"

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        editable_scene()
        finding = self.finding()
        if self.kind not in (*offers(finding, ()), *offers(finding, ("held_frame",))):
            raise BadInput(f"{REPAIRS[self.kind][0]} is no repair for {finding.check} of {finding.subject}.")
        drop_offer()
        return self._tried(finding, edits.settled_state())

    def _tried(self, finding: Finding, scene_state: edits.State) -> Steps[Report]:
        from ..core.scratch import claimed
        from ..production.repairs.trying import try_repair

        with ExitStack() as files:
            folder = files.enter_context(claimed(Path(bpy.app.tempdir), "stagecheck-trial-"))
            state.file.on_trial = finding
            try:
                trial = yield from try_repair(self.kind, finding, folder, self.gate_options())
            finally:
                state.file.on_trial = None
            state.file.offer = Offer(trial, files.pop_all(), scene_state)
        if trial.failure:
            return Report((Finding("no_fix", "refused", finding.subject, cause=trial.failure),))
        return Report() if trial.is_cure else Report(tuple(filter(None, [trial.after])) or trial.report.refusals)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        """The last report stays, since the scene has not changed."""

    def outcome(self, report: Report) -> str:
        return f"The repair holds. {_offer().trial.description} Apply it to keep it"


class STAGECHECK_OT_apply_repair(StepsOperator):
    """Make the change that was proven on trial. Undo takes it back, cache files too"""

    bl_idname = "stagecheck.apply_repair"
    bl_label = "Apply Repair"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not state.file.offer or not _offer().trial.is_cure:
            cls.poll_message_set("No repair has been proven")
            return False
        if _offer().scene_state != edits.state(context.scene):
            cls.poll_message_set("The scene has changed since the trial. Try the repair again")
            return False
        return super().poll(context)

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        if _offer().scene_state != edits.state(context.scene):  # a script's edit shows only now
            raise BadInput("The scene has changed since the trial. Try the repair again.")
        loan.end()
        return _applied(context.scene, _offer().trial)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        edits.note()
        keep(_offer().trial.report)
        drop_offer()

    def outcome(self, report: Report) -> str:
        return "Repaired"


def _applied(scene: bpy.types.Scene, trial: "Trial") -> Steps[Report]:
    from ..production.repairs.trying import apply_repair

    if trial.frames:
        cache_undo.before_change(scene)
    yield from apply_repair(scene, trial)
    return Report()


class STAGECHECK_OT_discard_repair(QuickOperator):
    """Forget this trial. The scene stays as it is"""

    bl_idname = "stagecheck.discard_repair"
    bl_label = "Discard"
    bl_options = {"INTERNAL"}

    def act(self, context: bpy.types.Context) -> None:
        drop_offer()


def _offer() -> Offer:
    assert state.file.offer
    return state.file.offer


def drop_offer() -> None:
    if offer := state.file.offer:
        state.file.offer = None
        offer.files.close()


CLASSES = (STAGECHECK_OT_try_repair, STAGECHECK_OT_apply_repair, STAGECHECK_OT_discard_repair)
