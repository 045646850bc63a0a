"""Declare subjects, check the view, catalogue the cameras, and place a hand-held camera."""

import uuid
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.props import BoolProperty

from ..core.findings import Report
from ..core.progress import Steps
from ..scene.settings.view import declare_subject
from .gate import GateOperator
from .running import QuickOperator, StepsOperator
from .state import state


class STAGECHECK_OT_add_subject(QuickOperator):
    """Require that the shot shows the selected objects, each with its children"""

    bl_idname = "stagecheck.add_subject"
    bl_label = "Add Subject"
    bl_options = {"UNDO"}

    def act(self, context: bpy.types.Context) -> None:
        selected = [each for each in context.selected_objects if each.type not in ("CAMERA", "LIGHT", "SPEAKER")]
        children = {child for each in selected for child in each.children_recursive}
        for target in [each for each in selected if each not in children] or [None]:
            declare_subject(context.scene, target)


class STAGECHECK_OT_remove_subject(QuickOperator):
    """Stop requiring that the shot shows this subject"""

    bl_idname = "stagecheck.remove_subject"
    bl_label = "Remove Subject"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        settings = context.scene.stagecheck_view
        return 0 <= settings.active_subject < len(settings.subjects)

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.stagecheck_view
        settings.subjects.remove(settings.active_subject)
        settings.active_subject = max(settings.active_subject - 1, 0)


class STAGECHECK_OT_check_view(GateOperator):
    """Look through the live camera on every frame, at the scene as it renders"""

    bl_idname = "stagecheck.check_view"
    bl_label = "Check View"

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.gate.open_scene import OpenScene
        from ..production.inspection.sound_and_view import check_view

        return check_view(replace(OpenScene.now(), is_played=False), (), self.gate_options())


class STAGECHECK_OT_catalogue_cameras(GateOperator):
    """Render a thumbnail through every camera on this frame, and measure what fills its view"""

    bl_idname = "stagecheck.catalogue_cameras"
    bl_label = "Catalogue Cameras"

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.gate.open_scene import OpenScene
        from ..production.inspection.cameras import catalogue_cameras

        scene = replace(OpenScene.now(), is_played=False)
        folder = Path(bpy.app.tempdir, uuid.uuid4().hex)  # a new one, since thumbnails are remembered by path
        return catalogue_cameras(scene, folder, (), context.scene.frame_current, self.gate_options())

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        state.file.cameras = report


class STAGECHECK_OT_place_handheld(StepsOperator):
    """Stand the operator on the deck, facing the aim, with the camera in front at the framing distance"""

    bl_idname = "stagecheck.place_handheld"
    bl_label = "Place Camera"
    bl_options = {"UNDO"}

    follow: BoolProperty(name="Follow", description="Follow the aim and key every frame", options={"SKIP_SAVE"})

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..scene.view.handheld import Handheld, place

        scene, settings = context.scene, context.scene.stagecheck_view
        camera = settings.handheld_camera or scene.camera
        rig = Handheld(camera, settings.operator, settings.deck, settings.aim, settings.distance)
        return place(scene, rig, range(scene.frame_start, scene.frame_end + 1) if self.follow else None)


CLASSES = (
    STAGECHECK_OT_add_subject,
    STAGECHECK_OT_remove_subject,
    STAGECHECK_OT_check_view,
    STAGECHECK_OT_catalogue_cameras,
    STAGECHECK_OT_place_handheld,
)
