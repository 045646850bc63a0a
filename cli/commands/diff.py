"""Compare two versions: settings and keys, limits, figures, what moves differently, and outside files."""

import argparse

from ...core.findings import Report
from ...core.progress import Steps
from ..gate_arguments import add_scene, add_workers, options_from
from ..terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("before", nargs="?", metavar="BEFORE", help="default: the version before AFTER")
    parser.add_argument("after", nargs="?", metavar="AFTER", help="default: the accepted version")
    parser.add_argument("--every-frame", action="store_true", help="play both, instead of comparing their traces")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.versions.diff import diff

    options = options_from(arguments)
    return diff(arguments.scene, arguments.before, arguments.after, every_frame=arguments.every_frame, options=options)


def describe(report: Report) -> str:
    from ...production.versions.diff import sentences

    parts = [f"From {report.details['before']} to {report.details['after']}"]
    for heading, lines in sentences(report.details).items():
        parts.append("\n".join([heading, *(f"  {printable(line)}" for line in lines)]))
    return "\n\n".join(parts)
