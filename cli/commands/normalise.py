"""Bring a sound to a loudness target with one gain, into a new file.

Nothing is limited or compressed. If gain alone cannot meet both the target and its true peak, nothing is written.
With no --target, it aims between loudness_floor and loudness in the project's stagecheck.toml.
"""

import argparse
from pathlib import Path

from ...core.findings import Report
from ...core.progress import Steps
from .. import sound

describe = sound.describe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the .wav or .flac to write")
    sound.add_target_arguments(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.sound.normalising import normalise_sound

    return normalise_sound(arguments.file, arguments.output, sound.target_of(arguments))
