"""The top of the sidebar: the button, and the progress of whatever runs."""

from pathlib import Path

import bpy

from ..operators.gate import SWITCHES
from ..operators.state import Work, state
from .sidebar import Sidebar, paragraph, progress_bar


class STAGECHECK_PT_gate(Sidebar, bpy.types.Panel):
    bl_label = "Commit"
    bl_order = 0

    def draw(self, context: bpy.types.Context) -> None:
        from ..production.versions.listing import working_file_of

        if state.work:
            _draw_work(self.layout, context, state.work)
        elif working := working_file_of(Path(bpy.data.filepath)):
            _draw_open_version(self.layout, context, working)
        else:
            _draw_buttons(self.layout, context)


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
    validate = row.operator("stagecheck.validate")
    row.operator("stagecheck.bake").scripts = session.scripts
    layout.operator("stagecheck.hold")
    switches = layout.grid_flow(row_major=True, columns=2)
    for name in SWITCHES:
        switches.prop(session, name)
        for button in (commit, validate):
            setattr(button, name, getattr(session, name))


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
    version = Path(bpy.data.filepath).parent.name
    paragraph(layout, context, f"This is {version} of {working.name}. A version never changes.")
    back = layout.operator("wm.open_mainfile", text="Back to the Working File", icon="LOOP_BACK")
    back.filepath, back.display_file_selector, back.load_ui = str(working), False, False
    layout.operator("stagecheck.restore", text=f"Restore {version}", icon="RECOVER_LAST").version = version


CLASSES = (STAGECHECK_PT_gate,)
