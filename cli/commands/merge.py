"""Be the writer: merge the waiting proposals that are compatible, commit them, and answer every owner."""

import argparse
from dataclasses import replace

from ...core.findings import Report
from ...core.progress import Steps
from .. import terminal
from ..gate_arguments import add_scene, add_workers, options_from, positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("--deadline", type=positive, metavar="SECONDS", help="stop then; what is open goes on waiting")
    parser.add_argument("--commands", action="store_true", help="run music generators in cues; only if you trust them")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...theatre.proposals import merge

    return merge(arguments.scene, options_from(arguments), arguments.deadline, commands=arguments.commands)


def describe(report: Report) -> str:
    rows = [
        (each["owner"], each["state"], each["version"] or "", f"{each['seconds']:.1f} s", str(each["file"]))
        for each in report.details["owners"]
    ]
    if not rows:
        return "No proposal is waiting."
    needing = replace(report, findings=tuple(each for each in report.findings if each.status != "passed"))
    return f"{terminal.table(('owner', 'state', 'version', 'after', 'findings'), rows)}\n\n{terminal.describe(needing)}"
