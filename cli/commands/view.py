"""Check on every frame that the live camera sees the scene's subjects, and that nothing is in its way."""

import argparse

from ...core.findings import Report
from ...core.progress import Steps
from ..gate_arguments import add_scene, add_workers, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    add_subjects(parser)
    add_workers(parser)


def add_subjects(parser: argparse.ArgumentParser) -> None:
    meaning = "an object or collection that must be seen, in place of those that the scene declares; may be repeated"
    parser.add_argument("--subject", action="append", default=[], metavar="NAME", help=meaning)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.inspection.sound_and_view import check_view

    return check_view(arguments.scene, arguments.subject, options_from(arguments))
