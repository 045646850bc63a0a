"""Make a stored version the accepted one: a take, or an earlier version.

Its files are checked and it is played again first. The working file does not change; `restore` does that.
"""

import argparse

from ...core.findings import Report
from ...core.progress import Steps
from .. import terminal
from ..gate_arguments import add_author, add_scene, add_version, add_workers, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    add_version(parser)
    add_author(parser)
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.versions.accepting import accept

    return accept(arguments.scene, arguments.version, options_from(arguments))


def describe(report: Report) -> str:
    version = report.details["accepted"]
    return f"{terminal.describe(report)}\n{f'{version} is the accepted version.' if version else 'Nothing changed.'}"
