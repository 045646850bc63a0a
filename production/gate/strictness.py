"""The strict gate, which refuses warnings."""

from dataclasses import replace

from ...core.findings import Finding, Report
from ...core.limits import Limits


def strictly(report: Report, limits: Limits) -> Report:
    """A waiver still excuses: it is how a strict pipeline lets one known fault through, with its reason."""
    findings = tuple(_refused(each, limits) if _is_unexcused(each) else each for each in report.findings)
    return replace(report, findings=findings, details={**report.details, "strict": True})


def _is_unexcused(finding: Finding) -> bool:
    return finding.status == "warning" and "waiver" not in finding.details


def _refused(warning: Finding, limits: Limits) -> Finding:
    refusal = replace(warning, status="refused")
    if waiver := next((each for each in limits.waivers_for(warning.subject) if each.covers(refusal)), None):
        return waiver.excuse(refusal)
    return replace(refusal, cause=f"{warning.cause} A strict run refuses this warning.".lstrip())
