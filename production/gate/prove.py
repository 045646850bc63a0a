"""The gate: a scene goes in, and a candidate comes out with the findings of both its playbacks."""

from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ...checks.catalogue import all_checks, judge, unjudged
from ...checks.limit_warnings import unknown_limits
from ...core.findings import Finding, Report
from ...core.progress import Steps
from ...core.recording import Recording
from ..reports.attachments import with_marks
from .candidate import Candidate
from .messages import Prepared
from .options import WHOLE, Options, Treatment
from .sources import Source


@dataclass(frozen=True)
class Proof:
    """`playback` is the recording of the reopened candidate, if it came that far."""

    report: Report
    prepared: Prepared
    playback: Recording | None = None


def prove(source: Source, path: Path, work: Path, options: Options, asked: Treatment = WHOLE) -> Steps[Proof]:
    """The candidate is saved as `path`. The source is never changed. Recordings and logs go in `work`."""
    with closing(Candidate(source, path, work, options, asked)) as candidate:
        live = yield from candidate.bake_and_record()
        findings = judge(live, candidate.limits, asked.checks)

        if options.repair and (repair := _repair_for(findings, candidate.prepared, asked)):
            live = yield from candidate.repair_and_record(repair)
            findings = judge(live, candidate.limits, asked.checks)

        silent = (check for check in all_checks(asked.checks) if all(each.check != check.id for each in findings))
        findings += (*unjudged(silent, candidate.limits), *unknown_limits(candidate.limits))
        if Report(findings).refusals and not asked.past_refusals:
            return Proof(_report(findings, candidate, live), candidate.prepared)

        reopened = yield from candidate.reopen_and_record(known=findings)
        findings += judge(reopened, candidate.limits, asked.checks, compared_with=candidate.earlier_playbacks)
        return Proof(_report(findings, candidate, reopened), candidate.prepared, reopened)


def _repair_for(findings: tuple[Finding, ...], prepared: Prepared, asked: Treatment) -> Treatment | None:
    """The repairs that the refusals ask for. Baking again what has just been baked would cure nothing."""
    refusals = Report(findings).refusals
    rebake = {each.subject for each in refusals if each.repair == "rebake"} - set(prepared.fresh)
    hold = any(each.repair == "hold" for each in refusals)
    return replace(asked, hold=hold, rebake=tuple(sorted(rebake))) if hold or rebake else None


def _report(findings: tuple[Finding, ...], candidate: Candidate, recording: Recording) -> Report:
    prepared = candidate.prepared
    details = {
        "scene": candidate.source.path,
        "limits": prepared.limits.to_json(),
        "checks": [
            check.id for check in all_checks(candidate.treatment.checks) if not prepared.limits.is_off(check.id)
        ],
        **{field: getattr(prepared, field) for field in ("blender", "found", "baked", "reused", "repairs")},
        "kept": {subject: asdict(kept) for subject, kept in prepared.kept.items()},
    }
    return with_marks(Report(findings, details=details), recording)
