"""Hand in your copy of an accepted version, or of its cue book, for the writer to merge."""

import argparse
from pathlib import Path

from ...core.findings import Report
from .. import terminal
from ..gate_arguments import add_scene


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("file", type=Path, metavar="YOURS", help="a .blend with your actions, or a cue book")
    parser.add_argument("--owner", required=True, metavar="NAME", help="whose proposal it is")
    parser.add_argument("--base", required=True, metavar="VERSION", help="the version that you copied, such as v0002")
    parser.add_argument("-m", "--message", default="", help="what changed")


def run(arguments: argparse.Namespace) -> Report:
    from ...production.gate.sources import blend_path
    from ...production.proposals.inbox import Inbox

    inbox = Inbox.of(blend_path(arguments.scene))
    inbox.submit(arguments.owner, arguments.file, arguments.base, arguments.message)
    return Report(details={"owner": arguments.owner, "state": "waiting", "file": inbox.findings_path(arguments.owner)})


def describe(report: Report) -> str:
    return terminal.printable(f"Waiting for the writer. Your findings will be in {report.details['file']}")
