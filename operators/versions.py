"""Open, restore, prune and pack versions."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import IntProperty, StringProperty

from ..core.errors import BadInput
from ..core.findings import Report
from ..core.progress import Steps, finish
from .gate import GateOperator, working_file
from .last_report import has_unsaved_edits, keep
from .running import QuickOperator, StepsOperator, soon

if TYPE_CHECKING:
    from ..production.gate.options import Options


class OnVersion:
    version: StringProperty(
        name="Version", description="Such as v0002; empty for the accepted one", options={"SKIP_SAVE", "HIDDEN"}
    )


class STAGECHECK_OT_open_version(OnVersion, QuickOperator):
    """Open this version, to look at it. It cannot be saved over"""

    bl_idname = "stagecheck.open_version"
    bl_label = "Open"

    def act(self, context: bpy.types.Context) -> None:
        from ..production.versions.choosing import store_of, version_in

        store = store_of(working_file())
        _open(store.blend(version_in(store, self.version)), ask=True)


class STAGECHECK_OT_restore(OnVersion, GateOperator):
    """Make the working file and its caches those of this version. What they are now is kept as a backup"""

    bl_idname = "stagecheck.restore"
    bl_label = "Restore"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.has_asked = True
        message = "The working file, its caches and your unsaved changes are kept as a backup beside it."
        title = f"Restore {self.version or 'the Accepted Version'}?"
        return context.window_manager.invoke_confirm(self, event, title=title, message=message, confirm_text="Restore")

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        return _restored(working_file(), self.version or None, self.gate_options())

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        keep(report)
        if report.details["restored"]:
            _open(report.details["scene"], ask=False, report=report)

    def outcome(self, report: Report) -> str:
        backup = report.details["backup"]
        return f"Restored {report.details['restored']}" + (f". The backup is {backup.name}" if backup else "")


def _restored(working: Path, version: str | None, options: "Options") -> Steps[Report]:
    """The scene is held throughout, because an edit made meanwhile would be in no backup."""
    from ..cache_io.save_as import save_as
    from ..production.versions.restoring import next_backup, restore

    def keep_unsaved() -> None:
        if has_unsaved_edits():
            save_as(next_backup(working), copy=True)

    steps = restore(working, version, options, before_replacing=keep_unsaved)
    try:
        while True:
            yield replace(next(steps), holds_scene=True)
    except StopIteration as done:
        return done.value
    finally:
        steps.close()


def _open(path: Path, *, ask: bool, report: Report | None = None) -> None:
    """In a window it happens after the operator has ended, since loading a file frees all operators."""

    def load() -> None:
        how = "INVOKE_DEFAULT" if ask and not bpy.app.background else "EXEC_DEFAULT"
        bpy.ops.wm.open_mainfile(how, filepath=str(path), display_file_selector=False, load_ui=False)
        if report:
            keep(report)

    soon(load)


class STAGECHECK_OT_prune(StepsOperator):
    """Delete old versions for good. The accepted one stays, and so do newer takes and pinned versions"""

    bl_idname = "stagecheck.prune"
    bl_label = "Prune"

    keep: IntProperty(
        name="Keep", description="How many to keep, counting back from the accepted one", default=10, min=1
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.has_asked = True
        return context.window_manager.invoke_props_dialog(self, width=420, confirm_text="Delete")

    def draw(self, context: bpy.types.Context) -> None:
        from ..production.versions.pruning import prune

        self.layout.prop(self, "keep")
        try:
            preview = finish(prune(working_file(), self.keep, dry_run=True, verifying=False))
            self.layout.label(text=self.outcome(preview))
        except BadInput as error:
            self.layout.label(text=str(error), icon="ERROR")

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.versions.pruning import prune

        if working_file() != Path(bpy.data.filepath):
            raise BadInput("A version is open, and pruning might delete it. Go back to the working file first.")
        return prune(working_file(), self.keep)

    def outcome(self, report: Report) -> str:
        from ..production.versions.pruning import summary

        return summary(report)


class STAGECHECK_OT_pack(OnVersion, GateOperator):
    """Gather this version with every cache, library, texture and sound in one folder, and prove that it plays there"""

    bl_idname = "stagecheck.pack"
    bl_label = "Pack"

    filepath: StringProperty(name="Folder", description="The folder to make", subtype="FILE_PATH")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.has_asked = True
        self.filepath = f"{bpy.data.filepath.rpartition('.')[0]}-{self.version or 'pack'}"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.versions.packing import pack

        if not self.filepath:
            raise BadInput("Name the folder to pack into.")
        return pack(working_file(), bpy.path.abspath(self.filepath), self.version or None, self.gate_options())

    def outcome(self, report: Report) -> str:
        return f"Packed {report.details['packed']} in {report.details['output']}"


CLASSES = (
    STAGECHECK_OT_open_version,
    STAGECHECK_OT_restore,
    STAGECHECK_OT_prune,
    STAGECHECK_OT_pack,
)
