"""Find the Fix: try settings in takes side by side, and keep the cheapest take that passes."""

import time
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...core import summary
from ...core.files import remove_tree
from ...core.findings import Finding, Report
from ...core.processes import cores
from ...core.progress import Progress, Steps, portion, relayed, together
from ...core.solver_settings import Solver
from ..gate.capacity import require_room
from ..gate.options import Options, Treatment
from ..gate.prove import prove
from ..gate.sources import Source
from ..workers.launch import run_job
from .candidates import candidates
from .takes import ReadSolvers, Take, in_words, latest, objections

_MOST_AT_ONCE = 4  # each take is two processes, with a copy of the scene and its caches


@dataclass
class Tuning:
    """`best` has every fix that was found, and `unfixed` says of each other fault why it has none."""

    first: Take  # the scene as it is
    best: Take
    faults: list[Finding]
    tried: list[tuple[Take, list[Finding]]] = field(default_factory=list)  # each with the objections to it
    unfixed: list[Finding] = field(default_factory=list)


def find_fix(
    source: Source, is_wanted: Callable[[Finding], bool], work: Path, options: Options, jobs: int | None = None
) -> Steps[Tuning]:
    """Cure the wanted refusals and warnings, one simulation after another. Nothing outside `work` changes."""
    require_room(source.path, work, options.allowance)
    as_it_is = Treatment(export=True, past_refusals=True)
    first = yield from portion(_take(source, as_it_is, work / "first", options), 0, 0.15, "As it is: ")
    found = (each for each in summary.readable(first.report.findings) if each.status in ("refused", "warning"))
    tuning = Tuning(first, first, list(filter(is_wanted, found)))
    if not tuning.faults:
        return tuning

    reading = ReadSolvers(first.folder / "candidate" / source.path.name, options.scripts)
    solvers = yield from portion(run_job(reading, work / "logs", options.allowance), 0.15, 0.15)
    behind = [(fault, _behind(fault, solvers)) for fault in tuning.faults]
    no_solver = "It comes from no cloth or rigid body that can be baked here, so there is no setting to try."
    tuning.unfixed += [_no_fix(fault, no_solver) for fault, solver in behind if not solver]
    solvers = [each for each in solvers if any(solver is each for _, solver in behind)]
    for number, solver in enumerate(solvers):
        own = [fault for fault, other in behind if other is solver]
        search = _search(tuning, solver, own, source, work / str(number), options, jobs or min(cores(), _MOST_AT_ONCE))
        share = 0.85 / len(solvers)
        yield from portion(search, 0.15 + number * share, 0.15 + (number + 1) * share)
    return tuning


def _search(
    tuning: Tuning, solver: Solver, faults: list[Finding], source: Source, work: Path, options: Options, jobs: int
) -> Steps[None]:
    """A take is dropped as soon as a cheaper one has passed. One that passes waits for all that are cheaper."""
    start = tuning.best
    if not objections(start.report, start.report, faults):
        return  # the fix of another simulation has cured it
    old = {*solver.own} - {*start.proof.prepared.fresh}
    is_stale = any(each.repair == "rebake" and each.subject in old for each in start.report.refusals)
    changes = [()] * is_stale + candidates(solver, {each.check for each in faults})
    rebake = (*(start.treatment.rebake if isinstance(start.treatment.rebake, tuple) else ()), solver.subject)
    judged: dict[int, tuple[Take, list[Finding]]] = {}

    def attempt(rank: int) -> Steps[None]:
        treatment = replace(start.treatment, settings=start.treatment.settings + changes[rank], rebake=rebake)
        taking = _take(source, treatment, work / str(rank), options)
        with closing(taking):
            while all(against for cheaper, (_, against) in judged.items() if cheaper < rank):
                try:
                    progress = next(taking)
                except StopIteration as done:
                    judged[rank] = done.value, objections(done.value.report, start.report, faults)
                    break
                yield Progress(f"Take {rank + 1} of up to {len(changes)}: {progress.label}", progress.fraction)
        if rank not in judged or judged[rank][1]:
            remove_tree(work / str(rank))

    yield from together([attempt(rank) for rank in range(len(changes))], jobs)
    tried = [judged[rank] for rank in sorted(judged)]
    tuning.tried += tried
    if cheapest := next((take for take, against in tried if not against), None):
        tuning.best = cheapest
    else:
        tuning.unfixed += [_no_fix(fault, _none_passes(fault, tried)) for fault in faults]


def _take(source: Source, treatment: Treatment, folder: Path, options: Options) -> Steps[Take]:
    """Its early findings are kept back: they are not the open scene's."""
    started = time.monotonic()
    proving = prove(source, folder / "candidate" / source.path.name, folder, replace(options, repair=False), treatment)
    proof = yield from relayed(proving, lambda progress: replace(progress, findings=()))
    return Take(treatment, proof, folder, time.monotonic() - started)


def _behind(fault: Finding, solvers: Collection[Solver]) -> Solver | None:
    """The simulation that is the finding's subject, or else the last of those that move it."""
    following = [each for each in solvers if fault.subject in each.followers]
    return next((each for each in solvers if fault.subject in each.own), following[-1] if following else None)


def _none_passes(fault: Finding, tried: list[tuple[Take, list[Finding]]]) -> str:
    def distance(entry: tuple[Take, list[Finding]]) -> tuple[bool, int, float]:
        return any(each.status == "refused" for each in entry[1]), len(entry[1]), max(map(summary.share, entry[1]))

    if not tried:
        return "Its settings are as high as they go."
    take, against = min(tried, key=distance)
    left = latest(Report(tuple(against)), fault) or against[0]
    nearest = in_words(take.treatment.settings)
    return f"None of {len(tried)} takes passes. The nearest was {nearest} With that: {left.cause}"


def _no_fix(fault: Finding, why: str) -> Finding:
    subject = f"{summary.title_of(fault.check)} of {fault.subject}"
    cause = f"No fix was found for {subject}. {why}"
    return Finding("no_fix", "refused", subject, cause=cause, fix="Look at the animation and the colliders.")
