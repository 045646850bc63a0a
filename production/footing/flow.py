"""A solve from end to end: search in one Blender, judge the saved result in another, and only then hand it over."""

import shutil
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...cache_io.names import cache_folder, frames_in
from ...core.errors import Failure
from ...core.files import File, sha256
from ...core.findings import Finding, Report
from ...core.progress import Progress, Steps, portion
from ...core.scratch import scratch
from ..gate.options import DEFAULTS, Options
from ..gate.renaming import take_name
from ..gate.rewrite import output_path
from ..gate.sources import Source, as_source
from ..store.swap import replacement, swap_in
from ..workers.job import Job
from ..workers.launch import Standby, run_function
from .evidence import Evidence, review_finding
from .request import Request

_JOBS = "production.footing.jobs"


@dataclass(frozen=True)
class Reopen(Job[dict[str, Any]], function=".jobs:reopen"):
    candidate: Path
    folder: Path
    scripts: bool
    digest: str
    proposal: Any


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
        arguments = {"blend": handed.blend, "candidate": copy, "request": request.to_json(), "scripts": options.scripts}
        answer = yield from run_function(f"{_JOBS}:read", arguments, work, name="read", allowance=options.allowance)
    return Report.from_json(answer)


def _judged(source: Source, candidate: Path, evidence: Evidence, request: Request, options: Options) -> Steps[Report]:
    common = {"candidate": candidate, "folder": evidence.folder, "scripts": options.scripts}

    def job(name: str, **arguments: object) -> Steps[dict[str, Any]]:
        return run_function(
            f"{_JOBS}:{name}", common | arguments, evidence.logs, name=name, allowance=options.allowance
        )

    judged = 0.2 if request.render else 1.0
    handed = yield from source.hand_over(candidate, evidence.logs)
    with closing(Standby(Reopen, evidence.logs, options.allowance)) as fresh:
        search = fresh.beside(job("search", blend=handed.blend, request=request.to_json()))
        live = Report.from_json((yield from portion(search, 0, 0.7 * judged)))
        findings, details = live.findings, {"scene": source.path, **live.details}
        digest = details.get("protocol_sha256")
        yield Progress("Judged before saving", 0.7 * judged, live.refusals)
        if not live.refusals:
            reopening = fresh.run(Reopen(candidate, evidence.folder, options.scripts, str(digest), details["proposal"]))
            reopened = yield from portion(reopening, 0.7 * judged, judged)
            findings += tuple(map(Finding.from_json, reopened["findings"]))
    if request.render and digest:
        details["render"] = yield from portion(job("film", digest=digest, methods=details["methods"]), judged, 1)
    if not Report(findings).refusals:
        findings += (review_finding(details["character"]["rig"]),)
    return Report(findings, details=details)
