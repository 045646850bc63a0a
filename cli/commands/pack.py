"""Gather a version with every cache, library, texture and sound in one folder.

The folder is moved and played in a fresh process before it appears.
"""

import argparse
from pathlib import Path

from ...core.findings import Report
from ...core.progress import Steps
from .. import terminal
from ..gate_arguments import add_scene, add_workers, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="a new or an empty folder")
    parser.add_argument("--version", metavar="vNNNN", help="default: the accepted version")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.versions.packing import pack

    return pack(arguments.scene, arguments.output, arguments.version, options_from(arguments))


def describe(report: Report) -> str:
    path = report.details.get("path")
    outcome = f"Packed {report.details['packed']} as {path}." if path else "Nothing was packed."
    return f"{terminal.describe(report)}\n{terminal.printable(outcome)}"
