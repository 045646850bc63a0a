"""Build a small puppet shot, see it refused, repair it and commit it."""

import argparse
import itertools
from dataclasses import replace
from pathlib import Path

from ...core.errors import Failure
from ...core.findings import Report
from ...core.progress import Steps, portion
from ...core.shell_words import command_line
from .. import terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("stagecheck-demo"), metavar="DIR", help="default: %(default)s"
    )


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...core.files import make_folder
    from ...core.scratch import scratch
    from ...production.gate.commit import commit
    from ...production.gate.options import Options
    from ...production.gate.sources import blend_path
    from ...production.store.store import Store
    from ...production.workers.launch import run_job
    from ...theatre.messages import BuildDemo

    folder = blend_path(arguments.folder)
    make_folder(folder)
    names = (folder / f"demo{f'-{number}' if number > 1 else ''}.blend" for number in itertools.count(1))
    shot = next(name for name in names if not name.exists() and not Store.beside(name).folder.exists())
    with scratch() as logs:
        yield from portion(run_job(BuildDemo(shot), logs), 0, 0.1, "Building: ")
    refusal = yield from portion(commit(shot, "As animated"), 0.1, 0.4, "First commit: ")
    if not refusal.refusals:
        raise Failure("The demo's fault was not refused. Please report this, with your version of Blender.")
    report = yield from portion(commit(shot, "With a held frame", Options(repair=True)), 0.4, 1, "With repair: ")
    accepted = Store.beside(shot).blend(report.version) if report.version else None
    return replace(report, details={**report.details, "refusal": refusal.to_json(), "path": accepted})


def describe(report: Report) -> str:
    shot, refusal = report.details["scene"], Report.from_json(report.details["refusal"])
    parts = [
        f"Built {shot}: a rod puppet that is already walking on frame 1, and a curtain.",
        "$ " + command_line("stagecheck", "commit", shot.name),
        terminal.describe(Report(refusal.refusals)),
        "$ " + command_line("stagecheck", "commit", shot.name, "--repair"),
        terminal.describe(report),
    ]
    if report.version:
        parts.append(f"Open {report.details['path']} in Blender to watch it. It needs no add-on.")
    return "\n\n".join(parts)
