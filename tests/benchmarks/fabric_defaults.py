"""Print the figures of sound takes under the checks of fabric, from which their default limits are chosen.

    python fabric_defaults.py [--unseen | --large] [FILE.blend ...]

With `--unseen` it plays takes that had no part in that choice, sound and spoiled. `--large` gives the time and memory
of a gown of 200,000 triangles. Files are played in place of any of these.
"""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import bpy
import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))
import garments
import stages
import takes

from stagecheck import finish
from stagecheck.checks.catalogue import judge, needed_tracks
from stagecheck.core.limits import Limits
from stagecheck.production.gate.jobs import record_exposed

CHECKS = ("cloth_collision", "self_collision", "cloth_stretch")


def finished(owner, thickness):
    """As cloth is usually rendered: smoothed, and with a thickness."""
    owner.modifiers.new("Smooth", "SUBSURF").render_levels = 1
    owner.modifiers.new("Thick", "SOLIDIFY").thickness = thickness
    return owner


def self_colliding(owner):
    settings = owner.modifiers["Cloth"].collision_settings
    settings.use_self_collision, settings.self_distance_min = True, 0.008
    return owner


def heap(frames=40, fps=24, size=0.4):
    """A sheet that falls on its edge, and folds up on the floor."""
    takes.stage(frames, fps, size)
    takes.colliding(takes.sheet("Floor", (0, 0, 0), 5 * size, 1))
    sheet = takes.sheet("Sheet", (0, 0, 1.2 * size), size, 14)
    sheet.rotation_euler = (1.45, 0.1, 0)
    return takes.clothed(sheet)


def kicked(frame, degrees, **arguments):
    garment = garments.walker(**arguments)
    garment.skirt.modifiers["Cloth"].settings.quality = 3
    garments.kick(garment.rig, frame, degrees, frames=1)


def shrunk_collider():
    """The table that renders is 5% larger than the hidden one that collides."""
    takes.tablecloth(40, 25, 1.5, 16, is_round=True)
    bpy.data.objects["Table"].hide_render = True
    takes.ball("Globe", (0, 0, 0), 0.9 * 1.05)


SOUND = {
    "tablecloth, 2 m": takes.tablecloth,
    "tablecloth, 2 m, smoothed, 3 mm thick": lambda: finished(takes.tablecloth(), 0.003),
    "tablecloth, 0.6 m, 60 fps": partial(takes.tablecloth, 60, 60, 0.3, 10),
    "sheet on a ball, 6 m, 30 fps": partial(takes.tablecloth, 45, 30, 3, is_round=True),
    "heap with self-collision, 0.8 m, 2 mm thick": lambda: finished(self_colliding(heap()), 0.002),
    "flag, 2 m": takes.flag,
    "flag in a gale, 1 m": partial(takes.flag, 48, 24, 0.5, 14, 8000),
    "banner, 8 m, 12 fps": partial(takes.flag, 30, 12, 4, 10, 300),
    "cape, 0.5 m, 50 fps": partial(takes.cape, 60, 50, 0.5),
    "skirt": partial(garments.walker, 32, swing=12),
    "skirt, half life, 48 fps, 2 mm thick": lambda: finished(
        garments.walker(48, size=0.5, fps=48, swing=12).gown, 0.002
    ),
    "jelly dropped, 1 m": takes.jelly,
    "jelly dropped, 0.2 m": partial(takes.jelly, 30, 24, 0.2),
    "jelly dropped, 3 m, 25 fps": partial(takes.jelly, 50, 25, 3),
    "jelly with a goal, 0.3 m, 30 fps": partial(takes.jelly, 40, 30, 0.3, has_goal=True),
}
UNSEEN = {
    "sound: skirt, twice life, 25 fps": partial(garments.walker, 40, 36, 12, size=2, fps=25, swing=10, hem=0.4),
    "sound: sheet on a ball, 1.4 m, 25 fps, 4 mm thick": lambda: finished(
        self_colliding(takes.tablecloth(40, 25, 0.7, 16, is_round=True)), 0.004
    ),
    "sound: cape on threes, 2 m": partial(takes.cape, 48, 24, 2, held=3),
    "sound: heap with self-collision, 2 m, 30 fps": lambda: self_colliding(heap(50, 30, 1)),
    "sound: jelly, 0.4 m, 50 fps": partial(takes.jelly, 60, 50, 0.4),
    "spoiled: kick through a small skirt": partial(kicked, 16, 70, size=0.4, fps=30),
    "spoiled: globe larger than its collider": shrunk_collider,
    "spoiled: heap without self-collision, 2 m": partial(heap, 50, 30, 1),
}
LARGE = {
    f"gown of 200,000 triangles, {frames} frames": partial(kicked, 13, 80, frames=frames, gown=25) for frames in (6, 24)
}


def main(words):
    files = {
        word: partial(bpy.ops.wm.open_mainfile, filepath=word, use_scripts=False) for word in words if word[0] != "-"
    }
    for name, build in (files or (UNSEEN if "--unseen" in words else LARGE if "--large" in words else SOUND)).items():
        build()
        if not files:
            stages.bake_by_hand()
        started, memory = time.process_time(), []
        with tempfile.TemporaryDirectory() as work:
            steps = record_exposed(bpy.context.scene, needed_tracks(CHECKS), Path(work), "reopened", Path(work))
            recording = finish(steps, lambda _, seen=memory: seen.append(psutil.Process().memory_info().rss))
            findings = judge(recording, Limits(), CHECKS)
        figures = (f"{each.check} {each.measured:.3g} {each.unit}" for each in findings if each.measured)
        print(f"{name}: {', '.join(figures)} ({time.process_time() - started:.1f} s, {max(memory) / 1e6:.0f} MB)")
        for finding in (each for each in findings if each.status != "passed"):
            print(f"    {finding.status}: {finding.cause}")


if __name__ == "__main__":
    main(sys.argv[1:])
    sys.stdout.flush()
    os._exit(0)
