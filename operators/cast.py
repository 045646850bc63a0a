"""Make a character from a drawing, and bring it into the scene."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty

from ..cast.order import Order, split_command
from ..core.errors import BadInput
from ..core.findings import Report
from ..core.progress import Steps
from ..scene.settings.cast import FORMAT
from .running import QuickOperator, StepsOperator
from .state import state


def _path(text: str) -> Path:
    if text.startswith("//") and not bpy.data.filepath:
        raise BadInput(f"{text} is relative to a file that was never saved. Save it, or choose a full path.")
    return Path(bpy.path.abspath(text)).expanduser()


def order_of(context: bpy.types.Context) -> Order:
    settings, tools = context.scene.stagecheck_cast, context.window_manager.stagecheck_cast_tools
    if settings.format > FORMAT:
        raise BadInput(f"The cast settings have format {settings.format}; update Stagecheck to read them.")
    if not settings.drawing or not settings.folder:
        raise BadInput("Choose a drawing and a cast folder.")
    return Order(
        _path(settings.drawing),
        _path(settings.folder),
        settings.character,
        round(settings.height_m, 5),
        turnaround=_path(settings.turnaround) if settings.turnaround else None,
        landmarks=_path(settings.landmarks) if settings.landmarks else None,
        views_command=split_command(tools.views),
        mesh_command=split_command(tools.mesh),
        seed=settings.seed,
        triangles=settings.triangles,
        walk=settings.walk,
    )


class STAGECHECK_OT_cast(StepsOperator):
    """Make a rigged character from the drawing, and measure it in the cast folder. Fresh steps are skipped"""

    bl_idname = "stagecheck.cast"
    bl_label = "Make Character"

    force: BoolProperty(name="Force", description="Run every step, even those that are fresh", options={"SKIP_SAVE"})

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..cast.recipe import cast

        state.cast = None
        return cast(order_of(context), force=self.force)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        state.cast = report


class STAGECHECK_OT_import_character(QuickOperator):
    """Add the character that has just passed to the scene, at the 3D cursor"""

    bl_idname = "stagecheck.import_character"
    bl_label = "Import Character"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Make a character first, and be in Object Mode")
        return bool(state.cast and state.cast.details["model"]) and context.mode == "OBJECT"

    def act(self, context: bpy.types.Context) -> None:
        from ..cast.entrance import bring_on

        assert state.cast
        bring_on(state.cast, context.scene)


CLASSES = (STAGECHECK_OT_cast, STAGECHECK_OT_import_character)
