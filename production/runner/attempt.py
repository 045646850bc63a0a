"""Run one step: keep its outputs, do the work, measure what it left, then accept it or put the old ones back."""

import time
from collections.abc import Collection, Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from ...core.errors import BadInput, Failure, StagecheckError
from ...core.findings import Finding
from ...core.processes import Allowance, supervise
from ...core.progress import Progress, Steps
from . import output_backups
from .digests import files_in
from .model import Gate, Outcome, Pipeline
from .plan import PlannedStep
from .receipts import Receipts, Recipe
from .toolbox import Call, GateCall, Toolbox
from .watch import Watch


class Attempt:
    """One run of one step. Closing its `steps` ends the tool and restores the outputs."""

    def __init__(self, pipeline: Pipeline, toolbox: Toolbox, receipts: Receipts, planned: PlannedStep) -> None:
        self.pipeline, self.toolbox, self.receipts = pipeline, toolbox, receipts
        self.planned, self.step = planned, planned.step
        self.findings: list[Finding] = []
        self.used: dict[str, float | None] = {}
        self.error: Literal["bad_input", "failure"] | None = None
        self.call = Call(
            pipeline.folder,
            tuple(pipeline.folder / path for path in self.step.inputs),
            tuple(pipeline.folder / path for path in self.step.outputs),
            self.step.options,
            Allowance(self.step.time_limit or Allowance.seconds, self.step.memory_limit_mb, self.step.threads),
            pipeline.state / "logs" / f"{self.step.file_name}.log",
        )

    def steps(self, recipe: Recipe, reason: str, declared: Collection[Path]) -> Steps[Outcome]:
        started = time.monotonic()
        self.receipts.void(self.step, "interrupted")
        kept = output_backups.keep(self.pipeline, self.step)
        try:
            yield from self._make_and_measure(recipe, declared)
        except BaseException:
            output_backups.restore(self.pipeline, kept)
            raise
        seconds = time.monotonic() - started
        findings = tuple(replace(each, details={**each.details, "step": self.step.name}) for each in self.findings)
        log = self.call.log if self.call.log.exists() else None
        if refusal := self._refusal():
            output_backups.restore(self.pipeline, kept)
            self.receipts.void(self.step, "refused")
            return Outcome(self.step.name, "refused", refusal.cause, findings, seconds, log, self.error)
        output_backups.release(kept)
        self.receipts.issue(self.step, recipe, findings, {**self.used, "seconds": seconds})
        return Outcome(self.step.name, "ran", reason, findings, seconds, log)

    def _make_and_measure(self, recipe: Recipe, declared: Collection[Path]) -> Steps[None]:
        for path, digest in recipe.inputs.items():
            if digest is None:
                return self._refuse(f"Its input {path} does not exist.", "Check the step that should make it.")
        try:
            for file in (*self.call.outputs, self.call.log):
                file.parent.mkdir(parents=True, exist_ok=True)
            self.call.log.unlink(missing_ok=True)
            watches = [Watch(self.pipeline.folder, output, self.receipts.digests) for output in self.step.outputs]
            settled = time.monotonic() + max(watch.seconds_to_settle() for watch in watches)
            while time.monotonic() < settled:
                yield Progress("Starting")
                time.sleep(0.005)
            yield from self._command() if self.step.command else self._builtin()
        except (StagecheckError, OSError) as error:
            self.error = "bad_input" if isinstance(error, BadInput) else "failure"
            return self._refuse(str(error), "")
        if not self._refusal():
            self.findings += [watch.judge(declared) for watch in watches]
            for watch in watches:
                watch.unmark()
        if not self._refusal():
            self._check_declared_exit()
            for number, gate in enumerate(self.step.gates, 1):
                yield from self._measure(gate, number)
            self._check_inputs_stood_still(recipe)
        return None

    def _command(self) -> Steps[None]:
        assert self.planned.tool
        program, *arguments = self.step.command
        call = self.call
        receipt = yield from supervise(
            [self.planned.tool, *arguments], call.log, call.allowance, label=program, cwd=call.folder, env=self.step.env
        )
        self.used = {"exit_status": receipt.exit_status, "peak_memory_mb": receipt.peak_memory_mb}
        if receipt.stopped_for or receipt.exit_status not in self.step.ok_exit:
            self._refuse(f"{program} {receipt.ending}.{_last_line(call.log)}", f"Read its log, {call.log}.")

    def _builtin(self) -> Steps[None]:
        assert self.step.builtin
        result = yield from self._in_time(self.toolbox.builtins[self.step.builtin].run(self.call))
        if isinstance(result, list | tuple):
            self.findings += [each for each in result if isinstance(each, Finding)]

    def _measure(self, gate: Gate, number: int) -> Steps[None]:
        subject = gate.file or self.step.outputs[0]
        own = {"options": gate.options, "log": self.call.log.with_suffix(f".gate{number}.log")}
        call = GateCall(
            **{**vars(self.call), **own},
            kind=gate.kind,
            file=self.pipeline.folder / subject,
            subject=subject,
            minimum=gate.minimum,
            maximum=gate.maximum,
        )
        try:
            self.findings += yield from self._in_time(self.toolbox.gates[gate.kind].measure(call))
        except (StagecheckError, OSError) as error:
            cause = f"{subject} could not be measured. {error}"
            fix = f"Look at the refused file in {self.pipeline.state / 'refused' / self.step.file_name}."
            self.findings.append(Finding(gate.kind, "refused", subject, cause=cause, fix=fix))

    def _in_time(self, work: Any) -> Steps[Any]:
        """Drive a built-in or a gate to its result, within the step's time limit."""
        if not isinstance(work, Generator):
            return work
        deadline = time.monotonic() + self.call.allowance.seconds
        with closing(work):
            while time.monotonic() < deadline:
                try:
                    progress = next(work)
                except StopIteration as done:
                    return done.value
                yield progress
        raise Failure(f"It was stopped at its time limit, after {self.call.allowance.seconds:g} s.")

    def _check_declared_exit(self) -> None:
        """A tool that exits with an error may have died while writing, so its outputs must show more than a date."""
        if not (status := self.used.get("exit_status")):
            return
        ending = f"{self.step.command[0]} exited with status {status}"
        for name, path in zip(self.step.outputs, self.call.outputs, strict=True):
            if not any(file.stat().st_size for file in files_in(path)):
                self._refuse(f"{ending} and left {name} empty.", f"Read its log, {self.call.log}.")
        if not self.step.gates and not self._refusal():
            cause = f"{ending}, which is declared, but no gate measures what it wrote."
            self.findings.append(Finding("step", "warning", self.step.name, cause=cause, fix="Add a gate to the step."))

    def _check_inputs_stood_still(self, recipe: Recipe) -> None:
        for path, digest in self.receipts.recipe(self.planned).inputs.items():
            if digest != recipe.inputs[path]:
                cause = f"Its input {path} changed while it ran, so its outputs may come from the old one."
                self._refuse(cause, "Run it again. If the tool itself edits that file, give it a copy.")

    def _refuse(self, cause: str, fix: str) -> None:
        self.findings.append(Finding("step", "refused", self.step.name, cause=cause, fix=fix))

    def _refusal(self) -> Finding | None:
        return next((finding for finding in self.findings if finding.status == "refused"), None)


def _last_line(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 1000))
        text = file.read().decode(errors="replace").strip()
    return f" It ended with: {text.splitlines()[-1][:200]}" if text else ""
