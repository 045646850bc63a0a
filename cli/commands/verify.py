"""Check the stored versions against their hashes, and play the accepted one again."""

import argparse

from ...checks.findings import Report
from ...checks.progress import Steps
from ..gate_arguments import add_scene, add_workers, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("--version", metavar="vNNNN", help="check and play this version alone")
    parser.add_argument("--files-only", action="store_true", help="check the hashes, and play nothing")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.verify import verify

    options = options_from(arguments)
    return verify(arguments.scene, arguments.version, playback=not arguments.files_only, options=options)
