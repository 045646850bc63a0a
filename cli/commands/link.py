"""Print the path that other files can link: it always plays the accepted version.

It is checked first, and made anew if it is missing or damaged.
"""

import argparse

from ...core.findings import Report
from ...core.progress import Steps
from .. import terminal
from ..gate_arguments import add_scene


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.versions.accepting import link

    return link(arguments.scene)


def describe(report: Report) -> str:
    return str(report.details["path"] or terminal.describe(report))
