"""What the view check costs a frame, and how its blocked share agrees with rendered masks.

Run it with `python tests/benchmarks/view_cost.py`.
"""

import sys
import tempfile
import time
from pathlib import Path

import bpy

import stagecheck
from stagecheck.checks.catalogue import judge
from stagecheck.core.limits import Limits
from stagecheck.scene.recorder import record

sys.path.insert(0, str(Path(__file__).parents[1]))
from views import SETS, ball, box, card, key, rendered_shares, scattered, shot

FRAMES = 200


def fresh(frames):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return bpy.context.scene, shot(bpy.context.scene, frames)


def furnished(scene):
    """A room with 100 props."""
    box("Room", (0, 0, 2), (12, 16, 4))
    for number in range(100):
        ball("Prop", (number % 10 - 4.5, 1 + number // 10 * 0.6, 0.2 + number % 3), 0.2)


def dense(scene):
    """A still backdrop of 500,000 triangles, and a waving curtain of 20,000."""
    card("Backdrop", (0, 3, 1), 12, 8, cuts=500)
    card("Curtain", (-1, -2, 1), 1.5, 3, cuts=100).modifiers.new("Wave", "WAVE").height = 0.05


def milliseconds(scene, tracks, folder):
    started = time.process_time()
    stagecheck.finish(record(scene, tracks, folder))
    return 1000 * (time.process_time() - started) / FRAMES


def main(folder):
    stagecheck.register()
    print("CPU ms a frame   playback  no subject  one subject")
    for dress in (furnished, scattered, dense):
        scene, hero = fresh(FRAMES)
        dress(scene)
        key(hero, "location", {1: (-1, 0, 0.7), FRAMES: (1, 0, 0.7)})
        key(scene.camera, "location", {1: (-0.5, -6, 1), FRAMES: (0.5, -6, 1)})
        plain, looked = milliseconds(scene, [], folder), milliseconds(scene, ["view"], folder)
        scene.stagecheck_view.subjects.clear()
        print(f"{dress.__name__:15} {plain:9.2f} {milliseconds(scene, ['view'], folder):11.2f} {looked:12.2f}")
    print("\nblocked %        measured  rendered")
    for dress in SETS:
        scene, hero = fresh(1)
        dress(scene)
        findings = judge(stagecheck.finish(record(scene, ["view"], folder)), Limits(), ["view_blocked"])
        print(f"{dress.__name__:15} {findings[0].measured:9.1f} {rendered_shares(scene, hero, folder)[0]:9.1f}")
    stagecheck.unregister()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
