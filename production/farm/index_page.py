"""The HTML index of a batch: a row for each shot, which leads to that shot's own report."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from html import escape
from pathlib import Path
from typing import Self, TypedDict

from ...core.errors import BadInput
from ...core.files import make_folder, write_atomically
from ...core.findings import Report
from ..gate.sources import blend_path
from ..reports import page_shell
from ..reports.page_shell import cells, table
from ..reports.report_page import report_page


class Shot(TypedDict):
    scene: Path
    name: str
    status: str
    exit_status: int
    version: str | None
    seconds: float
    tally: str
    reason: str
    page: Path


_MARK = '<meta name="generator" content="Stagecheck index">'
_PAGE = re.compile(r"stagecheck-\d{4,}\.html")
_URGENCY = ("error", "refused", "passed")
_STYLE = "th, td:not(:nth-child(2), :last-child) { white-space: nowrap; }"
_COLUMNS = ("Status", "Shot", "Version", "Time", "Findings", "First reason")


@dataclass(frozen=True)
class Index:
    folder: Path

    @classmethod
    def cleared(cls, folder: Path) -> Self:
        """An earlier run's verdicts go at once, so that none stands for a run that is cancelled."""
        folder = blend_path(folder)
        make_folder(folder)
        page = folder / "index.html"
        if page.exists() and _MARK.encode() not in page.read_bytes():
            raise BadInput(f"{page} is not Stagecheck's, so it stays. Give --index another folder.")
        for old in (page, *(each for each in folder.iterdir() if _PAGE.fullmatch(each.name))):
            old.unlink(missing_ok=True)
        return cls(folder)

    def add(self, number: int, report: Report) -> Path:
        page = self.folder / f"stagecheck-{number + 1:04d}.html"
        write_atomically(page, report_page(report))
        return page

    def write(self, command: str, shots: Sequence[Shot]) -> Path:
        title = f"{command.capitalize()}: {tally(shots)}"
        heading = f"<h1>{title}</h1><p>{datetime.now().astimezone():%Y-%m-%d %H:%M %z}</p>"
        text = page_shell.page(
            title, [heading, table(_COLUMNS, map(_row, by_urgency(shots)))], style=_STYLE, head=_MARK
        )
        write_atomically(page := self.folder / "index.html", text)
        return page


def by_urgency(shots: Sequence[Shot]) -> list[Shot]:
    return sorted(shots, key=lambda shot: _URGENCY.index(shot["status"]))


def tally(shots: Sequence[Shot]) -> str:
    """Such as "1 refused, 11 passed"."""
    counts = Counter(shot["status"] for shot in shots)
    words = {"error": "with no verdict"}
    return ", ".join(f"{counts[status]} {words.get(status, status)}" for status in _URGENCY if counts[status])


def _row(shot: Shot) -> str:
    texts = (shot["version"] or "", f"{shot['seconds']:.0f} s", shot["tally"], shot["reason"])
    return (
        f'<tr><td class="status {shot["status"]}">{shot["status"]}</td>'
        f'<td><a href="{shot["page"].name}">{escape(shot["name"])}</a></td>'
        f"{cells(texts)}</tr>"
    )
