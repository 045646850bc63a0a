"""Carry out many orders, and answer with one report. One shot's error does not stop the others."""

import itertools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...core import summary
from ...core.errors import as_ours
from ...core.findings import Finding, Report
from ...core.progress import Steps, portion, together
from .index_page import Index, Shot
from .orders import Order

Run = Callable[[Order], Steps[Report]]


@dataclass(frozen=True)
class Batch(Report):
    """`details["shots"]` has a row for each shot. Where one had no verdict, neither has the whole."""

    @property
    def exit_status(self) -> int:
        return max(shot["exit_status"] for shot in self.details["shots"])

    def to_json(self) -> dict[str, Any]:
        errors = [shot for shot in self.details["shots"] if shot["status"] == "error"]
        if not errors:
            return super().to_json()
        message = f"{len(errors)} of {len(self.details['shots'])} shots had no verdict. {errors[0]['reason']}"
        return {**super().to_json(), "status": "error", "message": message}


def run_all(orders: Sequence[Order], jobs: int, index_folder: Path, run: Run = Order.steps) -> Steps[Batch]:
    """`jobs` shots at a time. Each gets its page in `index_folder` as it ends, and the index comes last."""
    index = Index.cleared(index_folder)
    names = _short_names([order.scene for order in orders])
    works = [
        _one(order, name, run, index, number) for number, (order, name) in enumerate(zip(orders, names, strict=True))
    ]
    outcomes = yield from together(works, at_once=jobs)
    shots = [shot for shot, _ in outcomes]
    findings = tuple(finding for _, own in outcomes for finding in own)
    return Batch(findings, details={"shots": shots, "index": index.write(orders[0].command, shots)})


def _one(order: Order, name: str, run: Run, index: Index, number: int) -> Steps[tuple[Shot, list[Finding]]]:
    started = time.monotonic()
    try:
        report = yield from portion(run(order), 0, 1, f"{name}: ")
        status, exit_status = str(report.status), report.exit_status
    except Exception as error:
        failure = as_ours(error)
        report = Report((Finding("no_verdict", "refused", name, cause=str(failure), stage="plan"),))
        status, exit_status = "error", failure.exit_status
    findings = summary.readable(report.findings)
    shot: Shot = {
        "scene": order.scene,
        "name": name,
        "status": status,
        "exit_status": exit_status,
        "version": report.version or report.details.get("head"),
        "seconds": round(time.monotonic() - started, 1),
        "tally": "" if status == "error" else summary.tally(findings),
        "reason": next((each.cause for each in findings if each.status in ("refused", "warning")), ""),
        "page": index.add(number, replace(report, details={"scene": order.scene, **report.details})),
    }
    return shot, [replace(each, details={**each.details, "scene": order.scene}) for each in report.findings]


def _short_names(scenes: Sequence[Path]) -> list[str]:
    """Without the folders that they all share."""
    levels = zip(*(scene.parent.parts for scene in scenes), strict=False)
    shared = len(list(itertools.takewhile(lambda names: len(set(names)) == 1, levels)))
    return [Path(*scene.parts[shared:]).as_posix() for scene in scenes]
