"""Check the stored versions against their hashes, and play the accepted one again."""

import argparse

from ...core.findings import Report
from ...core.progress import Steps
from .. import many
from ..gate_arguments import add_workers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    many.add_arguments(parser)
    parser.add_argument("--version", metavar="vNNNN", help="check and play this version alone")
    parser.add_argument("--files-only", action="store_true", help="check the hashes, and play nothing")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    return many.run(arguments, "verify", version=arguments.version, playback=not arguments.files_only)


describe = many.describe
