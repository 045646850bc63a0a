"""Make two sample plays, then both again from nothing, and compare the repeats in plain Blender.

    python two_plays.py FOLDER ["OPTIONS OF stagecheck play" ["THOSE FOR THE REPEAT"]]

The second play is built on the first one's accepted, baked stage. Run it again on the same folder to resume.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

import bpy
import numpy as np

import stagecheck
from stagecheck.production.store.store import Store

PLAYS = Path(stagecheck.__file__).parent / "theatre" / "plays"
REPEAT_LIMIT_MM = 0.1


def make(name, folder, *options):
    """Returns the accepted .blend."""
    started, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "stagecheck", "play", PLAYS / f"{name}.toml", "-o", folder, "--json", *options]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    wall, cpu = time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"{folder.name}/{name}: {report['status']} in {wall:.0f} s ({cpu:.0f} s of CPU)", report.get("message", ""))
    for finding in report["findings"]:
        told = finding["check"] in ("touch", "gap_prediction", "route") and finding["stage"] == "reopened"
        if told or finding["status"] != "passed" or "lufs" in finding["details"]:
            print(f"  {finding['status']}: {finding['cause']}", flush=True)
    if report["status"] != "passed" or report.get("repairs"):
        sys.exit(1)
    return Store.beside(folder / f"{name}.blend").blend(report["version"])


def make_both(folder, *options):
    flower = make("flower", folder, *options)
    return flower, make("apple", folder, "--stage", flower, *options)


def playback(blend):
    """`(frames, points, 3)`: every object's origin and metre-long axes, and every point of cloth. Also `(frames,)`
    the gap between the curtains' cloth at half their height."""
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    scene, points, openings = bpy.context.scene, [], []
    objects, axes = sorted(scene.objects, key=lambda each: each.name), np.vstack([np.eye(3, 4), np.ones(4)])
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        left, right = (cloth(scene.objects[f"Theatre.Curtain.{side}"]) for side in "LR")
        placed = (np.array([each.matrix_world for each in objects]) @ axes)[:, :3].swapaxes(1, 2).reshape(-1, 3)
        points.append(np.vstack([placed, left, right]))
        openings.append(right[abs(right[:, 2] - 1) < 0.3, 0].min() - left[abs(left[:, 2] - 1) < 0.3, 0].max())
    return np.array(points), np.array(openings)


def cloth(curtain):
    vertices = curtain.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    points = np.empty((len(vertices), 3), np.float32)
    vertices.foreach_get("co", points.ravel())
    return points


def main(folder, options="", repeat_options=None):
    first = make_both(Path(folder).absolute() / "first", *options.split())
    again = make_both(Path(folder).absolute() / "again", *(repeat_options or options).split())
    worst_mm = 0
    for one, other in zip(first, again, strict=True):
        (points, openings), (repeated, _) = playback(one), playback(other)
        apart_mm = np.linalg.norm(points - repeated, axis=-1).max() * 1000
        leaves, meets = (np.flatnonzero(openings > width)[-1] / 24 for width in (3.5, 0.1))
        print(
            f"{one.stem}: the repeat is within {apart_mm:.6f} mm; the cloth closes from {leaves:.1f} to {meets:.1f} s"
        )
        worst_mm = np.maximum(worst_mm, apart_mm)
    sys.exit(0 if worst_mm <= REPEAT_LIMIT_MM else 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
