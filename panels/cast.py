"""The Cast panel: a drawing in, each step with its figures, and the character out."""

from collections.abc import Sequence

import bpy

from ..core.findings import Finding
from ..core.summary import verdict
from ..operators.cast import STAGECHECK_OT_cast
from ..operators.state import state
from .relevance import TheatreTool
from .sidebar import Sidebar, paragraph, progress_bar

_ICONS = {"ran": "CHECKMARK", "skipped": "FORWARD", "refused": "CANCEL", "blocked": "PAUSE"}
_CHECKS = {
    "identity": "Colour",
    "outline": "Outline",
    "part_outline": "Outline",
    "profile": "Profile",
    "least_depth": "Depth",
    "greatest_depth": "Depth",
    "neck_seam": "Neck Seam",
    "pose_stretch": "Stretch",
    "pose_lag": "Limb Lag",
}
_FIGURES = {"weighted_percent": ("Weighted", "%"), "height": ("Height", "m")}


class STAGECHECK_PT_cast(TheatreTool, Sidebar, bpy.types.Panel):
    bl_label = "Cast"
    bl_order = 60
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.stagecheck_cast
        layout.prop(settings, "drawing", text="", placeholder="Drawing", icon="IMAGE_DATA")
        layout.prop(settings, "folder", text="", placeholder="Cast Folder")
        layout.prop(settings, "character", text="", placeholder="Name", icon="USER")
        layout.prop(settings, "height_m")
        layout.prop(settings, "walk")
        if state.work and state.work.title == STAGECHECK_OT_cast.bl_label:
            progress_bar(layout, state.work)
            layout.label(text="Esc cancels")
            return
        layout.operator("stagecheck.place_landmarks", icon="PIVOT_INDIVIDUAL")
        row = layout.row()
        row.scale_y = 1.4
        row.operator("stagecheck.cast", icon="OUTLINER_OB_ARMATURE")
        if state.cast:
            paragraph(layout, context, verdict(state.cast))
        layout.operator("stagecheck.import_character", icon="IMPORT")


class STAGECHECK_PT_cast_options(Sidebar, bpy.types.Panel):
    bl_label = "Options"
    bl_parent_id = "STAGECHECK_PT_cast"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.stagecheck_cast
        layout.prop(settings, "triangles")
        layout.prop(settings, "turnaround", text="", placeholder="Turnaround")
        layout.prop(settings, "landmarks", text="", placeholder="Landmarks")
        layout.prop(context.window_manager.stagecheck_cast_tools, "views", text="", placeholder="Views Tool")
        layout.prop(context.window_manager.stagecheck_cast_tools, "mesh", text="", placeholder="Mesh Tool")
        layout.prop(settings, "seed")


class STAGECHECK_PT_cast_steps(Sidebar, bpy.types.Panel):
    bl_label = "Steps"
    bl_parent_id = "STAGECHECK_PT_cast"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return state.cast is not None

    def draw(self, context: bpy.types.Context) -> None:
        assert state.cast
        for step in state.cast.details["steps"]:
            findings = [each for each in state.cast.findings if each.details["step"] == step["name"]]
            doubts = [each for each in findings if each.status in ("refused", "warning")]
            # Blender remembers each identifier's state, so a step that needs attention gets one that starts open.
            header, body = self.layout.panel(
                f"stagecheck_cast_{step['name']}_{bool(doubts)}",
                default_closed=not doubts and step["name"] != "deliver",
            )
            icon = "ERROR" if doubts and step["status"] != "refused" else _ICONS[step["status"]]
            outcome = f"{step['seconds']:.1f} s" if step["status"] == "ran" else step["status"]
            header.label(text=f"{step['name']}: {outcome}", icon=icon, translate=False)
            if body:
                _draw_figures(body, findings)
                for text in [f"{each.cause} {each.fix}" for each in doubts[:2]] or [f"Why: {step['reason']}."]:
                    paragraph(body, context, text)
                _draw_pictures(body, findings)


def _draw_figures(layout: bpy.types.UILayout, findings: Sequence[Finding]) -> None:
    column = layout.column(align=True)
    # Of the many figures for parts, only those that failed are worth a row.
    for finding in (each for each in findings if each.measured is not None):
        is_part = finding.check != "mesh" and ", " in finding.subject
        if is_part and finding.status == "passed":
            continue
        title, unit = _CHECKS.get(finding.check), finding.unit or ""
        if title is None:
            title, unit = _FIGURES.get(unit, (unit.title(), ""))
        row = column.row()
        row.alert = finding.status == "refused"
        where = finding.subject.partition(" at ")[2] or finding.subject.rpartition(", ")[2] * is_part
        row.label(text=f"{title} {where}")
        digits = 0 if isinstance(finding.measured, int) or unit == "edges" else 3 if unit == "m" else 1
        row.label(text=f"{finding.measured:.{digits}f} {unit}", translate=False)


def _draw_pictures(layout: bpy.types.UILayout, findings: Sequence[Finding]) -> None:
    titles = {"identity": "Show Differences", "pose_stretch": "Show Test Pose", "landmarks": "Show Landmarks"}
    pictures = {each.check: each.details["picture"] for each in findings if "picture" in each.details}
    for check, title in titles.items():
        if check in pictures:
            layout.operator("wm.path_open", text=title, icon="IMAGE_DATA").filepath = pictures[check]


CLASSES = (STAGECHECK_PT_cast, STAGECHECK_PT_cast_options, STAGECHECK_PT_cast_steps)
