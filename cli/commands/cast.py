"""Make a rigged character from one drawing.

The drawing shows one whole figure from the front, arms clear of the body, on a plain or transparent background.
"""

import argparse
from dataclasses import fields
from pathlib import Path

from ...cast.order import MESH_FORMATS, MESHERS, Order, split_command
from ...core.findings import Report
from ...core.progress import Steps
from .. import terminal
from . import run as pipelines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("drawing", type=Path, metavar="DRAWING.png")
    add("-o", "--output", dest="folder", type=Path, required=True, metavar="DIR", help="the cast folder")
    add("--name", help="the character's name (default: the drawing's)")
    add("--height", type=float, metavar="METRES", help=f"from soles to the very top (default: {Order.height})")
    add("--triangles", type=int, metavar="N", help=f"the budget (default: {Order.triangles})")
    add("--walk", action="store_true", help="include a walk")
    add("--landmarks", type=Path, metavar="FILE.json", help="joints that you place yourself")
    add = parser.add_argument_group("the views slot").add_argument
    add("--turnaround", type=Path, metavar="SHEET.png", help="your own three, four or five views")
    add("--views-command", type=split_command, metavar="COMMAND", help="a tool that makes {sheet} from {drawing}")
    add = parser.add_argument_group("the image-to-mesh slot").add_argument
    add("--mesher", choices=MESHERS, help="the built-in method (default: carve if you supply the views, else inflate)")
    add("--mesh-command", type=split_command, metavar="COMMAND", help="a tool that makes {mesh} from {image}")
    add("--mesh-format", choices=MESH_FORMATS, help=f"what that tool writes (default: {Order.mesh_format})")
    add("--body-resolution", type=int, metavar="N", help=f"cells up the body (default: {Order.body_resolution})")
    add("--head-resolution", type=int, metavar="N", help=f"cells up the head (default: {Order.head_resolution})")
    add = parser.add_argument_group("both slots").add_argument
    add("--seed", type=int, help=f"given to the tools as {{seed}} (default: {Order.seed})")
    add("--ok-exit", type=int, action="append", metavar="STATUS", help="also accept this exit status from a tool")
    pipelines.add_run_options(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...cast.recipe import cast

    given = {field.name: value for field in fields(Order) if (value := getattr(arguments, field.name)) is not None}
    given["ok_exit"] = (0, *given.get("ok_exit", ()))
    return cast(Order(**given), force=arguments.force, dry_run=arguments.dry_run, jobs=arguments.jobs)


def describe(report: Report) -> str:
    model, work = report.details["model"], Path(report.details["work"])
    where = f" The character is {model}, posed in {work / 'pose.png'}." if model else f" Its pictures are in {work}."
    return pipelines.describe(report) + (terminal.printable(where) if model or report.refusals else "")
