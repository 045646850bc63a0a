"""Drive long work from an operator: blocking in a script, modal in a window."""

import time
from dataclasses import dataclass, field
from typing import Any

import bpy

from ..checks.errors import StagecheckError
from ..checks.findings import Finding, Report
from ..checks.progress import Progress, Steps, finish

_TICK_SECONDS = 0.02
_WORK_SECONDS_PER_TICK = 0.04


@dataclass
class Job:
    """Work that is under way in a window."""

    title: str
    steps: Steps[Report]
    progress: Progress = field(default_factory=lambda: Progress("Starting"))
    findings: list[Finding] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic)


# At most one, for the panels to show.
running: list[Job] = []


class StepsOperator(bpy.types.Operator):
    """A subclass gives `steps`, and may override `conclude`. In a script, a refusal or an error raises."""

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        """The work. It outlives `context`, so it must take what it needs before its first yield."""
        raise NotImplementedError

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        """Keep the report, or apply what passed."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if running:
            cls.poll_message_set(f"{running[0].title} is still running")
        return not running

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            return self._end(context, finish(self.steps(context)), refusal="ERROR")
        except (StagecheckError, OSError) as error:
            return self._fail(error)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        try:
            running.append(Job(self.bl_label, self.steps(context)))
        except (StagecheckError, OSError) as error:
            return self._fail(error)
        self._timer = context.window_manager.event_timer_add(_TICK_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC" or not running:
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL" if running[0].progress.holds_scene else "PASS_THROUGH"}
        try:
            report = _advance(running[0])
            if report is None:
                _redraw(context)
                return {"PASS_THROUGH"}
            self.cancel(context)
            return self._end(context, report, refusal="WARNING")
        except Exception as error:
            self.cancel(context)
            if not isinstance(error, StagecheckError | OSError):
                raise
            return self._fail(error)

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this too, when it loads another file or closes the window."""
        unregister()
        if self._timer:
            context.window_manager.event_timer_remove(self._timer)
            self._timer = None
        _redraw(context)

    def _end(self, context: bpy.types.Context, report: Report, refusal: str) -> set[str]:
        self.conclude(context, report)
        if report.refusals:
            first, more = report.refusals[0], len(report.refusals) - 1
            self.report({refusal}, f"Refused: {first.cause} {first.fix}" + (f" (and {more} more)" if more else ""))
            return {"CANCELLED"}
        self.report({"INFO"}, f"Committed {report.version}" if report.version else "Passed")
        return {"FINISHED"}

    def _fail(self, error: Exception) -> set[str]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


def _advance(job: Job) -> Report | None:
    """Work for one tick. Returns the report once there is one."""
    deadline = time.monotonic() + _WORK_SECONDS_PER_TICK
    try:
        while time.monotonic() < deadline:
            job.progress = next(job.steps)
            job.findings.extend(job.progress.findings)
    except StopIteration as done:
        return done.value
    return None


def _redraw(context: Any) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def unregister() -> None:
    while running:
        running.pop().steps.close()
