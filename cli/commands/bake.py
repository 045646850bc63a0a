"""Bake every simulation afresh, and write the scene with its caches."""

import argparse

from ...core.findings import Report
from ...core.progress import Steps
from ..gate_arguments import add_output, add_scene, add_workers, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    add_output(parser)
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.gate.rewrite import bake

    return bake(arguments.scene, arguments.output, options_from(arguments))
