"""What operators derive from. Long work blocks in a script, and is modal in a window."""

import time
from collections.abc import Callable

import bpy

from ..core.errors import StagecheckError
from ..core.findings import Report
from ..core.progress import Steps, finish
from ..core.summary import verdict
from . import edits
from .state import Work, state

_TICK_SECONDS = 0.02
_WORK_SECONDS_PER_TICK = 0.04
_LONGEST_TICK_SECONDS = 0.25
_REDRAW_SECONDS = 0.2


class QuickOperator(bpy.types.Operator):
    """For work that takes a moment. A subclass gives `act`, whose errors reach the artist as reports."""

    def act(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.act(context)
        except (StagecheckError, OSError) as error:
            return fail(self, error)
        redraw(only="UI")
        return {"FINISHED"}


class StepsOperator(bpy.types.Operator):
    """A subclass gives `steps`, and may override `conclude` and `outcome`. In a script, a refusal or an error raises.

    One that asks first, in a dialog or the file browser, sets `has_asked` in its own `invoke`.
    """

    has_asked = False

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        """The work. It outlives `context`, so it must take what it needs before its first yield."""
        raise NotImplementedError

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        """Keep the report, or apply what passed."""

    def outcome(self, report: Report) -> str:
        """What the status bar says when nothing was refused."""
        return verdict(report)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if state.work:
            cls.poll_message_set(f"{state.work.title} is still running")
        return not state.work

    def execute(self, context: bpy.types.Context) -> set[str]:
        if self.has_asked and not bpy.app.background:
            return self._start(context)
        try:
            with edits.ignored():
                report = finish(self.steps(context))
            return self._end(context, report, refusal="ERROR")
        except (StagecheckError, OSError) as error:
            return fail(self, error)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return self.execute(context) if bpy.app.background else self._start(context)

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        work = self._work
        work.is_cancelled |= event.type == "ESC" and event.value == "PRESS"
        if work is not state.work or (work.is_cancelled and not work.progress.is_final):
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL" if work.progress.holds_scene else "PASS_THROUGH"}
        try:
            if (report := _advance(work)) is None:
                return {"PASS_THROUGH"}
            self.cancel(context)
            ending = self._end(context, report, refusal="WARNING")
        except Exception as error:
            self.cancel(context)
            if not isinstance(error, StagecheckError | OSError):
                raise
            return fail(self, error)
        if work.was_edited:
            edits.note()
        return ending

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this too: when it closes the window, and when the artist leaves a dialog."""
        if timer := getattr(self, "_timer", None):
            self._timer = None
            context.window_manager.event_timer_remove(timer)
            if self._work is state.work:
                stop()
            redraw()

    def _start(self, context: bpy.types.Context) -> set[str]:
        if context.screen and context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)  # it would change the frame under a recording
        try:
            self._work = Work(self.bl_label, self.steps(context))
        except (StagecheckError, OSError) as error:
            return fail(self, error)
        state.work = self._work
        self._timer = context.window_manager.event_timer_add(_TICK_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _end(self, context: bpy.types.Context, report: Report, refusal: str) -> set[str]:
        self.conclude(context, report)
        if report.refusals:
            first, more = report.refusals[0], len(report.refusals) - 1
            self.report({refusal}, f"Refused: {first.cause} {first.fix}" + (f" (and {more} more)" if more else ""))
            return {"CANCELLED"}
        if outcome := self.outcome(report):
            self.report({"INFO"}, outcome)
        return {"FINISHED"}


def fail(operator: bpy.types.Operator, error: Exception) -> set[str]:
    operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}


class STAGECHECK_OT_cancel(QuickOperator):
    """Stop the work that is running, and leave everything as it was. Esc does the same"""

    bl_idname = "stagecheck.cancel"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return state.work is not None and not state.work.progress.is_final

    def act(self, context: bpy.types.Context) -> None:
        assert state.work
        state.work.is_cancelled = True


def _advance(work: Work) -> Report | None:
    """Work for one tick, or until there is only a worker to wait for. Returns the report once there is one."""
    work.was_edited |= edits.settled_state() != work.scene_state and not work.progress.holds_scene
    # A heavy viewport must not get nearly all the time: work for as long as it took to draw.
    drawing = min(time.monotonic() - work.worked_until, _LONGEST_TICK_SECONDS)
    deadline, before = time.monotonic() + max(drawing, _WORK_SECONDS_PER_TICK), None
    try:
        with edits.ignored():
            while time.monotonic() < deadline and work.progress != before:
                before, work.progress = work.progress, next(work.steps)
                work.findings.extend(work.progress.findings)
    except StopIteration as done:
        return done.value
    work.scene_state, work.worked_until = edits.state(bpy.context.scene), time.monotonic()
    if (now := time.monotonic()) - work.drawn_at >= _REDRAW_SECONDS:
        work.clock.mark(now, work.progress.fraction)
        work.drawn_at = now
        redraw(only="UI")
        _say(f"{work.title}: {work.reading}. Esc cancels")
    return None


def _say(text: str | None) -> None:
    """In the status bar, which shows when the sidebar does not."""
    if bpy.context.workspace:
        bpy.context.workspace.status_text_set(text)


def redraw(only: str | None = None) -> None:
    """The 3D views and the timelines, or one kind of their regions."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type in ("VIEW_3D", "DOPESHEET_EDITOR") else ():
                if only in (None, region.type):
                    region.tag_redraw()


def soon(call: Callable[[], object]) -> None:
    """In a window, once the running operator has ended. In a script, at once."""

    def in_a_window() -> None:
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
            call()

    if bpy.app.background:
        in_a_window()
    else:
        bpy.app.timers.register(in_a_window)


def stop() -> None:
    if work := state.work:
        state.work = None
        state.store_changes += 1
        with edits.ignored():
            work.steps.close()
        _say(None)


CLASSES = (STAGECHECK_OT_cancel,)
