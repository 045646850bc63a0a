"""Drive long work from an operator: blocking in a script, modal in a window."""

import time
from dataclasses import dataclass, field

import bpy

from ..core.clock import Clock
from ..core.errors import StagecheckError
from ..core.findings import Finding, Report
from ..core.progress import Progress, Steps, finish
from . import edits

_TICK_SECONDS = 0.02
_WORK_SECONDS_PER_TICK = 0.04
_LONGEST_TICK_SECONDS = 0.25
_REDRAW_SECONDS = 0.2


@dataclass(eq=False)
class Job:
    """Work that is under way in a window."""

    title: str
    steps: Steps[Report]
    progress: Progress = field(default_factory=lambda: Progress("Starting"))
    findings: list[Finding] = field(default_factory=list)
    clock: Clock = field(default_factory=Clock)
    is_cancelled: bool = False
    was_edited: bool = False  # the artist changed the scene meanwhile
    scene_state: edits.State = field(default_factory=edits.settled_state)
    drawn_at: float = 0.0
    worked_until: float = field(default_factory=time.monotonic)

    @property
    def reading(self) -> str:
        """Such as "40%, about 2 min left"."""
        return ", ".join(filter(None, (f"{self.clock.fraction:.0%}", self.clock.time_left())))


# At most one, for the panels to show.
running: list[Job] = []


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
        return f"Committed {report.version}" if report.version else "Passed"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if running:
            cls.poll_message_set(f"{running[0].title} is still running")
        return not running

    def execute(self, context: bpy.types.Context) -> set[str]:
        if self.has_asked and not bpy.app.background:
            return self._start(context)
        try:
            with edits.ignored():
                report = finish(self.steps(context))
            return self._end(context, report, refusal="ERROR")
        except (StagecheckError, OSError) as error:
            return self._fail(error)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return self.execute(context) if bpy.app.background else self._start(context)

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        job = self._job
        job.is_cancelled |= event.type == "ESC" and event.value == "PRESS"
        if job not in running or (job.is_cancelled and not job.progress.is_final):
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL" if job.progress.holds_scene else "PASS_THROUGH"}
        try:
            if (report := _advance(job)) is None:
                return {"PASS_THROUGH"}
            self.cancel(context)
            ending = self._end(context, report, refusal="WARNING")
        except Exception as error:
            self.cancel(context)
            if not isinstance(error, StagecheckError | OSError):
                raise
            return self._fail(error)
        if job.was_edited:
            edits.note()
        return ending

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this too: when it closes the window, and when the artist leaves a dialog."""
        if timer := getattr(self, "_timer", None):
            self._timer = None
            context.window_manager.event_timer_remove(timer)
            if self._job in running:
                _stop()
            redraw()

    def _start(self, context: bpy.types.Context) -> set[str]:
        if context.screen and context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)  # it would change the frame under a recording
        try:
            self._job = Job(self.bl_label, self.steps(context))
        except (StagecheckError, OSError) as error:
            return self._fail(error)
        running.append(self._job)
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

    def _fail(self, error: Exception) -> set[str]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


class STAGECHECK_OT_cancel(bpy.types.Operator):
    """Stop the work that is running, and leave everything as it was. Esc does the same"""

    bl_idname = "stagecheck.cancel"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(running) and not running[0].progress.is_final

    def execute(self, context: bpy.types.Context) -> set[str]:
        running[0].is_cancelled = True
        return {"FINISHED"}


def _advance(job: Job) -> Report | None:
    """Work for one tick, or until there is only a worker to wait for. Returns the report once there is one."""
    job.was_edited |= edits.settled_state() != job.scene_state and not job.progress.holds_scene
    # A heavy viewport must not get nearly all the time: work for as long as it took to draw.
    drawing = min(time.monotonic() - job.worked_until, _LONGEST_TICK_SECONDS)
    deadline, before = time.monotonic() + max(drawing, _WORK_SECONDS_PER_TICK), None
    try:
        with edits.ignored():
            while time.monotonic() < deadline and job.progress != before:
                before, job.progress = job.progress, next(job.steps)
                job.findings.extend(job.progress.findings)
    except StopIteration as done:
        return done.value
    job.scene_state, job.worked_until = edits.state(bpy.context.scene), time.monotonic()
    if (now := time.monotonic()) - job.drawn_at >= _REDRAW_SECONDS:
        job.clock.mark(now, job.progress.fraction)
        job.drawn_at = now
        redraw(only="UI")
        _say(f"{job.title}: {job.reading}. Esc cancels")
    return None


def _say(text: str | None) -> None:
    """In the status bar, which shows when the sidebar does not."""
    if bpy.context.workspace:
        bpy.context.workspace.status_text_set(text)


def redraw(only: str | None = None) -> None:
    """The 3D views, or one kind of their regions."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type == "VIEW_3D" else ():
                if only in (None, region.type):
                    region.tag_redraw()


@bpy.app.handlers.persistent
def _stop(*_: object) -> None:
    """Before a file is loaded too, while the scene that the work may hold is still there to be put back."""
    while running:
        with edits.ignored():
            running.pop().steps.close()
        _say(None)


CLASSES = (STAGECHECK_OT_cancel,)


def register() -> None:
    bpy.app.handlers.load_pre.append(_stop)


def unregister() -> None:
    bpy.app.handlers.load_pre.remove(_stop)
    _stop()
