"""Measure the loudness, peaks, clipping and silence of sound files, movies or a scene.

With no target, the loudness limits in the project's stagecheck.toml hold. With none there, only what is surely broken
is refused: a sound that does not decode whole, or is above 0 LUFS.
For a .blend, each strip and speaker is measured, and the mix is held to the scene's own target unless you give one.
"""

import argparse
from pathlib import Path

from ...core.errors import BadInput
from ...core.findings import Report
from ...core.progress import Steps
from .. import sound
from ..gate_arguments import add_workers, options_from

describe = sound.describe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    sound.add_target_arguments(parser)
    parser.add_argument("--listened-by", default="", metavar="NAME", help="record that you have listened to the files")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.inspection.sound_and_view import measure_scene_sound
    from ...production.sound.measuring import measure_sounds

    files, target = arguments.files, sound.target_of(arguments)
    if not any(file.suffix.lower() == ".blend" for file in files):
        return measure_sounds(files, target, arguments.listened_by)
    if len(files) > 1 or arguments.listened_by:
        raise BadInput("Give a .blend on its own. Listening to a scene is recorded in its Sound panel.")
    return measure_scene_sound(files[0], target, options_from(arguments))
