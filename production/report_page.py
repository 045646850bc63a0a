"""A report as one self-contained HTML page."""

from html import escape

from ..checks.findings import STATUSES, Finding, Report

_STYLE = """
body { font: 15px/1.4 system-ui, sans-serif; margin: 2em; } table { border-collapse: collapse; }
td, th { border-bottom: 1px solid #ccc; padding: .3em .7em; text-align: left; vertical-align: top; }
.refused { color: #b3261e; } .warning { color: #8a5a00; } .passed { color: #1b6b2f; }
"""
_COLUMNS = ("Status", "Check", "Subject", "Stage", "Frame", "Measured", "Limit", "Cause and fix")


def report_page(report: Report) -> str:
    title = escape(f"{report.status.capitalize()} {report.version or ''}".strip())
    findings = sorted(report.findings, key=lambda finding: STATUSES.index(finding.status))
    repairs = "".join(f"<p>{escape(repair)}</p>" for repair in report.details.get("repairs", ()))
    heading = "".join(f"<th>{column}</th>" for column in _COLUMNS)
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Stagecheck: {title}</title>'
        f'<style>{_STYLE}</style><h1 class="{report.status}">{title}</h1>{repairs}'
        f"<table><tr>{heading}</tr>\n{''.join(map(_row, findings))}</table></html>\n"
    )


def _row(finding: Finding) -> str:
    figures = ("" if each is None else f"{each:.6g} {finding.unit or ''}" for each in (finding.measured, finding.limit))
    frame = "" if finding.frame is None else str(finding.frame)
    cells = (finding.status, finding.check, finding.subject, finding.stage, frame, *figures)
    text = "".join(f"<td>{escape(cell)}</td>" for cell in (*cells, f"{finding.cause} {finding.fix}"))
    return f'<tr class="{finding.status}">{text}</tr>\n'
