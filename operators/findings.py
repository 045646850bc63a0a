"""What can be done with a report and its findings: go to one, and turn the page."""

from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty

from ..core.errors import BadInput
from ..core.findings import Finding, Report
from ..core.progress import Progress, Steps, portion
from . import loan
from .last_report import shown
from .running import QuickOperator, StepsOperator
from .state import state


class OnFinding:
    """For an operator that works on one finding of the last report."""

    check: StringProperty(name="Check", description="The finding's check, such as joint_gap")
    subject: StringProperty(name="Subject", description="The finding's subject")

    def finding(self) -> Finding:
        if not (current := shown()) or not (finding := current.find(self.check, self.subject)):
            raise BadInput(f"The last report has no finding of {self.check} on {self.subject}. Validate the scene.")
        return finding


class STAGECHECK_OT_show_finding(OnFinding, StepsOperator):
    """Go to this finding's frame, select its object, frame it and colour its faulty faces"""

    bl_idname = "stagecheck.show_finding"
    bl_label = "Show Finding"
    bl_options = {"INTERNAL"}

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return f"{properties.subject}\nGo to its worst frame, select it, frame it and colour its faulty faces"

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        return _go_to(context.scene, self.finding().frame, context.window_manager.stagecheck.scripts)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        from ..production.reports.coloured_faces import faces_of
        from ..scene.focus import point_at

        finding, current = self.finding(), shown()
        assert current
        current.chosen, current.faces = finding, faces_of(current.report, finding)
        if trouble := point_at(context, finding.subject, finding.details.get("bodies", ())):
            self.report({"INFO"}, trouble)

    def outcome(self, report: Report) -> str:
        return ""


def _go_to(scene: bpy.types.Scene, frame: int | None, scripts: bool) -> Steps[Report]:
    from ..scene.focus import frames_to

    if frame is None:
        return Report()
    yield from portion(_borrow_judged_frames(scene, scripts), 0, 0.5)
    for done, each in enumerate(frames := frames_to(scene, frame)):
        scene.frame_set(each)
        yield Progress(f"Playing frame {each}", 0.5 + done / len(frames) / 2, holds_scene=True)
    return Report()


def _borrow_judged_frames(scene: bpy.types.Scene, scripts: bool) -> Steps[None]:
    """Only while the open scene is the one that was judged, and not one that Repair changed first."""
    from ..production.gate.options import Options
    from ..production.versions.borrowing import borrow

    current = shown()
    assert current
    if loan.is_running(scene) or current.is_outdated(scene) or current.report.details.get("repairs"):
        return
    if (blend := current.judged_scene(anew=True)) and current.lacks_bake:
        yield from borrow(blend, Options(scripts=scripts))


class STAGECHECK_OT_turn_page(QuickOperator):
    """Show another page of this list"""

    bl_idname = "stagecheck.turn_page"
    bl_label = "Turn Page"
    bl_options = {"INTERNAL"}

    name: StringProperty(name="List", description="The list whose page is turned")
    page: IntProperty(name="Page", description="The page to show, from 0")

    def act(self, context: bpy.types.Context) -> None:
        state.file.pages[self.name] = self.page


CLASSES = (STAGECHECK_OT_show_finding, STAGECHECK_OT_turn_page)
