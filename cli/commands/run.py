"""Run a pipeline's steps, and judge each by the files it leaves.

A step is skipped only when its inputs, command and outputs match its receipt.
A refused step keeps its last good output.
"""

import argparse
from collections import Counter
from pathlib import Path

from ...core.findings import Report
from ...core.progress import Steps
from ...core.summary import status_phrase
from .. import terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pipeline", type=Path, metavar="PIPELINE.toml")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="a step or an output: run only what it needs")
    add_run_options(parser)


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", "--dry-run", action="store_true", help="say what would run and why; change nothing")
    parser.add_argument("-f", "--force", action="store_true", help="run the targets, or all steps, even if fresh")
    parser.add_argument("-j", "--jobs", type=int, metavar="N", help="steps to run at once (default: one for each core)")


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...cast.tools import TOOLBOX
    from ...production import runner

    return runner.run(
        runner.load(arguments.pipeline),
        TOOLBOX,
        targets=arguments.targets,
        force=arguments.force,
        dry_run=arguments.dry_run,
        jobs=arguments.jobs,
    )


def describe(report: Report) -> str:
    """A line for each step, then the figures of the gates and whatever needs attention."""
    steps = report.details["steps"]
    rows = [(_status(step["status"]), step["name"], _time(step["seconds"]), step["reason"]) for step in steps]
    notable = tuple(each for each in report.findings if each.status != "passed" or each.measured is not None)
    tally = ", ".join(f"{count} {status.lower()}" for status, count in Counter(row[0] for row in rows).items())
    findings = terminal.describe(Report(notable)).rpartition("\n\n")[0]
    parts = (terminal.table(("status", "step", "time", "reason"), rows), findings, f"{status_phrase(report)}: {tally}.")
    return "\n\n".join(filter(None, parts))


def _status(status: str) -> str:
    return "REFUSED" if status == "refused" else status.replace("_", " ")


def _time(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:.1f} s"
