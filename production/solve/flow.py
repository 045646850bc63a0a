"""A solve from end to end: search in one Blender, judge the saved result in another, and only then hand it over."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from ...checks.errors import BadInput, Failure
from ...checks.findings import Finding, Report
from ...checks.progress import Steps, portion
from ...scene.blendfile import saved_with
from ..files import sha256
from ..workers import run_job
from .evidence import Evidence, review_finding
from .request import Request

_JOBS = "production.worker.footing.jobs"


def solve(blend: Path, output: Path, request: Request) -> Steps[Report]:
    """Write `blend` with its character moved to `output`, unless that is refused. Evidence goes beside `output`."""
    blend, output = blend.absolute(), output.absolute()
    saved_with(blend)
    if output.suffix.lower() != ".blend" or output.is_dir():
        raise BadInput(f"{output} is not the name of a .blend file.")
    output.parent.mkdir(parents=True, exist_ok=True)
    return (yield from prove(blend, request, Evidence.beside(output), output))


def prove(blend: Path, request: Request, evidence: Evidence, output: Path | None = None) -> Steps[Report]:
    """Find the correction and prove it. The report names the proposal that passed, and its evidence."""
    try:
        with tempfile.TemporaryDirectory(prefix="stagecheck-") as staging:
            candidate = (
                output.with_name(f".{evidence.folder.name}.{output.name}") if output else Path(staging, blend.name)
            )
            try:
                report = yield from _judged(blend, candidate, request, evidence)
                if output and not report.refusals:
                    candidate.replace(output)
            finally:
                candidate.unlink(missing_ok=True)
    except Failure:
        raise  # its logs are wanted
    except BaseException:
        _discard(evidence)
        raise
    written = output if output and not report.refusals else None
    details = {**report.details, "output": written, "output_sha256": written and sha256(written)}
    report = Report.from_json(Report(report.findings, details=details).to_json())
    evidence.write("report", report.to_json())
    return report


def read_character(blend: Path, request: Request) -> Steps[Report]:
    """What the solver finds in the rig and in its performance, without solving."""
    saved_with(blend)
    with tempfile.TemporaryDirectory(prefix="stagecheck-") as logs:
        arguments = {"blend": blend.absolute(), "request": request.to_json()}
        return Report.from_json((yield from run_job(f"{_JOBS}:read", arguments, Path(logs), name="read")))


def _judged(blend: Path, candidate: Path, request: Request, evidence: Evidence) -> Steps[Report]:
    def job(name: str, start: float, end: float, **arguments: object) -> Steps[dict]:  # type: ignore[type-arg]
        steps = run_job(f"{_JOBS}:{name}", {"folder": evidence.folder, **arguments}, evidence.logs, name=name)
        return portion(steps, start, end)

    judged = 0.3 if request.render else 1.0
    searched = yield from job("search", 0, 0.7 * judged, blend=blend, candidate=candidate, request=request.to_json())
    report = Report.from_json(searched)
    findings, details = list(report.findings), {**report.details, "evidence": evidence.folder}
    sealed = {"digest": details.get("protocol_sha256")}
    if not report.refusals:
        reopened = yield from job(
            "reopen", 0.7 * judged, judged, blend=candidate, proposal=details["proposal"], **sealed
        )
        findings += map(Finding.from_json, reopened["findings"])
    if request.render and details.get("methods"):
        details["render"] = yield from job("film", judged, 1, blend=blend, methods=details["methods"], **sealed)
    if not Report(tuple(findings)).refusals:
        findings.append(review_finding(details["character"]["rig"]))
    return Report(tuple(findings), details=details)


def _discard(evidence: Evidence) -> None:
    """Bad input and a cancelled solve leave nothing behind."""
    shutil.rmtree(evidence.folder, ignore_errors=True)
    with suppress(OSError):
        evidence.folder.parent.rmdir()
