"""Progress and reports, for a person at a terminal."""

import shutil
import sys
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from ..checks.findings import STATUSES, Finding, Report
from ..checks.progress import Progress

_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 5.0


@contextmanager
def progress_line() -> Iterator[Callable[[Progress], None]]:
    """Shows progress on standard error: one line that is redrawn on a terminal, an occasional line in a log."""
    live = sys.stderr.isatty()
    shown_at = float("-inf")

    def show(progress: Progress) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at < (_REDRAW_SECONDS if live else _LOG_SECONDS):
            return
        shown_at = time.monotonic()
        line = printable(f"{progress.fraction:4.0%} {progress.label}")
        sys.stderr.write(f"\r\033[K{line[: shutil.get_terminal_size().columns - 1]}" if live else f"{line}\n")
        sys.stderr.flush()

    try:
        yield show
    finally:
        if live:
            sys.stderr.write("\r\033[K")


def write(text: str) -> None:
    """Print a result, even to a terminal whose encoding lacks some of its letters."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def describe(report: Report) -> str:
    """A table of findings, the cause and fix of each that needs attention, and the verdict."""
    findings = sorted(_last_stage(report.findings), key=lambda finding: STATUSES.index(finding.status))
    rows = [
        (each.status.replace("_", " "), each.check, each.subject, each.stage, _frame(each), *_figures(each))
        for each in findings
    ]
    parts = [table(("status", "check", "subject", "stage", "frame", "measured", "limit"), rows)] if rows else []
    parts += [_explanation(finding) for finding in findings if finding.status != "passed" and finding.cause]
    parts += [printable(f"Repaired: {repair}") for repair in report.details.get("repairs", ())]
    return "\n\n".join([*parts, _verdict(report, findings)])


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[printable(cell) for cell in row] for row in (heading, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def printable(text: str) -> str:
    """Names come from files: keep their control characters from steering the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def _last_stage(findings: Iterable[Finding]) -> list[Finding]:
    """Drop each finding that the next stage only repeats."""
    return list({(each.check, each.subject, each.status, each.unit): each for each in findings}.values())


def _frame(finding: Finding) -> str:
    return "" if finding.frame is None else str(finding.frame)


def _figures(finding: Finding) -> list[str]:
    def figure(value: float) -> str:
        return f"{value:.3f}" if isinstance(value, float) else str(value)

    return [
        "" if each is None else f"{figure(each)} {finding.unit or ''}" for each in (finding.measured, finding.limit)
    ]


def _explanation(finding: Finding) -> str:
    lines = [f"{finding.check}: {finding.cause}", *([f"Fix: {finding.fix}"] if finding.fix else [])]
    width = min(shutil.get_terminal_size().columns, 120)
    wrap = textwrap.TextWrapper(width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    return "\n".join(wrap.fill(printable(line)) for line in lines)


def _verdict(report: Report, findings: Iterable[Finding]) -> str:
    counts = Counter(finding.status for finding in findings)
    tally = ", ".join(f"{counts[status]} {status.replace('_', ' ')}" for status in STATUSES if counts[status])
    verdict = f"{report.status.capitalize()}: {tally}." if tally else f"{report.status.capitalize()}."
    return f"{verdict} The accepted version is now {report.version}." if report.version else verdict
