"""Measure a puppet's limits by playing it, and write them into its profile."""

import argparse
from pathlib import Path

from ...core.errors import BadInput
from ...core.findings import Report
from ...core.progress import Steps
from .. import terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("profile", type=Path, metavar="PUPPET.toml")
    parser.add_argument(
        "--movements", type=int, default=200, metavar="N", help="how many to fit on, and to check on (default: 200)"
    )


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...theatre.puppets.probe import probe_puppet

    if not 10 <= arguments.movements <= 10_000:
        raise BadInput(f"--movements must be from 10 to 10000, not {arguments.movements}.")
    return probe_puppet(arguments.profile, arguments.movements)


def describe(report: Report) -> str:
    limits = [(name, str(value).lower()) for name, value in report.details["limits"].items()]
    return f"{terminal.table(('limit', 'value'), limits)}\n\n{terminal.describe(report)}"
