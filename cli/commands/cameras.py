"""List what fills each camera's view, and warn where a camera is a poor choice for a subject."""

import argparse
from pathlib import Path

from ...checks.view.sightings import listed
from ...core.findings import Report
from ...core.progress import Steps
from .. import terminal
from ..gate_arguments import add_scene, add_workers, options_from
from .view import add_subjects


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="write thumbnails and a page into this folder")
    parser.add_argument("--frame", type=int, help="the frame to look at (default: the scene's current one)")
    add_subjects(parser)
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.inspection.cameras import catalogue_cameras

    options = options_from(arguments)
    return catalogue_cameras(arguments.scene, arguments.output, arguments.subject, arguments.frame, options)


def describe(report: Report) -> str:
    rows = [(entry["camera"], listed(entry["shares"], 5) or "nothing") for entry in report.details["cameras"]]
    parts = [
        terminal.table(("camera", f"its view at frame {report.details['frame']}"), rows),
        terminal.describe(report),
    ]
    if page := report.details["page"]:
        parts.append(terminal.printable(f"The catalogue is {page}."))
    return "\n\n".join(parts)
