"""Prove a scene, and make it the accepted version.

It is baked, measured, saved, reopened in a fresh process and measured again. The working file does not change.
"""

import argparse

from ...checks.findings import Report
from ...checks.progress import Steps
from ..gate_arguments import add_repair, add_scene, add_workers, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser, many=True)
    parser.add_argument("-m", "--message", default="", help="what changed")
    add_repair(parser)
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.commit import commit
    from ..many import each_scene

    return each_scene(arguments.scenes, lambda scene: commit(scene, arguments.message, options_from(arguments)))
