"""Delete old versions. The accepted one always stays, and nothing goes unless all that stay are sound."""

import argparse

from ...core.findings import Report
from ...core.progress import Steps
from ..gate_arguments import add_scene, count
from ..terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("--keep", type=count, required=True, metavar="N", help="how many of the newest to keep")
    parser.add_argument("--dry-run", action="store_true", help="say what would go, and delete nothing")


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.versions.pruning import prune

    return prune(arguments.scene, arguments.keep, dry_run=arguments.dry_run)


def describe(report: Report) -> str:
    from ...production.versions.pruning import summary

    return "\n".join([*(printable(f"{each.cause} {each.fix}") for each in report.findings), summary(report)])
