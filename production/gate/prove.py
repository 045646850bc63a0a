"""The gate: a scene goes in, and a candidate comes out with the findings of both its playbacks."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ...cache_io.names import cache_folder
from ...checks import absolute_path, replay
from ...checks.catalogue import all_checks, judge, needed_tracks, unknown_limits
from ...core.findings import Finding, Report
from ...core.limits import Limits
from ...core.path_limit import require_short
from ...core.processes import Allowance
from ...core.progress import Ahead, Progress, Steps, portion
from ...core.project_file import project_limits
from ...core.recording import Recording
from ..reports.attachments import illustrated
from ..store.store import Store
from ..workers.launch import Arguments, run_job
from .sources import Handed, Source


@dataclass(frozen=True)
class Options:
    """`scripts` lets the file's own Python run. `allowance` is for each worker."""

    repair: bool = False
    scripts: bool = False
    allowance: Allowance = field(default_factory=Allowance)
    resimulate: bool = False  # compare every frame of every bake with a new simulation, whatever its record says


DEFAULTS = Options()
SAVED = "saved"  # appears in the work folder when the candidate can be reopened
LONGEST_RECORD = "logs/prepare.receipt.json"  # of the files that a version or a pack holds beside the scene's own
_CUMULATIVE = ("baked", "reused", "changed", "relative")  # what a repaired candidate owes to both of its preparations


@dataclass(frozen=True)
class Task:
    """What to do to the scene before it is judged, and by which checks: None for all."""

    hold: bool = False
    rebake: Collection[str] | bool = False
    bake_unbaked: bool = True
    checks: Collection[str] | None = None
    export: bool = False  # also list the files of the new bakes, for an open scene to adopt
    project: Mapping[str, Any] = field(default_factory=Limits().to_json)  # the limits of `stagecheck.toml`
    resimulate: bool = False
    accepted_bakes: Mapping[str, Any] = field(default_factory=dict)  # the records of the accepted version's bakes,
    accepted_caches: str = ""  # and their folder
    is_stored: bool = False  # the candidate is to become a version

    @property
    def is_whole(self) -> bool:
        """Whether this is a commit or its like, which runs every check and gathers every cache."""
        return self.checks is None


@dataclass(frozen=True)
class Proof:
    """`playback` is the recording of the reopened candidate, if it came that far."""

    report: Report
    limits: Limits
    playback: Recording | None = None
    exported: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # subject -> frame -> file
    bakes: Mapping[str, Any] = field(default_factory=dict)  # their records, for the manifest
    bodies: Path | None = None  # the rigid bodies' frames, for the next commit to reuse


@dataclass(frozen=True)
class _Prepared:
    recording: Recording
    limits: Limits
    findings: tuple[Finding, ...]
    answer: Mapping[str, Any]


def prove(source: Source, candidate: Path, work: Path, options: Options, task: Task = Task()) -> Steps[Proof]:
    """Bake, record and judge; save as `candidate`; reopen that in a fresh process, record, judge and compare.

    The source is never changed. Recordings and logs go in `work`.
    """
    require_short([candidate.parent / LONGEST_RECORD] if task.is_stored else [])
    task = _with_context(task, source.path, options)
    handed = yield from portion(source.hand_over(candidate, work), 0, 0.1)
    with ExitStack() as stack:
        reopening = stack.enter_context(closing(_reopening(candidate, work, options, task)))
        preparing = _prepare(handed.blend, source.path.parent, candidate, work, options, task)
        live = yield from portion(reopening.beside(preparing), 0.1, 0.8)
        if options.repair and (repair := _repair_for(live, task)):
            reopening.close()
            reopening = stack.enter_context(closing(_reopening(candidate, work / "repair", options, task)))
            repairing = _repaired(live, candidate, work, options, repair)
            live = yield from portion(reopening.beside(repairing), 0.45, 0.8, "Repairing: ")
        yield Progress("Judging", 0.8, live.findings)
        relative = {*handed.relative, *live.answer["relative"]}
        proof = _proof(source, replace(live, findings=absolute_path.without(live.findings, relative)), task)
        if proof.report.refusals:
            return replace(proof, report=illustrated(proof.report, live.recording))
        reopened = yield from portion(reopening.wait(), 0.8, 1, "Reopened: ")

    findings = absolute_path.without(judge(reopened, live.limits, task.checks), relative)
    findings += tuple(_replayed(handed, live, reopened))
    yield Progress("Judging", 1, findings)
    report = replace(proof.report, findings=proof.report.findings + findings)
    return replace(proof, report=illustrated(report, reopened), playback=reopened)


