"""Run one command on several scenes, and answer with one report."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ..checks.findings import Report
from ..checks.progress import Steps, portion
from ..production.sources import as_source


def each_scene(scenes: Sequence[Path], work: Callable[[Path], Steps[Report]]) -> Steps[Report]:
    if len(scenes) == 1:
        return (yield from work(scenes[0]))
    for scene in scenes:
        as_source(scene)
    reports = []
    for done, scene in enumerate(scenes):
        reports.append((yield from portion(work(scene), done / len(scenes), (done + 1) / len(scenes), f"{scene}: ")))
    findings = (
        replace(finding, details={**finding.details, "scene": scene})
        for scene, report in zip(scenes, reports, strict=True)
        for finding in report.findings
    )
    shots = [
        {"scene": scene, "status": report.status, "version": report.version}
        for scene, report in zip(scenes, reports, strict=True)
    ]
    return Report(tuple(findings), details={"shots": shots})
