"""What can be done with a move once it is made, and the rows of the solver's lists."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ..core.findings import Report
from ..core.progress import Steps
from ..scene.footing.layer import has_layer, layer_tracks, remove_layer
from .running import QuickOperator, StepsOperator


def moved_rig(context: bpy.types.Context) -> bpy.types.Object | None:
    """The rig whose layer the sidebar shows: the chosen one, or else the last moved, or else the active one."""
    settings = context.scene.stagecheck_solve
    rigs = [settings.rig] if settings.rig else [settings.moved, context.view_layer.objects.active]
    return next((rig for rig in rigs if rig and has_layer(rig)), None)


class LayerOperator(QuickOperator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Pick a rig that has been moved")
        return moved_rig(context) is not None

    def act(self, context: bpy.types.Context) -> None:
        self.change(context.scene, moved_rig(context))
        context.scene.frame_set(context.scene.frame_current)

    def change(self, scene: bpy.types.Scene, rig: bpy.types.Object) -> None:
        raise NotImplementedError


class STAGECHECK_OT_mute_move(LayerOperator):
    """Switch between the moved and the original performance"""

    bl_idname = "stagecheck.mute_move"
    bl_label = "Mute Move"

    def change(self, scene: bpy.types.Scene, rig: bpy.types.Object) -> None:
        tracks = layer_tracks(rig)
        mute = not any(track.mute for track in tracks)
        for track in tracks:
            track.mute = mute


class STAGECHECK_OT_remove_move(LayerOperator):
    """Take the layer away, and make the original action the active one again"""

    bl_idname = "stagecheck.remove_move"
    bl_label = "Remove Move"

    def change(self, scene: bpy.types.Scene, rig: bpy.types.Object) -> None:
        remove_layer(rig)


class STAGECHECK_OT_bake_move(StepsOperator):
    """Key the moved performance in one action, which glTF and FBX export. The original action stays in the file"""

    bl_idname = "stagecheck.bake_move"
    bl_label = "Bake to Action"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not moved_rig(context):
            cls.poll_message_set("Pick a rig that has been moved")
            return False
        return super().poll(context)

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.footing.open_scene import bake_open_scene

        return bake_open_scene(moved_rig(context))

    def outcome(self, report: Report) -> str:
        return f"Baked to the action {report.details['action']}"


class STAGECHECK_OT_review_move(QuickOperator):
    """Record in the evidence that you have watched the move, and whether you accept how it looks"""

    bl_idname = "stagecheck.review_move"
    bl_label = "Record Review"

    accepted: BoolProperty(name="Accept", description="The moved performance looks right", default=True)
    by: StringProperty(name="Your Name", description="Who watched it")
    note: StringProperty(name="Note", description="Kept with the verdict", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Only the move that was made last in this scene can be reviewed here")
        settings = context.scene.stagecheck_solve
        return bool(settings.evidence and settings.moved and settings.moved == moved_rig(context))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self)

    def act(self, context: bpy.types.Context) -> None:
        from ..production.footing.evidence import Evidence, record_review

        settings = context.scene.stagecheck_solve
        evidence = Evidence(Path(bpy.path.abspath(settings.evidence)))
        settings.review = record_review(evidence, accepted=self.accepted, by=self.by, note=self.note).cause


class STAGECHECK_OT_solve_row(QuickOperator):
    bl_idname = "stagecheck.solve_row"
    bl_label = "Add or Remove Row"
    bl_options = {"UNDO", "INTERNAL"}

    rows: EnumProperty(name="List", items=(("overrides", "Override", ""), ("phases", "Phase", "")))
    remove: IntProperty(name="Row", description="The row to remove; -1 adds one", default=-1, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return "Add a row" if properties.remove < 0 else "Remove this row"

    def act(self, context: bpy.types.Context) -> None:
        rows = getattr(context.scene.stagecheck_solve, self.rows)
        if self.remove < 0:
            rows.add()
        else:
            rows.remove(self.remove)


CLASSES = (
    STAGECHECK_OT_mute_move,
    STAGECHECK_OT_remove_move,
    STAGECHECK_OT_bake_move,
    STAGECHECK_OT_review_move,
    STAGECHECK_OT_solve_row,
)
