"""Write a version's rendered geometry as Alembic or USD.

The file is imported in a fresh process, and compared with the version on every frame, before it takes its name.
"""

import argparse
from pathlib import Path

from ...core.findings import Report
from ...core.progress import Steps
from .. import terminal
from ..gate_arguments import add_scene, add_workers, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="ending in .abc or .usdc")
    parser.add_argument("--version", metavar="vNNNN", help="default: the accepted version")
    for flag, what in (("--object", "export only this"), ("--without", "leave this out")):
        text = f"{what}: an object, a collection or a pattern; may be repeated"
        parser.add_argument(flag, action="append", default=[], metavar="NAME", help=text)
    parser.add_argument(
        "--subframes", type=int, metavar="N", help="samples between two frames (default: 3 with motion blur, else 0)"
    )
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.export.flow import Contents, export

    contents = Contents(arguments.object, arguments.without, arguments.subframes)
    return export(arguments.scene, arguments.output, arguments.version, contents, options_from(arguments))


def describe(report: Report) -> str:
    from ...production.export.flow import outcome

    return f"{terminal.describe(report)}\n{terminal.printable(outcome(report))}"
