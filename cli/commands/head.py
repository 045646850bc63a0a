"""Print the path of the accepted version's .blend."""

import argparse

from ...core.findings import Report
from ...core.progress import Steps
from ..gate_arguments import add_scene


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument(
        "--recover",
        action="store_true",
        help="after damage: go back to the last sound accepted version, and rename damaged ones to vNNNN.damaged",
    )


def run(arguments: argparse.Namespace) -> Report | Steps[Report]:
    from ...production.gate.sources import blend_path
    from ...production.store.store import Store

    if arguments.recover:
        from ...production.versions.recovery import recover

        return recover(arguments.scene)
    store = Store.beside(blend_path(arguments.scene))
    head = store.accepted()
    return Report(version=head, details={"head": head, "path": store.blend(head)})


def describe(report: Report) -> str:
    lines = [f"Set {name} aside as {name}.damaged." for name in report.details.get("set_aside", ())]
    return "\n".join([*lines, str(report.details["path"] or "No sound version is left. Commit the scene again.")])
