"""Make a quick film of a version, with its sound, name and frame numbers. Two versions are shown side by side."""

import argparse
from pathlib import Path

from ...core.findings import Report
from ...core.progress import Steps
from .. import terminal
from ..gate_arguments import add_scene, add_workers, count, options_from
from ..theatre import size


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("versions", nargs="*", metavar="VERSION", help="one or two (default: the accepted version)")
    parser.add_argument("-o", "--output", type=Path, metavar="FILM.mp4", help="default: SCENE-VERSION.mp4")
    parser.add_argument("--size", type=size, metavar="WxH", help="of each version (default: the scene's, up to 960)")
    parser.add_argument("--step", type=count, default=1, metavar="N", help="frames a picture: 2 films on twos")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.playblast.flow import Picture, playblast

    picture = Picture(arguments.size, arguments.step)
    return playblast(arguments.scene, arguments.output, arguments.versions, picture, options_from(arguments))


def describe(report: Report) -> str:
    film = report.details["film"]
    outcome = f"The playblast of {' and '.join(report.details['filmed'])} is {film}" if film else "No film was written."
    return f"{terminal.describe(report)}\n{terminal.printable(outcome)}"
