"""Do all that a commit does, without making a version."""

import argparse

from ...checks.findings import Report
from ...checks.progress import Steps
from ..gate_arguments import add_repair, add_scene, add_workers, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser, many=True)
    add_repair(parser)
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.commit import validate
    from ..many import each_scene

    return each_scene(arguments.scenes, lambda scene: validate(scene, options_from(arguments)))
