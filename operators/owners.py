"""Propose this file's actions, be the writer, and watch the owners' findings arrive."""

from pathlib import Path

import bpy

from ..core.errors import BadInput
from ..core.findings import Report
from ..core.progress import Steps
from .last_report import keep
from .running import QuickOperator, StepsOperator, redraw
from .state import state

_WATCH_SECONDS = 1.0


def _shared_scene(context: bpy.types.Context) -> Path:
    path = bpy.path.abspath(context.scene.stagecheck_theatre.shared) or bpy.data.filepath
    if not path:
        raise BadInput("Name the shared scene first.")
    return Path(path)


def _watch(scene: Path) -> None:
    """The writer may be another Blender, or on another machine, so its answers are read from their files."""
    state.file.watched = scene
    _read_answers()
    if not bpy.app.timers.is_registered(_read_answers):
        bpy.app.timers.register(_read_answers, first_interval=_WATCH_SECONDS)


def _read_answers() -> float:
    from ..production.proposals.inbox import Inbox

    assert state.file.watched
    inbox = Inbox(state.file.watched)
    if (now := {owner: inbox.answer(owner) for owner in inbox.owners()}) != state.file.answers:
        state.file.answers = now
        redraw(only="UI")
    return _WATCH_SECONDS


def stop_watching() -> None:
    if bpy.app.timers.is_registered(_read_answers):
        bpy.app.timers.unregister(_read_answers)


class STAGECHECK_OT_watch_owners(QuickOperator):
    """Show each owner's findings, and keep them up to date"""

    bl_idname = "stagecheck.watch_owners"
    bl_label = "Watch Findings"

    def act(self, context: bpy.types.Context) -> None:
        _watch(_shared_scene(context))


class STAGECHECK_OT_propose(QuickOperator):
    """Hand in this file's actions, unsaved changes and all, for the writer to merge into the shared scene"""

    bl_idname = "stagecheck.propose"
    bl_label = "Propose Actions"

    def act(self, context: bpy.types.Context) -> None:
        from ..cache_io.save_as import save
        from ..core.scratch import scratch
        from ..production.proposals.inbox import Inbox

        settings, inbox = context.scene.stagecheck_theatre, Inbox.of(scene := _shared_scene(context))
        if not settings.owner or not settings.base:
            raise BadInput("Give your name as Owner, and the version that you copied as Base.")
        with scratch() as folder:
            save(copy := folder / (Path(bpy.data.filepath).name or "untitled.blend"), copy=True)
            inbox.submit(settings.owner, copy, settings.base, context.window_manager.stagecheck.message)
        self.report({"INFO"}, "Waiting for the writer")
        _watch(scene)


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
