"""The View panel: the subjects, the hand-held camera, and the camera catalogue."""

from typing import Any

import bpy

from ..operators.state import state
from .sidebar import STATUS_ICONS, Sidebar, form, paragraph, thumbnail

_SHARES_SHOWN = 4


class STAGECHECK_UL_subjects(bpy.types.UIList):
    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: Any,
        item: Any,
        _icon: int,
        _owner: Any,
        _active: str,
    ) -> None:
        icon = "OBJECT_DATA" if item.kind == "OBJECT" else "OUTLINER_COLLECTION"
        missing = f"{item.name} (deleted)" if item.name else "Pick one below"
        layout.label(text=item.target.name if item.target else missing, icon=icon, translate=False)
        if item.use_frames:
            layout.label(text=f"{item.frame_start}-{item.frame_end}")


class STAGECHECK_PT_view(Sidebar, bpy.types.Panel):
    bl_label = "View"
    bl_order = 21
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(bpy.data.cameras)

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.stagecheck_view
        layout.label(text="Subjects That Must Be Seen")
        row = layout.row()
        row.template_list("STAGECHECK_UL_subjects", "", settings, "subjects", settings, "active_subject", rows=2)
        buttons = row.column(align=True)
        buttons.operator("stagecheck.add_subject", text="", icon="ADD")
        buttons.operator("stagecheck.remove_subject", text="", icon="REMOVE")
        if 0 <= settings.active_subject < len(settings.subjects):
            subject = settings.subjects[settings.active_subject]
            frames = ("frame_start", "frame_end") if subject.use_frames else ()
            _properties(layout, subject, "kind", subject.kind.lower(), "camera", "use_frames", *frames)
        layout.operator("stagecheck.check_view", icon="HIDE_OFF").scripts = context.window_manager.stagecheck.scripts


class STAGECHECK_PT_handheld(Sidebar, bpy.types.Panel):
    bl_label = "Hand-Held Camera"
    bl_parent_id = "STAGECHECK_PT_view"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        _properties(
            self.layout, context.scene.stagecheck_view, "handheld_camera", "operator", "deck", "aim", "distance"
        )
        row = self.layout.row(align=True)
        row.operator("stagecheck.place_handheld", text="Place")
        row.operator("stagecheck.place_handheld", text="Follow and Key").follow = True


class STAGECHECK_PT_cameras(Sidebar, bpy.types.Panel):
    bl_label = "Cameras"
    bl_parent_id = "STAGECHECK_PT_view"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        catalogue = layout.operator("stagecheck.catalogue_cameras", icon="CAMERA_DATA")
        catalogue.scripts = context.window_manager.stagecheck.scripts
        if report := state.file.cameras:
            for finding in report.findings:
                if "camera" not in finding.details:
                    paragraph(layout, context, finding.cause)
            for entry in report.details["cameras"]:
                notes = [
                    each for each in report.findings if each.cause and each.details.get("camera") == entry["camera"]
                ]
                box = layout.box()
                box.label(
                    text=entry["camera"], icon=STATUS_ICONS[notes[0].status if notes else "passed"], translate=False
                )
                box.template_icon(thumbnail(entry["thumbnail"]), scale=7)
                column = box.column(align=True)
                for name, share in list(entry["shares"].items())[:_SHARES_SHOWN]:
                    column.progress(factor=share / 100, text=f"{name}  {share:.1f}%", translate=False)
                for note in notes:
                    paragraph(box, context, note.cause)


def _properties(layout: bpy.types.UILayout, owner: Any, *names: str) -> None:
    column = form(layout)
    for name in names:
        column.prop(owner, name)


CLASSES = (STAGECHECK_UL_subjects, STAGECHECK_PT_view, STAGECHECK_PT_handheld, STAGECHECK_PT_cameras)
