"""Add a note to a version. Its files do not change."""

import argparse

from ...core.findings import Report
from .. import remarks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    remarks.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Report:
    return remarks.run(arguments, "note")


describe = remarks.describe
