"""Progress and reports, for a person at a terminal."""

import json
import shutil
import sys
import textwrap
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from ..core import summary
from ..core.clock import Clock
from ..core.entries import Entry, entries_of
from ..core.findings import Finding, Report
from ..core.progress import Progress

_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 5.0
_BAR = 20
_COUNTED = "Passes (--verbose lists them):"
_COLUMNS = ("status", "check", "subject", "stage", "frame", "measured", "limit")


@contextmanager
def progress_line() -> Iterator[Callable[[Progress], None]]:
    """Shows progress on standard error: one line that is redrawn on a terminal, an occasional line in a log.

    A terminal also gets the first refusal as soon as it is known.
    """
    live, clock = sys.stderr.isatty(), Clock()
    shown_at, has_warned = float("-inf"), False

    def show(progress: Progress) -> None:
        nonlocal shown_at, has_warned
        refusal = next((each for each in progress.findings if each.status == "refused"), None)
        if live and refusal and not has_warned:
            sys.stderr.write(f"{_clear()}First refusal: {printable(refusal.cause)}\n")
            has_warned = True
        if (now := time.monotonic()) - shown_at < (_REDRAW_SECONDS if live else _LOG_SECONDS):
            return
        shown_at = now
        clock.mark(now, progress.fraction)
        line = printable(f"{clock.fraction:4.0%} " + ", ".join(filter(None, (progress.label, clock.time_left()))))
        bar = f"[{'#' * round(clock.fraction * _BAR):.<{_BAR}}]{line}"
        sys.stderr.write(f"{_clear()}{bar[: shutil.get_terminal_size().columns - 1]}" if live else f"{line}\n")
        sys.stderr.flush()

    try:
        yield show
    finally:
        if live:
            sys.stderr.write(_clear())


def write(text: str) -> None:
    """Print a result, even to a terminal whose encoding lacks some of its letters."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def describe(report: Report) -> str:
    """A table of the problems, the cause and fix of each, a count of the passes, and the verdict."""
    findings = summary.readable(report.findings)
    entries = entries_of(findings)
    problems = [each.heading for each in entries if each.lead.status != "passed"]
    parts = [table(_COLUMNS, map(_row, problems))] if problems else []
    parts += [
        _explanation(each) for each in entries if each.is_glue or (each.lead.status != "passed" and each.lead.cause)
    ]
    parts += [printable(f"Repaired: {repair}") for repair in report.details.get("repairs", ())]
    parts += [_wrapped(lines)] if (lines := summary.savings(report)) else []
    parts += [printable(f"Waiver: {waiver}") for waiver in summary.waivers_of(report)]
    if passes := Counter(each.check for each in findings if each.status == "passed"):
        counts = ", ".join(f"{check} {count}" for check, count in passes.items())
        parts.append(_wrapped([f"{_COUNTED} {counts}."]))
    return "\n\n".join([*parts, _verdict(report, findings)])


def with_passes(description: str, report: Report) -> str:
    """The same text with a table of the passes in place of their count. The verdict stays last."""
    passes = [each for each in summary.readable(report.findings) if each.status == "passed"]
    passes.sort(key=lambda each: (each.check, -summary.share(each)))
    *before, last = (each for each in description.split("\n\n") if not each.startswith(_COUNTED))
    return "\n\n".join(filter(None, (*before, table(_COLUMNS, map(_row, passes)) if passes else "", last)))


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[printable(cell) for cell in row] for row in (heading, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        for line in lines
    )


def printable(text: str) -> str:
    """Names come from files: keep their control characters from steering the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def _clear() -> str:
    """Blanks the line with spaces, because the classic Windows console prints escape codes as they are."""
    return f"\r{' ' * (shutil.get_terminal_size().columns - 1)}\r"


def _width(text: str) -> int:
    """In a terminal's cells: Chinese and Japanese letters take two, and a separate accent none."""
    return sum(0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


def _row(finding: Finding) -> tuple[str, ...]:
    frame = "" if finding.frame is None else str(finding.frame)
    figures = (summary.figure(each, finding.unit) for each in (finding.measured, finding.limit))
    return summary.status_word(finding.status), finding.check, finding.subject, finding.stage, frame, *figures


def _explanation(entry: Entry) -> str:
    finding, is_many = entry.heading, len(entry.members) > 1
    lines = [f"{finding.check}{f', {finding.subject}' * is_many}: {finding.cause}"]
    lines += [f"  {other.subject}: {figures}" for other, figures in entry.others]
    lines += [f"Fix: {finding.fix}"] if finding.fix else []
    if is_many and (limit := entry.limit_to_pass):
        table = f"[subjects.{json.dumps(entry.subjects, ensure_ascii=False)}]"
        lines.append(f"If it is meant, put {finding.check} = {limit:g} under {table} in stagecheck.toml.")
    return _wrapped(lines)


def _wrapped(lines: Iterable[str]) -> str:
    width = min(shutil.get_terminal_size().columns, 120)
    wrap = textwrap.TextWrapper(width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    return "\n".join(wrap.fill(printable(line)) for line in lines)


def _verdict(report: Report, findings: Iterable[Finding]) -> str:
    verdict = ": ".join(filter(None, (report.status.capitalize(), summary.tally(findings)))) + "."
    if report.version and report.details.get("take"):
        return f"{verdict} Stored the take {report.version}; the accepted version is unchanged."
    return f"{verdict} The accepted version is now {report.version}." if report.version else verdict
