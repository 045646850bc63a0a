"""Record your approval of a version. That does not accept it, and its files do not change."""

import argparse

from ...core.findings import Report
from .. import remarks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    remarks.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Report:
    return remarks.run(arguments, "approval")


describe = remarks.describe
