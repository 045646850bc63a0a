"""Export a version as Alembic or USD."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ..core.errors import BadInput
from ..core.findings import Report
from ..core.progress import Steps
from .gate import HandingOn, working_file
from .versions import OnVersion

_ENDINGS = {"ABC": ".abc", "USD": ".usdc"}


class STAGECHECK_OT_export(OnVersion, HandingOn):
    """Write this version's rendered geometry as Alembic or USD, and prove the file by importing it"""

    bl_idname = "stagecheck.export"
    bl_label = "Export"

    filepath: StringProperty(name="File", description="The file to write", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.abc;*.usdc", description="The files to list", options={"HIDDEN"})
    format: EnumProperty(
        name="Format",
        description="What kind of file to write. In a script, the file's own ending decides",
        items=[("ABC", "Alembic", "An .abc file"), ("USD", "USD", "A .usdc file; it also carries point clouds")],
    )
    selected_only: BoolProperty(name="Selected Only", description="Export only the objects that are selected now")
    subframes: IntProperty(
        name="Subframes",
        description="Samples between two frames, for motion blur. -1 takes 3 if the version has motion blur, else none",
        default=-1,
        min=-1,
        max=31,
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.has_asked = True
        self.filepath = f"{bpy.data.filepath.rpartition('.')[0]}{self.version and '-'}{self.version}"
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: bpy.types.Context) -> bool:
        """The file browser's name follows the format."""
        before = self.filepath
        self.filepath = before.removesuffix(".abc").removesuffix(".usdc") + _ENDINGS[self.format]
        return self.filepath != before

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.export.flow import Contents, export

        if not self.filepath:
            raise BadInput("Name the file to export to.")
        selected = [each.name_full for each in context.view_layer.objects.selected] if self.selected_only else []
        if self.selected_only and not selected:
            raise BadInput("Nothing is selected. Select the objects to export, or switch Selected Only off.")
        path = Path(bpy.path.abspath(self.filepath))
        path = path if path.suffix else path.with_suffix(_ENDINGS[self.format])
        contents = Contents(selected, subframes=None if self.subframes < 0 else self.subframes)
        return export(working_file(), path, self.version or None, contents, self.gate_options())

    def outcome(self, report: Report) -> str:
        from ..production.export.flow import outcome

        return outcome(report)


CLASSES = (STAGECHECK_OT_export,)
