"""The top of the sidebar: the button, and the progress of whatever runs."""

from pathlib import Path

import bpy

from ..core.protection import version_around, version_words
from ..operators.gate import SWITCHES
from ..operators.preferences import draw_preferences
from ..operators.state import Work, state
from .sidebar import Sidebar, paragraph, progress_bar


class STAGECHECK_PT_gate(Sidebar, bpy.types.Panel):
    bl_label = "Commit"
    bl_order = 0

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        row.popover("STAGECHECK_PT_preferences", text="", icon="PREFERENCES")
        row.separator()

    def draw(self, context: bpy.types.Context) -> None:
        from ..production.versions.listing import working_file_of

        if state.work:
            _draw_work(self.layout, context, state.work)
        elif working := working_file_of(Path(bpy.data.filepath)):
            _draw_open_version(self.layout, context, working)
        else:
            _draw_buttons(self.layout, context)


class STAGECHECK_PT_preferences(bpy.types.Panel):
    """Your name, and what Stagecheck does and shows in every file"""

    bl_label = "Preferences"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_ui_units_x = 12

    def draw(self, context: bpy.types.Context) -> None:
        draw_preferences(self.layout)


def _draw_buttons(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    session = context.window_manager.stagecheck
    if not bpy.data.filepath:
        paragraph(layout, context, "Save the file first: its caches and versions are kept beside it.")
        layout.operator("wm.save_as_mainfile", text="Save As...", icon="FILE_TICK")
        return
    layout.prop(session, "message", text="", placeholder="What changed?")
    row = layout.row()
    row.scale_y = 1.6
    commit = row.operator("stagecheck.commit", icon="CHECKMARK")
    row = layout.row(align=True)
    take = row.operator("stagecheck.commit", text="Store a Take")
    take.take = True
    validate = row.operator("stagecheck.validate")
    for button in (commit, take, validate):
        for name in SWITCHES:
            setattr(button, name, getattr(session, name))
    header, body = layout.panel("stagecheck_options", default_closed=True)
    ticked = [session.bl_rna.properties[name].name for name in SWITCHES if getattr(session, name)]
    header.label(text=", ".join(ticked) if ticked and not body else "Bake & Options")
    if body:
        body.operator("stagecheck.bake").scripts = session.scripts
        if context.scene.rigidbody_world:
            body.operator("stagecheck.hold")
        switches = body.grid_flow(row_major=True, columns=2)
        for name in SWITCHES:
            switches.prop(session, name)


def _draw_work(layout: bpy.types.UILayout, context: bpy.types.Context, work: Work) -> None:
    layout.label(text=work.title, icon="SORTTIME")
    progress_bar(layout, work)
    paragraph(layout, context, work.progress.label)
    if refusal := next((each for each in work.findings if each.status == "refused"), None):
        box = layout.box()
        heading = box.row()
        heading.alert = True
        heading.label(text="First Refusal", icon="CANCEL")
        paragraph(box, context, refusal.cause)


def _draw_open_version(layout: bpy.types.UILayout, context: bpy.types.Context, working: Path) -> None:
    folder = Path(bpy.data.filepath).parent
    paragraph(layout, context, f"This is {version_words(folder)} of {working.name}. It never changes.")
    back = layout.operator("wm.open_mainfile", text="Back to the Working File", icon="LOOP_BACK")
    back.filepath, back.display_file_selector, back.load_ui = str(working), False, False
    if version_around(folder):
        layout.operator("stagecheck.restore", icon="RECOVER_LAST").version = folder.name


CLASSES = (STAGECHECK_PT_preferences, STAGECHECK_PT_gate)
