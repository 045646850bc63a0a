"""Do all that a commit does, without making a version."""

import argparse

from ...core.findings import Report
from ...core.progress import Steps
from .. import many
from ..gate_arguments import add_judging, add_workers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    many.add_arguments(parser)
    add_judging(parser)
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    return many.run(arguments, "validate")


describe = many.describe
