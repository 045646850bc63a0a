"""Insert Held Frame."""

import bpy

from ..core.errors import StagecheckError


class STAGECHECK_OT_hold(bpy.types.Operator):
    """Start the rigid-body cache one frame early, with nothing moving while the joints form. No key moves"""

    bl_idname = "stagecheck.hold"
    bl_label = "Insert Held Frame"
    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..production.gate.open_scene import hold_open_scene

        try:
            self.report({"INFO"}, hold_open_scene(context.scene))
        except StagecheckError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


CLASSES = (STAGECHECK_OT_hold,)
