"""Run a pipeline: each step once those before it have passed, and independent steps side by side."""

import graphlib
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from ...core.errors import BadInput
from ...core.files import make_folder
from ...core.findings import Report
from ...core.locks import Busy, locked
from ...core.processes import cores
from ...core.progress import Progress, Steps
from ...core.protection import require_outside_versions
from . import output_backups
from .attempt import Attempt
from .model import Outcome, Pipeline
from .plan import PlannedStep, plan
from .receipts import Receipts
from .standard import STANDARD
from .toolbox import Toolbox


def run(
    pipeline: Pipeline,
    toolbox: Toolbox | None = None,
    *,
    targets: Sequence[str] = (),
    force: bool = False,
    dry_run: bool = False,
    jobs: int | None = None,
) -> Steps[Report]:
    """Bring `targets` (steps or outputs; all by default) up to date, with `toolbox` added to the standard one.

    `force` runs the targets even if they are fresh. The report's `details["steps"]` says what became of each step,
    and each finding's `details["step"]` names its own. A faulty pipeline raises `BadInput` before anything runs.
    """
    if jobs is not None and jobs < 1:
        raise BadInput(f"{jobs} steps at once is too few; give 1 or more.")
    toolbox = STANDARD | (toolbox or Toolbox())
    plans = plan(pipeline, toolbox, targets)
    declared = {pipeline.folder / output for step in pipeline.steps for output in step.outputs}
    receipts = Receipts(pipeline, toolbox)

    def settle(planned: PlannedStep, earlier: list[Outcome]) -> Steps[Outcome]:
        name = planned.step.name
        for outcome in earlier:
            if outcome.status in ("refused", "blocked"):
                return Outcome(name, "blocked", f"it needs {outcome.name}, which was {outcome.status}")
        recipe = receipts.recipe(planned)
        reason, findings = receipts.review(planned.step, recipe)
        if force and (not targets or planned.named):
            reason = "it was forced"
        if pending := [outcome.name for outcome in earlier if outcome.status == "would_run"]:
            reason = reason or f"if {pending[0]} changes its outputs"
        if reason is None:
            return Outcome(name, "skipped", "its inputs, command and outputs match its receipt", findings)
        if dry_run:
            return Outcome(name, "would_run", reason)
        return (yield from Attempt(pipeline, toolbox, receipts, planned).steps(recipe, reason, declared))

    with ExitStack() as stack:
        if not dry_run:
            _become_sole_runner(pipeline, stack)
            stack.callback(receipts.digests.save)
            output_backups.recover(pipeline)
        outcomes = yield from _in_order(plans, settle, jobs or cores())
    findings = tuple(finding for outcome in outcomes for finding in outcome.findings)
    return Report(findings, details={"steps": [outcome.to_json() for outcome in outcomes]})


def _become_sole_runner(pipeline: Pipeline, stack: ExitStack) -> None:
    for output in (output for step in pipeline.steps for output in step.outputs):
        require_outside_versions(pipeline.folder / output)
    make_folder(pipeline.state)
    try:
        stack.enter_context(locked(pipeline.state / "lock", wait_seconds=0))
    except Busy:
        raise BadInput(f"{pipeline.name} is already running in {pipeline.folder}. Wait for it to end.") from None


def _in_order(
    plans: dict[str, PlannedStep], settle: Callable[[PlannedStep, list[Outcome]], Steps[Outcome]], jobs: int
) -> Steps[list[Outcome]]:
    """The outcomes, in the order of `plans`."""
    order = graphlib.TopologicalSorter({name: planned.after for name, planned in plans.items()})
    order.prepare()
    outcomes: dict[str, Outcome] = {}
    ready: deque[str] = deque()
    active: dict[str, Steps[Outcome]] = {}
    with ExitStack() as stack:
        while order.is_active():
            ready.extend(order.get_ready())
            while ready and len(active) < jobs:
                planned = plans[ready.popleft()]
                work = settle(planned, [outcomes[name] for name in planned.after])
                active[planned.step.name] = stack.enter_context(closing(work))
            for name, work in list(active.items()):
                try:
                    progress = next(work)
                except StopIteration as done:
                    outcomes[name] = outcome = done.value
                    del active[name]
                    order.done(name)
                    yield Progress(f"{name}: {outcome.status}", len(outcomes) / len(plans), outcome.findings)
                else:
                    yield Progress(f"{name}: {progress.label}", (len(outcomes) + progress.fraction) / len(plans))
    return [outcomes[name] for name in plans]
