"""Check a pipeline before anything runs, and work out what waits for what."""

import graphlib
import os
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from .model import Gate, Pipeline, Step
from .problems import Problems
from .toolbox import Toolbox


@dataclass(frozen=True)
class PlannedStep:
    """A step, everything it reads (its gates' files too), its program if it has one, and the steps it waits for."""

    step: Step
    reads: tuple[str, ...]
    tool: str | None
    after: tuple[str, ...]
    named: bool = False  # It is a target itself, and not just needed by one.


def plan(pipeline: Pipeline, toolbox: Toolbox, targets: Sequence[str] = ()) -> dict[str, PlannedStep]:
    """The steps that `targets` (steps or outputs) need, or all, in the pipeline's order. Raises `BadInput`."""
    problems = Problems()
    for name, count in Counter(step.name for step in pipeline.steps).items():
        if count > 1:
            problems.append(f'{count} steps are called "{name}"; give each its own name.')
    for step in pipeline.steps:
        _check_step(step, toolbox, problems)
    places = _Places(pipeline, problems)
    plans = {step.name: _planned(step, toolbox, places) for step in pipeline.steps}
    _check_order(plans, problems)
    wanted = _needed_by(targets, plans, places, problems) if targets else plans
    for planned in wanted.values():
        where = f'step "{planned.step.name}"'
        if planned.step.command and planned.tool is None:
            problems.append(f'{where}: the tool "{planned.step.command[0]}" is missing, or is not executable.')
        for path in planned.reads:
            if not places.makers(path) and not Path(os.path.realpath(pipeline.folder / path)).exists():
                problems.append(f"{where}: the input {path} does not exist, and no step makes it.")
    problems.raise_any(pipeline.name)
    return wanted


def _check_step(step: Step, toolbox: Toolbox, problems: Problems) -> None:
    where = f'step "{step.name}"'
    if bool(step.command) == bool(step.builtin):
        problems.append(f"{where} needs either a command or a builtin.")
    elif step.builtin and step.builtin in toolbox.builtins:
        problems.unknown(where, "option", step.options, toolbox.builtins[step.builtin].options)
    elif step.builtin:
        problems.unknown(where, "builtin", [step.builtin], toolbox.builtins)
    elif step.options:
        problems.append(f"{where}: only a builtin takes options; give a command its arguments.")
    if step.builtin and (step.env or step.ok_exit != (0,)):
        problems.append(f"{where}: only a command takes env and ok_exit.")
    if any(not name or "=" in name or "\0" in name for name in step.env):
        problems.append(f'{where}: a name in env is empty or holds "=".')
    if not step.outputs:
        problems.append(f"{where} has no outputs, so nothing could show that it worked.")
    for gate in step.gates:
        _check_gate(gate, step, toolbox, problems)


def _check_gate(gate: Gate, step: Step, toolbox: Toolbox, problems: Problems) -> None:
    where = f'step "{step.name}", gate "{gate.kind}"'
    if gate.file and not any(Path(gate.file).is_relative_to(output) for output in step.outputs):
        problems.append(f"{where}: {gate.file} is not an output of the step.")
    if gate.kind not in toolbox.gates:
        problems.unknown(f'step "{step.name}"', "gate", [gate.kind], toolbox.gates)
        return
    kind = toolbox.gates[gate.kind]
    problems.unknown(where, "figure", {**gate.minimum, **gate.maximum}, kind.figures)
    problems.unknown(where, "option", gate.options, kind.options)
    for option in kind.reads:
        if not isinstance(gate.options.get(option), str):
            problems.append(f'{where} needs options = {{ {option} = "a path" }}.')
    for figure, least in gate.minimum.items():
        if least > gate.maximum.get(figure, least):
            problems.append(f"{where}: the min of {figure} is above its max.")


class _Places:
    """Which step makes which path, however the path is spelt."""

    def __init__(self, pipeline: Pipeline, problems: Problems) -> None:
        self.folder = pipeline.folder
        self._real_folder = cache(lambda folder: os.path.realpath(self.folder / folder))
        self.which = cache(shutil.which)
        self._maker: dict[str, str] = {}
        self._makers_within: defaultdict[str, list[str]] = defaultdict(list)
        state = set(self._and_above(str(pipeline.state)))
        for step in pipeline.steps:
            for output in step.outputs:
                own, *above = self._and_above(output)
                if own in state:
                    problems.append(f'step "{step.name}": the output {output} holds the pipeline itself.')
                elif others := self.makers(output):
                    problems.append(f'step "{step.name}": {output} is also an output of step "{others[0]}".')
                else:
                    self._maker[own] = step.name
                    for folder in above:
                        self._makers_within[folder].append(step.name)

    def makers(self, path: str) -> list[str]:
        """The steps that write this path, a folder around it, or anything in it."""
        own, *above = self._and_above(path)
        found = [self._maker[each] for each in (own, *above) if each in self._maker] + self._makers_within.get(own, [])
        if not found and (link := self.folder / path).is_symlink() and not Path(os.path.realpath(link)).is_symlink():
            return self.makers(os.path.realpath(link))
        return found

    def _and_above(self, path: str) -> Iterator[str]:
        folder, name = os.path.split(os.path.normpath(path))
        place = os.path.normcase(os.path.normpath(self._real_folder(folder) + os.sep + name))
        while place:
            yield place
            place = place.rpartition(os.sep)[0]


def _planned(step: Step, toolbox: Toolbox, places: _Places) -> PlannedStep:
    reads = list(step.inputs)
    for gate in step.gates:
        options = (*kind.reads, *kind.may_read) if (kind := toolbox.gates.get(gate.kind)) else ()
        paths = [gate.options.get(option) for option in options]
        reads += [path for path in paths if isinstance(path, str) and path not in step.outputs]
    tool, after = None, [maker for path in reads for maker in places.makers(path)]
    if step.command and os.path.split(program := step.command[0])[0]:
        after += (makers := places.makers(program))
        tool = str(places.folder / program) if makers else places.which(str(places.folder / program))
    elif step.command:
        own = [str(places.folder / each) for each in step.env["PATH"].split(os.pathsep)] if "PATH" in step.env else []
        tool = places.which(program, path=os.pathsep.join(own) or None)
    return PlannedStep(
        step, tuple(dict.fromkeys(reads)), tool and str(Path(tool).absolute()), tuple(dict.fromkeys(after))
    )


def _check_order(plans: dict[str, PlannedStep], problems: Problems) -> None:
    try:
        graphlib.TopologicalSorter({name: planned.after for name, planned in plans.items()}).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        why = "a step cannot read its own output" if len(cycle) == 2 else "each reads what the one before it writes"
        problems.append(f"the steps form a cycle, {' -> '.join(cycle)}: {why}.")


def _needed_by(
    targets: Sequence[str], plans: dict[str, PlannedStep], places: _Places, problems: Problems
) -> dict[str, PlannedStep]:
    waiting, needed = [], set()
    for target in targets:
        waiting += (found := [target] if target in plans else places.makers(target))
        if not found:
            outputs = [output for planned in plans.values() for output in planned.step.outputs]
            problems.unknown("target", "step or output", [target], [*plans, *outputs])
    named = set(waiting)
    while waiting:
        if (name := waiting.pop()) not in needed:
            needed.add(name)
            waiting += plans[name].after
    return {name: replace(planned, named=name in named) for name, planned in plans.items() if name in needed}
