"""Propose this file's actions, be the writer, and watch the owners' findings arrive."""

import tempfile
from pathlib import Path

import bpy

from ..core.errors import BadInput, StagecheckError
from ..core.findings import Report
from ..core.progress import Steps
from .last_report import keep
from .running import StepsOperator, redraw

_WATCH_SECONDS = 1.0

# Each owner's answer, as last read, for the panel.
answers: dict[str, Report] = {}
_watched: list[Path] = []


def _shared_scene(context: bpy.types.Context) -> Path:
    path = bpy.path.abspath(context.scene.stagecheck_theatre.shared) or bpy.data.filepath
    if not path:
        raise BadInput("Name the shared scene first.")
    return Path(path)


def _watch(scene: Path) -> None:
    """The writer may be another Blender, or on another machine, so its answers are read from their files."""
    _watched[:] = [scene]
    _read_answers()
    if not bpy.app.timers.is_registered(_read_answers):
        bpy.app.timers.register(_read_answers, first_interval=_WATCH_SECONDS)


def _read_answers() -> float:
    from ..production.proposals.inbox import Inbox

    inbox = Inbox(_watched[0])
    if (now := {owner: inbox.answer(owner) for owner in inbox.owners()}) != answers:
        answers.clear()
        answers.update(now)
        redraw(only="UI")
    return _WATCH_SECONDS


class _OwnerOperator(bpy.types.Operator):
    def act(self, context: bpy.types.Context, scene: Path) -> None:
        """What happens before the answers are read."""

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.act(context, scene := _shared_scene(context))
            _watch(scene)
        except (StagecheckError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class STAGECHECK_OT_watch_owners(_OwnerOperator):
    """Show each owner's findings, and keep them up to date"""

    bl_idname = "stagecheck.watch_owners"
    bl_label = "Watch Findings"


class STAGECHECK_OT_propose(_OwnerOperator):
    """Hand in this file's actions, unsaved changes and all, for the writer to merge into the shared scene"""

    bl_idname = "stagecheck.propose"
    bl_label = "Propose Actions"

    def act(self, context: bpy.types.Context, scene: Path) -> None:
        from ..cache_io.save_as import save
        from ..production.proposals.inbox import Inbox

        settings, inbox = context.scene.stagecheck_theatre, Inbox.of(scene)
        if not settings.owner or not settings.base:
            raise BadInput("Give your name as Owner, and the version that you copied as Base.")
        with tempfile.TemporaryDirectory(prefix="stagecheck-") as folder:
            save(copy := Path(folder) / (Path(bpy.data.filepath).name or "untitled.blend"), copy=True)
            inbox.submit(settings.owner, copy, settings.base, context.window_manager.stagecheck.message)
        self.report({"INFO"}, "Waiting for the writer")


class STAGECHECK_OT_merge(StepsOperator):
    """Be the writer: merge the waiting proposals that are compatible, commit them, and answer every owner"""

    bl_idname = "stagecheck.merge"
    bl_label = "Merge Proposals"

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.gate.options import Options
        from ..theatre.proposals import merge

        _watch(scene := _shared_scene(context))
        deadline = context.scene.stagecheck_theatre.deadline or None
        return merge(scene, Options(), deadline, commands=context.window_manager.stagecheck_commands)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        keep(report)
        _read_answers()


CLASSES = (STAGECHECK_OT_watch_owners, STAGECHECK_OT_propose, STAGECHECK_OT_merge)


@bpy.app.handlers.persistent
def _stop_watching(*_: object) -> None:
    if bpy.app.timers.is_registered(_read_answers):
        bpy.app.timers.unregister(_read_answers)
    answers.clear()


def register() -> None:
    bpy.app.handlers.load_pre.append(_stop_watching)


def unregister() -> None:
    bpy.app.handlers.load_pre.remove(_stop_watching)
    _stop_watching()
