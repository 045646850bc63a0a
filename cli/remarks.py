"""What `note`, `approve` and `pin` share."""

import argparse
from typing import TYPE_CHECKING

from ..core.findings import Report
from .gate_arguments import add_author, add_scene, add_version
from .terminal import printable

if TYPE_CHECKING:
    from ..production.store.remarks import Kind


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    add_version(parser)
    parser.add_argument("-m", "--message", default="", help="what you have to say")
    add_author(parser)


def run(arguments: argparse.Namespace, kind: "Kind") -> Report:
    from ..production.versions.remarking import remark

    return remark(arguments.scene, arguments.version, kind, arguments.message, arguments.author or "")


def describe(report: Report) -> str:
    from ..production.versions.remarking import summary

    return printable(summary(report))
