"""Prove a scene, and make it the accepted version.

It is baked, measured, saved, reopened in a fresh process and measured again. The working file does not change.
"""

import argparse

from ...core.findings import Report
from ...core.progress import Steps
from .. import many
from ..gate_arguments import add_author, add_judging, add_workers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    many.add_arguments(parser)
    parser.add_argument("-m", "--message", default="", help="what changed")
    parser.add_argument("--take", action="store_true", help="store the version, and leave the accepted one as it is")
    add_author(parser)
    add_judging(parser)
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    return many.run(arguments, "commit", message=arguments.message)


describe = many.describe
