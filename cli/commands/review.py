"""Record a person's artistic verdict on a solve that passed."""

import argparse
from pathlib import Path

from ...core.findings import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("evidence", type=Path, metavar="FOLDER", help="the solve's folder, such as shot.solves/0001")
    verdict = parser.add_mutually_exclusive_group(required=True)
    verdict.add_argument("--accept", action="store_true")
    verdict.add_argument("--reject", action="store_true")
    parser.add_argument("--by", required=True, metavar="NAME", help="who watched it")
    parser.add_argument("-m", "--message", default="", help="a note to keep with the verdict")


def run(arguments: argparse.Namespace) -> Report:
    from ...production.footing.evidence import Evidence, record_review

    evidence = Evidence(arguments.evidence)
    return Report((record_review(evidence, accepted=arguments.accept, by=arguments.by, note=arguments.message),))
