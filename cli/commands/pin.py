"""Pin a version, so that `prune` spares it."""

import argparse

from ...core.findings import Report
from .. import remarks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    remarks.add_arguments(parser)
    parser.add_argument("--remove", action="store_true", help="take the pin away")


def run(arguments: argparse.Namespace) -> Report:
    return remarks.run(arguments, "unpin" if arguments.remove else "pin")


describe = remarks.describe
