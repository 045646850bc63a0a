"""Make the working file and its caches those of a version.

What they were is kept beside them, as SCENE.backup1.blend with its own caches. The versions do not change.
"""

import argparse

from ...core.findings import Report
from ...core.progress import Steps
from .. import terminal
from ..gate_arguments import add_scene, add_workers, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("version", nargs="?", metavar="VERSION", help="such as v0002 or 2 (default: the accepted one)")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.versions.restoring import restore

    return restore(arguments.scene, arguments.version, options_from(arguments))


def describe(report: Report) -> str:
    outcome = "Nothing was restored."
    if version := report.details["restored"]:
        outcome = f"{report.details['scene']} is now {version}."
    if backup := report.details["backup"]:
        outcome += f" What it was is kept as {backup.name}."
    return f"{terminal.describe(report)}\n{terminal.printable(outcome)}"
