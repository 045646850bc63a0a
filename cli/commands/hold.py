"""Insert the held frame, on which nothing moves while the joints form."""

import argparse

from ...core.findings import Report
from ...core.progress import Steps
from ..gate_arguments import add_output, add_scene, add_workers, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    add_output(parser)
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.gate.rewrite import hold

    return hold(arguments.scene, arguments.output, options_from(arguments))
