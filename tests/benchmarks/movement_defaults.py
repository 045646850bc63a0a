"""Print the figures of sound takes under the checks of movement, from which their default limits are chosen.

    python movement_defaults.py [--unseen] [FILE.blend ...]

With `--unseen` it plays takes that had no part in that choice, sound and spoiled. Files are played in place of either.
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parents[1]))
import garments
import takes

SOUND = {
    "tablecloth, 2 m": takes.tablecloth,
    "tablecloth, 0.6 m, 60 fps": partial(takes.tablecloth, 60, 60, 0.3, 10),
    "sheet on a ball, 6 m, 30 fps": partial(takes.tablecloth, 45, 30, 3, is_round=True),
    "flag, 2 m": takes.flag,
    "flag in a gale, 1 m": partial(takes.flag, 48, 24, 0.5, 14, 8000),
    "banner, 8 m, 12 fps": partial(takes.flag, 30, 12, 4, 10, 300),
    "cape, 1 m": takes.cape,
    "cape on twos": partial(takes.cape, held=2),
    "cape, 0.5 m, 50 fps": partial(takes.cape, 60, 50, 0.5),
    "jelly dropped, 1 m": takes.jelly,
    "jelly with a goal, 0.3 m, 30 fps": partial(takes.jelly, 40, 30, 0.3, has_goal=True),
    "fur, 0.3 m": takes.fur,
    "fur, 0.9 m, 60 fps": partial(takes.fur, 50, 60, 3),
    "hair curves": takes.groom,
    "rain": takes.rain,
    "fireworks": takes.fireworks,
    "bouncing ball": takes.bouncing_ball,
    "wall at rest": takes.wall,
    "wall, blasted": partial(takes.wall, blast=3000),
    "wall, rammed": partial(takes.wall, ram=8),
}
UNSEEN = {
    "sound: skirt, 1.3 times life, 30 fps": partial(garments.walker, 40, 28, 12, size=1.3, fps=30, swing=25),
    "sound: sheet on a ball, 1.4 m, 25 fps": partial(takes.tablecloth, 70, 25, 0.7, 20, is_round=True),
    "sound: cape on threes, 2 m": partial(takes.cape, 48, 24, 2, held=3),
    "sound: jelly, 4 m, 12 fps": partial(takes.jelly, 40, 12, 4),
    "sound: wall of 0.1 m bricks, rammed, 60 fps": partial(takes.wall, 40, 60, 0.2, ram=3),
    "spoiled: bricks 3% too large": partial(takes.wall, brick=1.03),
    "spoiled: 0.1 m bricks 10% too large, 60 fps": partial(takes.wall, 20, 60, 0.2, brick=1.1),
    "spoiled: cramped flag, 0.6 m, 60 fps": lambda: takes.cramped(takes.flag(50, 60, 0.3, 12, 50), 0.055),
    "spoiled: cape, glitch of 40 mm": lambda: takes.key(
        takes.cape().parent, "delta_location", {14: 0, 15: 0.04, 16: 0}, 0
    ),
    "spoiled: hair that shrinks": partial(takes.groom, 20, -0.02),
}


def main(words):
    files = {
        word: partial(bpy.ops.wm.open_mainfile, filepath=word, use_scripts=False) for word in words if word[0] != "-"
    }
    for name, build in (files or (UNSEEN if "--unseen" in words else SOUND)).items():
        build()
        with tempfile.TemporaryDirectory() as work:
            _, findings = takes.judged(Path(work))
        figures = (f"{each.check} {each.measured:.3g} {each.unit}" for each in findings if each.measured)
        print(f"{name}: {', '.join(figures)}")
        for finding in (each for each in findings if each.status != "passed"):
            print(f"    {finding.status}: {finding.cause}")


if __name__ == "__main__":
    main(sys.argv[1:])
    sys.stdout.flush()
    os._exit(0)
