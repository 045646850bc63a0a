"""A receipt says what a step was made from and what it made. Only a matching one lets it be skipped."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ... import __version__
from ...checks import stale_output
from ...core.files import write_json
from ...core.findings import Finding
from .digests import Digests
from .model import Pipeline, Step
from .plan import PlannedStep
from .toolbox import Toolbox

FORMAT = 1


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a step's result and its verdict."""

    command: str
    tool: str | None
    gates: str
    inputs: Mapping[str, str | None]


class Receipts:
    def __init__(self, pipeline: Pipeline, toolbox: Toolbox) -> None:
        self._folder, self._toolbox = pipeline.folder, toolbox
        self._receipts = pipeline.state / "receipts"
        self.digests = Digests(pipeline.state / "hashes.json")

    def recipe(self, planned: PlannedStep) -> Recipe:
        step = planned.step
        revision = [__version__, self._toolbox.builtins[step.builtin].revision] if step.builtin else None
        gates = [[asdict(gate), self._toolbox.gates[gate.kind].revision] for gate in step.gates]
        return Recipe(
            _canonical([step.command or step.builtin, step.options, step.env, step.inputs, step.outputs, revision]),
            self.digests.of(Path(planned.tool)) if planned.tool else None,
            _canonical([step.ok_exit, gates]),
            self._hashes(planned.reads),
        )

    def review(self, step: Step, recipe: Recipe) -> tuple[str | None, tuple[Finding, ...]]:
        """Why the step must run; or None if it is fresh, and the findings that it passed with."""
        try:
            receipt = json.loads(self._path(step).read_bytes())
            reason = self._difference(step, recipe, receipt)
            return reason, () if reason else tuple(map(Finding.from_json, receipt["findings"]))
        except FileNotFoundError:
            return "it has not run before", ()
        except (ValueError, KeyError, TypeError, AttributeError):
            return "its receipt is damaged", ()

    def _difference(self, step: Step, recipe: Recipe, receipt: dict[str, Any]) -> str | None:
        if receipt["format"] != FORMAT:
            return "its receipt is from another version of Stagecheck"
        if receipt["state"] != "passed":
            return f"its last run was {receipt['state']}"
        for part, words in (("command", "its command"), ("tool", "its tool"), ("gates", "its gates")):
            if receipt[part] != getattr(recipe, part):
                return f"{words} changed"
        for role, hashes in (("input", recipe.inputs), ("output", self._hashes(step.outputs))):
            for path, digest in hashes.items():
                if digest is None or digest != receipt[f"{role}s"].get(path):
                    return f"its {role} {path} {'changed' if digest else 'is missing'}"
        return None

    def void(self, step: Step, state: str) -> None:
        """Record a run that is "interrupted" or "refused". One counts as interrupted until it has an end."""
        self._receipts.mkdir(parents=True, exist_ok=True)
        write_json(self._path(step), {"format": FORMAT, "state": state})

    def issue(self, step: Step, recipe: Recipe, findings: Iterable[Finding], used: Mapping[str, float | None]) -> None:
        # That an output was written is news of this run alone. What the gates measured holds while its hash does.
        lasting = [finding.to_json() for finding in findings if finding.check != stale_output.ID]
        made = {"outputs": self._hashes(step.outputs), "findings": lasting}
        write_json(self._path(step), {"format": FORMAT, "state": "passed", **asdict(recipe), **used, **made})

    def _hashes(self, paths: Iterable[str]) -> dict[str, str | None]:
        return {path: self.digests.of(self._folder / path) for path in paths}

    def _path(self, step: Step) -> Path:
        return self._receipts / f"{step.file_name}.json"


def _canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=str)
