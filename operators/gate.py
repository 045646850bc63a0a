"""Validate & Commit Scene, and the operators beside it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ..core.errors import BadInput
from ..core.findings import Report
from ..core.progress import Steps
from ..core.protection import version_words
from ..scene.settings.gate import QUICK, STRICT
from . import loan
from .last_report import keep, shown
from .preferences import preferences
from .running import StepsOperator, soon
from .state import state

if TYPE_CHECKING:
    from ..production.gate.open_scene import OpenScene
    from ..production.gate.options import Options

SWITCHES = ("repair", "scripts", "quick", "strict")  # of the operators, the sidebar and `Options` alike

_REPAIR = "Rebake caches that no longer fit and insert the held frame, in the candidate only"
_TAKE = "Prove the scene and store it as a version, but leave the accepted version as it is"
_SCRIPTS = "Let the file's own Python run when it is reopened. Only for files that you trust"


def working_file() -> Path:
    """The open file; or if that is a version, the file that it was committed from."""
    from ..production.gate.open_scene import OpenScene
    from ..production.versions.listing import working_file_of

    path = OpenScene.now().path
    return working_file_of(path) or path


def editable_scene() -> "OpenScene":
    """The open scene, with no borrowed frames. Not a version: those never change, and have no versions of their own."""
    from ..production.gate.open_scene import OpenScene

    if (scene := OpenScene.now()).path != working_file():
        raise BadInput(f"This is {version_words(scene.path.parent)}, which never changes. Restore it to work on it.")
    loan.end()
    return scene


def validated_folder() -> Path:
    """Where the last validation's candidate waits for its pictures. Blender deletes it when it quits."""
    return Path(bpy.app.tempdir, "stagecheck-validated")


class GateOperator(StepsOperator):
    scripts: BoolProperty(name="Run Scripts", description=_SCRIPTS, options={"SKIP_SAVE"})

    def gate_options(self) -> "Options":
        from ..production.gate.options import Options

        switches: dict[str, Any] = {name: getattr(self, name, False) for name in SWITCHES}
        return Options(**switches, author=preferences().author)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        keep(report)


class HandingOn(GateOperator):
    """Makes a file from a version. If that is clean, the commit's report stays in the sidebar."""

    _was_clicked = False

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self._was_clicked = not bpy.app.background
        return super().invoke(context, event)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        if any(each.status != "passed" for each in report.findings):
            keep(report)

    def show(self, path: Path | None) -> None:
        """Open it for an artist, and not for a script."""
        if path and self._was_clicked:
            bpy.ops.wm.url_open(url=path.as_uri())


class _Proving(GateOperator):
    repair: BoolProperty(name="Repair", description=_REPAIR, options={"SKIP_SAVE"})
    quick: BoolProperty(name="Quick Check", description=QUICK, options={"SKIP_SAVE"})
    strict: BoolProperty(name="Strict", description=STRICT, options={"SKIP_SAVE"})


class STAGECHECK_OT_commit(_Proving):
    """Bake, measure the playback, save, reopen in a fresh Blender and measure again. If all holds, make a version"""

    bl_idname = "stagecheck.commit"
    bl_label = "Validate & Commit Scene"

    message: StringProperty(name="Message", description="What changed in this version", options={"SKIP_SAVE"})
    take: BoolProperty(name="Take", description=_TAKE, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return _TAKE if properties.take else ""

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        """The sidebar's message is read now: the button may have been drawn before it was typed."""
        self.message = self.message or context.window_manager.stagecheck.message
        return super().invoke(context, event)

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.gate.commit import commit

        return commit(editable_scene(), self.message, replace(self.gate_options(), take=self.take))

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        keep(report)
        if report.version:
            context.window_manager.stagecheck.message = state.file.version = ""
        if preferences().loads_bake:
            soon(_load_bake)


def _load_bake() -> None:
    if (current := shown()) and current.lacks_bake and not current.is_outdated(bpy.context.scene):
        bpy.ops.stagecheck.load_bake("INVOKE_DEFAULT", scripts=bpy.context.window_manager.stagecheck.scripts)


class STAGECHECK_OT_validate(_Proving):
    """Do all that a commit does, without making a version"""

    bl_idname = "stagecheck.validate"
    bl_label = "Validate"

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.gate.commit import validate
        from ..production.gate.open_scene import OpenScene

        loan.end()
        return validate(OpenScene.now(), replace(self.gate_options(), keep_in=str(validated_folder())))


class STAGECHECK_OT_bake(GateOperator):
    """Bake every simulation afresh in other processes. The old caches stay until the new ones are proven"""

    bl_idname = "stagecheck.bake"
    bl_label = "Bake"

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.gate.open_scene import bake_open_scene

        editable_scene()
        return bake_open_scene(self.gate_options())

    def outcome(self, report: Report) -> str:
        return f"Baked {', '.join(report.details['baked']) or 'nothing'}"


class STAGECHECK_OT_verify(GateOperator):
    """Check the stored versions against their hashes, and play the accepted one again"""

    bl_idname = "stagecheck.verify"
    bl_label = "Verify"

    version: StringProperty(name="Version", description="Check this version alone", options={"SKIP_SAVE"})

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.versions.verify import verify

        return verify(working_file(), self.version or None, options=self.gate_options())


CLASSES = (STAGECHECK_OT_commit, STAGECHECK_OT_validate, STAGECHECK_OT_bake, STAGECHECK_OT_verify)
