"""Write one page about a version for a supervisor: message, author, findings over time, pictures and its playblast."""

import argparse
from pathlib import Path

from ...core.findings import Report
from ...core.progress import Steps
from ..gate_arguments import add_scene, add_workers, options_from
from ..terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument(
        "version", nargs="?", metavar="VERSION", help="default: the accepted one; `refused` is the last refused commit"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="PAGE.html", help="default: SCENE-VERSION.html")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.pictures.review import write_review

    return write_review(arguments.scene, arguments.output, arguments.version, options_from(arguments))


def describe(report: Report) -> str:
    details = report.details
    lines = [f"The report is {details['page']}"]
    if details["picture_error"]:
        lines.append(f"It has no pictures: {details['picture_error']}")
    if not details["playblast"] and details["reported"] != "refused":
        lines.append(f"It has no film. Make a playblast of {details['reported']}, and write the report again.")
    return "\n".join(map(printable, lines))
