"""A report as one self-contained HTML page. It loads nothing, and runs a script only to seek in its film."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from html import escape
from pathlib import PurePath
from typing import Any

from ...core import summary
from ...core.entries import Entry, entries_of
from ...core.findings import Finding, Report
from . import timeline
from .page_shell import cells, page, table
from .plot import plot_of, svg_elements

_STYLE = """
article { border: 1px solid var(--line); border-left: 5px solid var(--own, #888); border-radius: 6px; }
article { padding: .7em 1em; margin: 1em 0; break-inside: avoid; }
.figures { display: flex; flex-wrap: wrap; gap: 1em; }
figure { margin: .4em 0; flex: 1 1 280px; max-width: 400px; font-size: 13px; }
figure img, figure svg { width: 100%; display: block; border-radius: 4px; }
blockquote { margin: .3em 0; font-size: 1.25em; } blockquote, .remark { white-space: pre-line; }
summary { cursor: pointer; font-weight: 600; margin: 1em 0; }
th, td:not(:nth-child(2), :last-child) { white-space: nowrap; } td:nth-child(2) { min-width: 8em; }
"""
_COLUMNS = ("Check", "Subject", "Stage", "Frame", "Measured", "Limit", "What was seen")
_PLOT_SIZE = (400, 240)
_REMARKS = {"note": "Note", "approval": "Approved"}


def report_page(report: Report) -> str:
    findings = summary.readable(report.findings)
    entries = entries_of(findings)
    passes = [each for each in entries if each.lead.status == "passed"]
    nearest = [finding for finding in summary.headline_findings(report) if finding.status == "passed"]
    by_subject: dict[str, list[Entry]] = {}
    for entry in (each for each in entries if each.lead.status != "passed"):
        by_subject.setdefault(entry.heading.subject, []).append(entry)
    name = PurePath(str(report.details.get("scene") or "Stagecheck")).name
    title = f"{summary.verdict(report)}: {name}"
    parts = [
        f'<h1 class="{report.status}">{escape(summary.verdict(report))}</h1>',
        f"<blockquote>{escape(message)}</blockquote>" if (message := report.details.get("message")) else "",
        f"<p>{escape(' · '.join(filter(None, (name, *_origin(report.details)))))}</p>",
        f"<p><small>{escape(' · '.join(filter(None, (summary.tally(findings), *_setting(report)))))}</small></p>",
        *_remarks(report),
        timeline.screen(report, by_subject),
        f"<p>There are no pictures: {escape(error)}</p>" if (error := report.details.get("picture_error")) else "",
        _listed("Repairs", report.details.get("repairs", ())),
        _listed("Bakes", summary.savings(report)),
        _listed("Waivers", map(str, summary.waivers_of(report))),
        _cards("Needs attention", report, [each for own in by_subject.values() for each in own]),
        _listed(
            "Glue",
            (f"{each.lead.details['assembly']} assembly: {each.heading.cause}" for each in passes if each.is_glue),
        ),
        _cards("Nearest to their limits", report, [each for lead in nearest for each in passes if each.lead is lead]),
        _table([each.heading for each in passes]) if passes else "",
    ]
    return page(
        title, parts, style=_STYLE + timeline.STYLE, script=timeline.SCRIPT if timeline.has_film(report) else ""
    )


def _origin(record: Mapping[str, Any]) -> Iterator[str]:
    """Who, and when. A page travels, so its time names its zone."""
    if author := record.get("author"):
        yield str(author)
    if date := record.get("date"):
        yield f"{datetime.fromisoformat(date).astimezone():%Y-%m-%d %H:%M %Z}"


def _remarks(report: Report) -> Iterator[str]:
    for remark in report.details.get("remarks", ()):
        if word := _REMARKS.get(remark["kind"]):
            who, text = escape(", ".join(_origin(remark))), escape(remark["text"])
            yield f'<p class="remark"><b>{word}</b> <small>{who}</small> {text}</p>'


def _setting(report: Report) -> Iterator[str]:
    if frames := report.details.get("found", {}).get("frames"):
        yield f"frames {frames[0]}-{frames[1]}"
    if blender := report.details.get("blender"):
        yield f"Blender {blender}"


def _listed(heading: str, lines: Iterable[str]) -> str:
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    return f"<h2>{heading}</h2><ul>{items}</ul>" if items else ""


def _cards(heading: str, report: Report, entries: list[Entry]) -> str:
    return "\n".join([f"<h2>{heading}</h2>", *(_card(report, entry) for entry in entries)]) if entries else ""


def _card(report: Report, entry: Entry) -> str:
    finding = entry.heading
    others = "".join(f"<li><b>{escape(each.subject)}</b>: {escape(figures)}</li>" for each, figures in entry.others)
    frame = "" if finding.frame is None else f"frame {finding.frame}"
    can_seek = frame and timeline.has_film(report)
    where = (summary.against_limit(finding), frame, finding.stage, str(finding.details.get("scene", "")))
    return (
        f'<article class="{escape(finding.status)}"><h3>{escape(finding.subject)}</h3>'
        f'<p><span class="status">{escape(f"{summary.title_of(finding.check)}: {summary.status_word(finding.status)}")}'
        f"</span> <small>{escape(' · '.join(filter(None, where)))}</small></p><p>{escape(finding.cause)}</p>"
        + (f"<ul>{others}</ul>" if others else "")
        + (f"<p><b>Fix:</b> {escape(finding.fix)}</p>" if finding.fix else "")
        + (f'<p><button data-frame="{finding.frame}">Show {frame} in the film</button></p>' if can_seek else "")
        + f'<div class="figures">{_plot(finding)}{"".join(_pictures(report, entry.lead))}</div></article>'
    )


def _pictures(report: Report, finding: Finding) -> Iterator[str]:
    for view, words in summary.VIEWS.items():
        if picture := report.attachments.get(summary.picture_name(finding, view)):
            source, caption = timeline.data_url("image/jpeg", picture), escape(f"Frame {finding.frame}, {words}")
            label = escape(f"{finding.subject} at frame {finding.frame}, {words}")
            yield f'<figure><img src="{source}" alt="{label}"><figcaption>{caption}</figcaption></figure>'


def _plot(finding: Finding) -> str:
    if not (plot := plot_of(finding)):
        return ""
    title, (width, height) = summary.title_of(finding.check), _PLOT_SIZE
    drawing = "".join(svg_elements(plot, finding.unit or "", _PLOT_SIZE))
    caption = f"<figcaption>{escape(title)} over time</figcaption>"
    return f'<figure><svg role="img" viewBox="0 0 {width} {height}">{drawing}</svg>{caption}</figure>'


def _table(passes: list[Finding]) -> str:
    return f"<details><summary>All {len(passes)} passes</summary>{table(_COLUMNS, map(_row, passes))}</details>"


def _row(finding: Finding) -> str:
    frame = "" if finding.frame is None else str(finding.frame)
    figures = (summary.figure(each, finding.unit) for each in (finding.measured, finding.limit))
    texts = (summary.title_of(finding.check), finding.subject, finding.stage, frame, *figures, finding.cause)
    return f"<tr>{cells(texts)}</tr>"
