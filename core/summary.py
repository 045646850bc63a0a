"""A report as people read it: each finding once, the most urgent first, with its figures in words."""

import math
from collections import Counter
from collections.abc import Iterable

from .entries import entries_of
from .findings import STATUSES, Finding, Report, Status
from .limits import Waiver

# Names of a report's attachments.
THUMBNAIL = "thumbnail.png"
MARKS = "marks.json"
COVER = "cover.jpg"
PLAYBLAST = "playblast.mp4"

# Of a finding's worst frame.
VIEWS = {"shot": "through the shot's camera", "close": "close up"}


def faces_name(finding: Finding) -> str:
    return f"{finding.check} {finding.frame} {finding.subject}.npz"


def picture_name(finding: Finding, view: str) -> str:
    return f"{finding.check} {finding.frame} {finding.subject} {view}.jpg"


def readable(findings: Iterable[Finding]) -> list[Finding]:
    """Without each finding that the next stage only repeats.

    Within a status, causes stay ahead of their effects. Faults that the camera weighs come last, the largest first.
    """
    last = {
        (each.check, each.subject, each.status, each.unit, str(each.details.get("scene"))): each for each in findings
    }
    return sorted(last.values(), key=_urgency)


def _urgency(finding: Finding) -> tuple[int, bool, float]:
    pixels = finding.details.get("pixels")
    return STATUSES.index(finding.status), finding.check != "held_frame", -math.inf if pixels is None else -pixels


def headline_findings(report: Report) -> list[Finding]:
    """Those that need attention, and of each plotted check that passed, the one nearest to its limit.

    An assembly has only its worst.
    """
    findings = [entry.lead for entry in entries_of(readable(report.findings))]
    passes = sorted((each for each in findings if each.status == "passed" and "plot" in each.details), key=share)
    return [each for each in findings if each.status != "passed"] + list({each.check: each for each in passes}.values())


def share(finding: Finding) -> float:
    """How much of its limit a figure uses."""
    return finding.measured / finding.limit if finding.measured and finding.limit else 0.0


def bad_frames(finding: Finding) -> list[tuple[int, int]]:
    """The first and the last frame of each run past the limit. A fault that lists none has its worst frame."""
    if isinstance(runs := finding.details.get("bad_frames"), list) and runs:
        return [(first, last) for first, last in runs]
    is_fault = finding.status in ("refused", "warning")
    return [(finding.frame, finding.frame)] if is_fault and finding.frame is not None else []


def title_of(check: str) -> str:
    return check.replace("_", " ").title()


def status_word(status: Status) -> str:
    return status.replace("_", " ")


def figure(value: float | None, unit: str | None) -> str:
    if value is None:
        return ""
    if not math.isfinite(value):
        return "not finite"
    return f"{f'{value:.3f}' if isinstance(value, float) else value} {unit or ''}".rstrip()


def against_limit(finding: Finding) -> str:
    """Such as "3.044 mm, limit 3 mm"."""
    limit = "" if finding.limit is None else f"limit {finding.limit:g} {finding.unit or ''}".rstrip()
    return ", ".join(filter(None, (figure(finding.measured, finding.unit), limit)))


def verdict(report: Report) -> str:
    if report.version and report.details.get("take"):
        return f"Stored the take {report.version}"
    return f"Committed {report.version}" if report.version else status_phrase(report)


def status_phrase(report: Report) -> str:
    """The status, with the `caveat` that nobody who reads only the verdict may miss."""
    caveat = report.details.get("caveat")
    return report.status.capitalize() + (f", but {caveat}" if caveat else "")


def tally(findings: Iterable[Finding]) -> str:
    """Such as "2 refused, 11 passed"."""
    counts = Counter(finding.status for finding in findings)
    words = {
        status: "warnings" if status == "warning" and counts[status] > 1 else status_word(status) for status in counts
    }
    return ", ".join(f"{counts[status]} {words[status]}" for status in STATUSES if counts[status])


def savings(report: Report) -> list[str]:
    """Sentences on the frames that did not have to be simulated, and on those that wait for the next commit."""
    details = report.details
    lines = [
        f"Kept frames {own['first']}-{own['last']} of {subject} from {own['origin']}, and simulated the rest."
        for subject, own in details.get("kept", {}).items()
    ]
    if details.get("kept_mb") and (details.get("baked") or details.get("reused")):
        lines.append(f"The bake is kept for the next commit, in {details['kept_mb']:,g} MB.")
    return lines


def waivers_of(report: Report) -> list[Waiver]:
    """Every waiver that was in force, whether or not it was needed."""
    limits = report.details.get("limits")
    return [Waiver(**each) for each in limits.get("waivers", ())] if isinstance(limits, dict) else []
