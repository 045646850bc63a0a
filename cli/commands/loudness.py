"""Measure the loudness, peaks, clipping and silence of sound files and movies.

With no target, only what is surely broken is refused: a sound that does not decode whole, or is above 0 LUFS.
"""

import argparse
from pathlib import Path

from ...checks.findings import Report
from ...checks.progress import Steps
from .. import sound

describe = sound.describe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    sound.add_target_arguments(parser)
    parser.add_argument("--listened-by", default="", metavar="NAME", help="record that you have listened to the files")


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.sound.measuring import measure_sounds

    return measure_sounds(arguments.files, sound.target_of(arguments), arguments.listened_by)
