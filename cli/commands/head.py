"""Print the path of the accepted version's .blend."""

import argparse

from ...checks.findings import Report
from ..gate_arguments import add_scene


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)


def run(arguments: argparse.Namespace) -> Report:
    from ...production.sources import blend_path
    from ...production.store import Store

    store = Store.beside(blend_path(arguments.scene))
    head = store.accepted()
    return Report(version=head, details={"head": head, "path": store.blend(head)})


def describe(report: Report) -> str:
    return str(report.details["path"])
