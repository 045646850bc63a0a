"""Insert Held Frame."""

import bpy

from .running import QuickOperator


class STAGECHECK_OT_hold(QuickOperator):
    """Start the rigid-body cache one frame early, with nothing moving while the joints form. No key moves"""

    bl_idname = "stagecheck.hold"
    bl_label = "Insert Held Frame"
    bl_options = {"REGISTER", "UNDO"}

    def act(self, context: bpy.types.Context) -> None:
        from ..production.gate.open_scene import hold_open_scene

        self.report({"INFO"}, hold_open_scene(context.scene))


CLASSES = (STAGECHECK_OT_hold,)
