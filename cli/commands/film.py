"""Record a scene's accepted version as an MP4, and verify the film. Run it again to resume."""

import argparse
from pathlib import Path

from ...core.findings import Report
from ...core.progress import Steps
from .. import theatre
from ..gate_arguments import add_scene, count

describe = theatre.describe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="FILM.mp4", help="default: beside the scene")
    parser.add_argument("--threads", type=count, metavar="N", help="threads to render with (default: all)")
    parser.add_argument("--scripts", action="store_true", help="run the Python in the file; only if you trust it")
    theatre.add_filming(parser, "the scene")


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...theatre.film.steps import record_film

    output = arguments.output or arguments.scene.with_suffix(".mp4")
    return record_film(arguments.scene, output, theatre.filming_from(arguments))
