"""A solve from end to end: search in one Blender, judge the saved result in another, and only then hand it over."""

import shutil
from contextlib import closing, suppress
from pathlib import Path

from ...cache_io.names import cache_folder, frames_in
from ...core.errors import Failure
from ...core.files import File, sha256
from ...core.findings import Finding, Report
from ...core.messages import unstructure
from ...core.progress import Progress, Steps, portion
from ...core.scratch import scratch
from ..gate.options import DEFAULTS, Options
from ..gate.renaming import take_name
from ..gate.rewrite import output_path
from ..gate.sources import Source, as_source
from ..store.swap import replacement, swap_in
from ..workers.launch import Standby, run_job
from .evidence import Evidence, review_finding
from .messages import BakeMove, FilmMoves, Proposed, ReadCharacter, ReopenMove, SearchMove
from .request import Request


def solve(scene: File, output: File, request: Request, options: Options = DEFAULTS) -> Steps[Report]:
    """Write the scene with its character moved to `output`, unless that is refused. Evidence goes beside `output`."""
    source, target = as_source(scene), output_path(output)
    with replacement(target) as candidate:
        evidence = Evidence.beside(target)
        report = yield from prove(source, candidate, evidence, request, options)
        if report.refusals:
            return evidence.conclude(report)
        yield from take_name(candidate, target, evidence.folder, options)
        swap_in(target, replaced=frames_in(cache_folder(source.path)).keys())
    return evidence.conclude(report, output=target, output_sha256=sha256(target))


def prove(source: Source, candidate: Path, evidence: Evidence, request: Request, options: Options) -> Steps[Report]:
    """Save the moved scene as `candidate`, and judge it. Bad input and a cancel leave no evidence behind."""
    try:
        return (yield from _judged(source, candidate, evidence, request, options))
    except Failure:
        raise  # its logs are wanted
    except BaseException:
        shutil.rmtree(evidence.folder, ignore_errors=True)
        with suppress(OSError):
            evidence.folder.parent.rmdir()
        raise


def read_character(scene: Source | File, request: Request, options: Options = DEFAULTS) -> Steps[Report]:
    """What the solver finds in the rig and in its performance, without solving."""
    source = as_source(scene)
    with scratch() as work:
        copy = work / source.path.name
        handed = yield from source.hand_over(copy, work)
        job = ReadCharacter(handed.blend, copy, request, options.scripts)
        found, refusals = yield from run_job(job, work, options.allowance)
    return Report(refusals, details=unstructure(found) or {})


def _judged(source: Source, candidate: Path, evidence: Evidence, request: Request, options: Options) -> Steps[Report]:
    judged = 0.2 if request.render else 0.7 if request.bake else 1.0
    filmed = 0.9 if request.bake else 1.0
    handed = yield from source.hand_over(candidate, evidence.logs)
    with closing(Standby(ReopenMove, evidence.logs, options.allowance)) as fresh:
        search = SearchMove(handed.blend, source.path, candidate, evidence.folder, request, options.scripts)
        searched = yield from portion(fresh.beside(run_job(search, evidence.logs, options.allowance)), 0, 0.7 * judged)
        findings, proposed = searched.findings, searched.proposed
        details = {"scene": source.path, "source_sha256": searched.source_sha256, **(unstructure(proposed) or {})}
        yield Progress("Judged before saving", 0.7 * judged, Report(findings).refusals)
        if not proposed:
            return Report(findings, details=details)
        if not Report(findings).refusals:
            reopening = fresh.run(ReopenMove(candidate, evidence.folder, proposed, options.scripts))
            findings += yield from portion(reopening, 0.7 * judged, judged)
    if searched.render:
        film = FilmMoves(candidate, evidence.folder, proposed, options.scripts)
        rendered = yield from portion(run_job(film, evidence.logs, options.allowance), judged, max(judged, filmed))
        details["render"] = unstructure(rendered)
    if request.bake and not Report(findings).refusals:
        baking = _baked(candidate, evidence, proposed, options)
        details["action"], again = yield from portion(baking, filmed if searched.render else judged, 1)
        findings = (*searched.findings, *again)
    if not Report(findings).refusals:
        findings += (review_finding(proposed.character.rig),)
    return Report(findings, details=details)


def _baked(
    candidate: Path, evidence: Evidence, proposed: Proposed, options: Options
) -> Steps[tuple[str, tuple[Finding, ...]]]:
    """The action's name, and the findings on the file that has it. It is judged just as the layer was."""
    bake = BakeMove(candidate, proposed.character.rig, options.scripts)
    action = yield from portion(run_job(bake, evidence.logs, options.allowance), 0, 0.5)
    reopen = ReopenMove(candidate, evidence.folder, proposed, options.scripts)
    return action, (yield from portion(run_job(reopen, evidence.logs / "baked", options.allowance), 0.5, 1))
