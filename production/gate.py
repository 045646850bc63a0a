"""The gate: a scene goes in, and a candidate comes out with the findings of both its playbacks."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ..checks import replay
from ..checks.catalogue import all_checks, judge, needed_tracks
from ..checks.findings import Finding, Report
from ..checks.limits import Limits
from ..checks.progress import Progress, Steps, portion
from ..checks.project import project_limits, unknown_limits
from ..checks.recording import Recording
from .pictures.attachments import illustrated
from .processes import Allowance
from .sources import Source
from .workers import run_job


@dataclass(frozen=True)
class Options:
    """`scripts` lets the file's own Python run. `allowance` is for each worker."""

    repair: bool = False
    scripts: bool = False
    allowance: Allowance = field(default_factory=Allowance)


DEFAULTS = Options()


@dataclass(frozen=True)
class Task:
    """What to do to the scene before it is judged, and by which checks: None for all."""

    hold: bool = False
    rebake: Collection[str] | bool = False
    bake_unbaked: bool = True
    checks: Collection[str] | None = None
    export: bool = False  # also list the files of the new bakes, for an open scene to adopt
    project: Mapping[str, Any] = field(default_factory=Limits().to_json)  # the limits of `stagecheck.toml`


@dataclass(frozen=True)
class Proof:
    """`playback` is the recording of the reopened candidate, if it came that far."""

    report: Report
    limits: Limits
    playback: Recording | None = None
    exported: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # subject -> frame -> file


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
    task = replace(task, project=project_limits(source.path).to_json())
    handed = yield from portion(source.hand_over(candidate, work), 0, 0.1)
    live = yield from portion(_prepare(handed.blend, source.path.parent, candidate, work, options, task), 0.1, 0.7)
    if options.repair and (repair := _repair_for(live, task)):
        live = yield from portion(_repaired(live, candidate, work, options, repair), 0.4, 0.7, "Repairing: ")
    yield Progress("Judging", 0.7, live.findings)

    details = {"scene": source.path, "limits": live.limits.to_json()}
    details["checks"] = [check.id for check in all_checks(task.checks)]
    details |= {key: live.answer[key] for key in ("blender", "found", "baked", "repairs")}
    if (report := Report((*live.findings, *unknown_limits(live.limits)), details=details)).refusals:
        return Proof(illustrated(report, live.recording), live.limits, exported=live.answer["exported"])

    reopened = yield from portion(play(candidate, work, options, task.checks), 0.7, 1, "Reopened: ")
    findings = judge(reopened, live.limits, task.checks)
    if reopened.has("objects"):
        differences = [replay.differences(live.recording, reopened)]
        if handed.seen:
            differences.append(replay.differences(handed.seen, reopened, {*handed.unseen, *live.answer["changed"]}))
        findings += tuple(replay.compare(differences, reopened, live.limits))
    yield Progress("Judging", 1, findings)
    report = illustrated(replace(report, findings=report.findings + findings), reopened)
    return Proof(report, live.limits, reopened, live.answer["exported"])


def play(blend: Path, work: Path, options: Options, checks: Collection[str] | None = None) -> Steps[Recording]:
    """Record a saved file in a fresh process."""
    arguments = {"candidate": blend, "work": work, "tracks": needed_tracks(checks), "scripts": options.scripts}
    return Recording(Path((yield from _job("reopen", arguments, work, options))))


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
    both = {key: list(dict.fromkeys([*before.answer[key], *after.answer[key]])) for key in ("baked", "changed")}
    return replace(after, answer={**after.answer, **both})


def _job(name: str, arguments: Mapping[str, Any], work: Path, options: Options) -> Steps[Any]:
    job = f"production.worker.gate:{name}"
    return run_job(job, arguments, work / "logs", name=name, allowance=options.allowance)