def play(
    blend: Path, work: Path, options: Options, checks: Collection[str] | None = None, *, early: bool = False
) -> Steps[Recording]:
    """Record a saved file in a fresh process. If started `early`, that waits for the sign that the file is saved."""
    arguments = {"candidate": blend, "work": work, "tracks": needed_tracks(checks), "scripts": options.scripts}

    def once_saved() -> Mapping[str, Any] | None:
        return None if early and not (work / SAVED).exists() else arguments

    return Recording(Path((yield from _job("reopen", once_saved, work, options))))


def _with_context(task: Task, working: Path, options: Options) -> Task:
    """Add what the worker needs to know from around the working file."""
    task = replace(task, project=project_limits(working).to_json(), resimulate=options.resimulate)
    store = Store.beside(working)
    # A reused bake is linked to the version's files, which an open scene must never adopt.
    if not task.is_whole or task.export or options.resimulate or (head := store.head()) is None:
        return task
    return replace(
        task, accepted_bakes=store.manifest(head).bakes, accepted_caches=str(cache_folder(store.blend(head)))
    )


def _reopening(candidate: Path, work: Path, options: Options, task: Task) -> Ahead[Recording]:
    """The fresh process starts at once, and opens the candidate as soon as that is saved."""
    return Ahead(play(candidate, work, options, task.checks, early=True), at_once=True)


def _proof(source: Source, live: _Prepared, task: Task) -> Proof:
    details = {"scene": source.path, "limits": live.limits.to_json()}
    details["checks"] = [check.id for check in all_checks(task.checks)]
    details |= {key: live.answer[key] for key in ("blender", "found", "baked", "reused", "repairs")}
    report = Report((*live.findings, *unknown_limits(live.limits)), details=details)
    bodies = Path(live.answer["bodies"]) if live.answer["bodies"] else None
    return Proof(report, live.limits, exported=live.answer["exported"], bakes=live.answer["bakes"], bodies=bodies)


def _replayed(handed: Handed, live: _Prepared, reopened: Recording) -> Iterator[Finding]:
    if reopened.has("objects"):
        differences = [replay.differences(live.recording, reopened)]
        if handed.seen:
            differences.append(replay.differences(handed.seen, reopened, {*handed.unseen, *live.answer["changed"]}))
        yield from replay.compare(differences, reopened, live.limits)


def _prepare(blend: Path, home: Path, candidate: Path, work: Path, options: Options, task: Task) -> Steps[_Prepared]:
    arguments = {
        "source": blend,
        "home": home,
        "candidate": candidate,
        "work": work,
        "scripts": options.scripts,
        "tracks": needed_tracks(task.checks),
        "task": asdict(task),
    }
    answer = yield from _job("prepare", arguments, work, options)
    recording, limits = Recording(Path(answer["recording"])), Limits.from_json(answer["limits"])
    return _Prepared(recording, limits, judge(recording, limits, task.checks), answer)


def _repair_for(live: _Prepared, task: Task) -> Task | None:
    """The repairs that the refusals ask for. Baking again what has just been baked would cure nothing."""
    refusals = [finding for finding in live.findings if finding.status == "refused"]
    rebake = {each.subject for each in refusals if each.repair == "rebake"} - set(live.answer["fresh"])
    hold = any(each.repair == "hold" for each in refusals)
    return replace(task, hold=hold, rebake=sorted(rebake)) if hold or rebake else None


def _repaired(before: _Prepared, candidate: Path, work: Path, options: Options, repair: Task) -> Steps[_Prepared]:
    after = yield from _prepare(candidate, candidate.parent, candidate, work / "repair", options, repair)
    both = {key: list(dict.fromkeys([*before.answer[key], *after.answer[key]])) for key in _CUMULATIVE}
    for key, other in (("baked", "reused"), ("reused", "baked")):
        both[key] = [subject for subject in both[key] if subject not in after.answer[other]]
    return replace(after, answer={**after.answer, **both})


def _job(name: str, arguments: Arguments, work: Path, options: Options) -> Steps[Any]:
    job = f"production.gate.jobs:{name}"
    return run_job(job, arguments, work / "logs", name=name, allowance=options.allowance)
