"""Measure acts, mix them into one file, and measure the mix.

The acts follow one another, unless --starts places them. A refused mix is kept as NAME.refused.wav.
"""

import argparse
from pathlib import Path

from ...core.errors import BadInput
from ...core.findings import Report
from ...core.progress import Steps
from .. import sound

describe = sound.describe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("acts", nargs="+", type=Path, metavar="ACT")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the .wav or .flac to write")
    parser.add_argument("--starts", nargs="+", type=float, metavar="SECONDS", help="when each act begins")
    parser.add_argument("--gains", nargs="+", type=float, metavar="DB", help="a gain for each act")
    parser.add_argument("--fade", type=float, default=0.0, metavar="SECONDS", help="fade every act in and out")
    sound.add_target_arguments(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.sound.mixing import Act, mix_acts

    count = len(arguments.acts)
    starts, gains = arguments.starts or [None] * count, arguments.gains or [0.0] * count
    if len(starts) != count or len(gains) != count:
        raise BadInput(f"--starts and --gains take one number for each act, and there are {count} acts.")
    acts = [
        Act(path, start, gain_db=gain_db, fade_in=arguments.fade, fade_out=arguments.fade)
        for path, start, gain_db in zip(arguments.acts, starts, gains, strict=True)
    ]
    return mix_acts(acts, arguments.output, sound.target_of(arguments))
