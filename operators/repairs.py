"""Try a repair on a finding, and apply it once its proof has been seen."""

import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import EnumProperty

from ..core.errors import BadInput
from ..core.findings import Finding, Report
from ..core.progress import Steps
from ..production.repairs.kinds import REPAIRS, offers
from . import cache_undo, edits
from .findings import OnFinding
from .gate import GateOperator, editable_scene
from .last_report import keep
from .running import StepsOperator, redraw

if TYPE_CHECKING:
    from ..production.repairs.trying import Trial


@dataclass
class Offer:
    """A trial that waits for the artist. `files` holds its frames, and `scene_state` is of the scene it copied."""

    trial: "Trial"
    files: ExitStack
    scene_state: edits.State


offered: list[Offer] = []
on_trial: list[Finding] = []  # while a trial runs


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
        _drop()
        return self._tried(finding, edits.settled_state())

    def _tried(self, finding: Finding, scene_state: edits.State) -> Steps[Report]:
        from ..production.repairs.trying import try_repair

        with ExitStack() as files, ExitStack() as trying:
            on_trial.append(finding)
            trying.callback(on_trial.clear)
            # Blender empties its own temporary folder when it quits.
            work = tempfile.TemporaryDirectory(prefix="stagecheck-", dir=bpy.app.tempdir, ignore_cleanup_errors=True)
            trial = yield from try_repair(self.kind, finding, Path(files.enter_context(work)), self.gate_options())
            offered.append(Offer(trial, files.pop_all(), scene_state))
        return Report() if trial.is_cure else Report(tuple(filter(None, [trial.after])) or trial.report.refusals)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        """The last report stays, since the scene has not changed."""

    def outcome(self, report: Report) -> str:
        return f"The repair holds. {offered[0].trial.description} Apply it to keep it"


class STAGECHECK_OT_apply_repair(StepsOperator):
    """Make the change that was proven on trial. Undo takes it back, cache files too"""

    bl_idname = "stagecheck.apply_repair"
    bl_label = "Apply Repair"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not offered or not offered[0].trial.is_cure:
            cls.poll_message_set("No repair has been proven")
            return False
        if offered[0].scene_state != edits.state(context.scene):
            cls.poll_message_set("The scene has changed since the trial. Try the repair again")
            return False
        return super().poll(context)

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        if offered[0].scene_state != edits.state(context.scene):  # a script's edit shows only now
            raise BadInput("The scene has changed since the trial. Try the repair again.")
        return _applied(context.scene, offered[0].trial)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        edits.note()
        keep(offered[0].trial.report)
        _drop()

    def outcome(self, report: Report) -> str:
        return "Repaired"


def _applied(scene: bpy.types.Scene, trial: "Trial") -> Steps[Report]:
    from ..production.repairs.trying import apply_repair

    if trial.frames:
        cache_undo.before_change(scene)
    yield from apply_repair(scene, trial)
    return Report()


class STAGECHECK_OT_discard_repair(bpy.types.Operator):
    """Forget this trial. The scene stays as it is"""

    bl_idname = "stagecheck.discard_repair"
    bl_label = "Discard"
    bl_options = {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        _drop()
        redraw()
        return {"FINISHED"}


@bpy.app.handlers.persistent
def _drop(*_: object) -> None:
    while offered:
        offered.pop().files.close()


CLASSES = (STAGECHECK_OT_try_repair, STAGECHECK_OT_apply_repair, STAGECHECK_OT_discard_repair)


def register() -> None:
    bpy.app.handlers.load_pre.append(_drop)


def unregister() -> None:
    bpy.app.handlers.load_pre.remove(_drop)
    _drop()
