"""Time the solver against the reference search, and against plain playback of long shots.

    PYTHONPATH=tests ./dev python tests/benchmarks/footing_speed.py [--runs N] [--subdivide LEVELS] [FRAMES...]

The character is a generated Rigify human with a smoothly weighted skin, moved 1 m onto bumps. Each time is by the
clock, and the median of runs that take turns with those they are compared with.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import bpy
import numpy as np
from footing.human import rigify_human
from footing.walkers import BUMPS, SPEED, box, camera, save, terrain
from scipy.optimize import minimize

from stagecheck.checks.footing.judge import judge
from stagecheck.core.files import read_json
from stagecheck.core.findings import Report
from stagecheck.core.limits import Limits
from stagecheck.core.progress import finish
from stagecheck.production.footing.evidence import Evidence
from stagecheck.production.footing.jobs import search_scene
from stagecheck.production.footing.request import Request
from stagecheck.production.footing.search import Search
from stagecheck.scene.footing.controls import holder, location_space
from stagecheck.scene.footing.playback import Gauge
from stagecheck.scene.footing.reading import read_rig
from stagecheck.solvers.footing.problem import Correction, Lesson
from stagecheck.solvers.footing.segment import Segment

REQUEST = Request(move=(1, 0, 0))
DEPTHS, CROUCHES = np.linspace(-0.5, 0.5, 17), np.linspace(-0.08, 0.0, 5)
PLAIN = """
import bpy, os, sys, time
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
scene, started = bpy.context.scene, time.perf_counter()
for frame in range(scene.frame_start, scene.frame_end + 1):
    scene.frame_set(frame)
    # Blender puts off a final subdivision until the mesh is drawn or read.
    len(scene.objects["Skin"].evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices)
print(time.perf_counter() - started, flush=True)
os._exit(0)
"""


@contextmanager
def timed(seconds):
    started = time.perf_counter()
    yield
    seconds.append(time.perf_counter() - started)


def run(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True, timeout=3600).stdout


def build(frames, subdivide, path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    rigify_human(frames, "human", voxel=0.015)
    if subdivide:
        bpy.data.objects["Skin"].modifiers.new("Subdivision", "SUBSURF").levels = subdivide
    terrain(BUMPS, xs=np.arange(-0.5, 2, 0.1), ys=np.arange(-SPEED * frames - 2, 2, 0.1))
    box("Crate", (1.6, -1, 0), (2, -0.6, 0.5))
    camera().driver_add("location", 1).driver.expression = f"-7 - {SPEED} * frame"
    return save(path)


def try_poses(search, gauge, row):
    """Put 85 poses through the rig. Returns each one's depth, fault, body height and feet's heights."""
    problem, character = search.problem, search.reading.character
    segment = Segment(problem, slice(row, row + 1), Lesson.none(problem))
    search.reading.shot.go_to(row, again=True)
    controls = [holder(control) for control in (character.body, *(leg.control for leg in character.legs))]
    rests = [(np.array(each.location), np.linalg.inv(location_space(each))) for each in controls]
    support, poses = problem.brief.support[row], []
    for depth in DEPTHS:
        shift = segment.shift_at(np.array(depth))
        lifts = segment.lifts(segment.shoes, np.tile(shift, (1, len(support), 1)))[0].max(axis=-1)
        lifts += np.where(support, segment.clearance[0], 0)
        for height in lifts[support].mean() + CROUCHES:
            feet = np.where(support, lifts, height)
            moves = [(*shift, height), *((0, 0, foot - height) for foot in feet)]
            for control, (rest, space), move in zip(controls, rests, moves, strict=True):
                control.location = rest + space @ move
            bpy.context.view_layer.update()
            seen = gauge.read()
            clearance = seen["soles"][:, 2] - problem.ground(np.full(len(support), row), seen["soles"])
            hidden = problem.sight(row, seen["samples"])[0] - problem.source.hidden[row]
            fault = np.abs(clearance - problem.source.clearance[row])[support].max() + max(hidden.max() - 0.05, 0)
            poses.append((depth, fault + 0.01 * (abs(depth) + lifts[support].mean() - height), height, *feet))
    for control, (rest, _) in zip(controls, rests, strict=True):
        control.location = rest
    return poses


def reference(scene):
    """85 poses a frame through the rig, SLSQP on the best depth's poses, and one playback to judge the answer."""
    with read_rig(scene, REQUEST.choices) as reading:
        search = finish(Search.measure_source(reading, REQUEST))
        brief, gauge = search.problem.brief, Gauge(scene, reading.character, reading.marks)
        poses = np.array([try_poses(search, gauge, row) for row in range(len(brief.support))])
        poses = poses.reshape(len(poses), len(DEPTHS), len(CROUCHES), -1)
        column = poses[..., 1].min(axis=2).sum(axis=0).argmin()
        best = poses[np.arange(len(poses)), column, poses[:, column, :, 1].argmin(axis=1), 2:]
        slack = np.column_stack([np.full(len(best), 0.1), np.where(brief.support, 0.015, 0.1)])

        def changes(heights):
            return np.diff(heights.reshape(best.shape), axis=0).ravel() * brief.fps

        heights = minimize(
            lambda x: np.sum(changes(x) ** 2) + 100 * np.sum((x - best.ravel()) ** 2),
            best.ravel(),
            method="SLSQP",
            bounds=list(zip((best - slack).ravel(), (best + slack).ravel(), strict=True)),
            constraints={"type": "ineq", "fun": lambda x: 0.48**2 - changes(x) ** 2},
        ).x.reshape(best.shape)
        tracks = np.dstack([np.tile(brief.move[:2] + DEPTHS[column] * brief.depth_axis, (*best.shape, 1)), heights])
        result = finish(search.replay(Correction.level(tracks[:, 0], tracks[:, 1:], len(reading.character.arms))))
        return judge(brief, search.problem.source, result, "live").row


def against_playback(blend, runs):
    seconds = defaultdict(list)
    for _ in range(runs):
        with timed(seconds["plain"]):
            seconds["frames"].append(float(run("-c", PLAIN, blend).splitlines()[-1]))
        with timed(seconds["solve"]):
            run("-m", "stagecheck", "solve", blend, "--move", *map(str, REQUEST.move), "-o", blend.with_stem("moved"))
    plain, frames, solve = (median(seconds[name]) for name in ("plain", "frames", "solve"))
    peak = read_json(blend.with_name("moved.solves") / "0001" / "logs" / "search.receipt.json")["peak_memory_mb"]
    print(
        f"  plain playback {plain:.2f} s, of which the frames {frames:.2f} s; "
        f"stagecheck solve {solve:.2f} s ({solve / plain:.1f}x, {solve / frames:.1f}x), {peak:.0f} MB",
        flush=True,
    )


def against_reference(blend, runs):
    seconds = defaultdict(list)
    for _ in range(runs):
        bpy.ops.wm.open_mainfile(filepath=str(blend))
        with timed(seconds["reference"]):
            row = reference(bpy.context.scene)
        bpy.ops.wm.open_mainfile(filepath=str(blend))
        with timed(seconds["ours"]):
            searched = finish(search_scene(bpy.context.scene, REQUEST, Evidence.beside(blend), "benchmark", Limits()))
    theirs, ours = median(seconds["reference"]), median(seconds["ours"])
    print(
        f"  reference search {theirs:.1f} s, {row['frames_passed']} frames passed; "
        f"ours {ours:.2f} s ({theirs / ours:.1f}x faster), {Report(searched.findings).status}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", type=int, nargs="*", default=[24, 240, 2400])
    parser.add_argument("--subdivide", type=int, default=0, metavar="LEVELS")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    for count in arguments.frames:
        with tempfile.TemporaryDirectory() as temporary:
            shot = build(count, arguments.subdivide, Path(temporary, "shot.blend"))
            bones, vertices = bpy.data.objects["rig"].pose.bones, bpy.data.objects["Skin"].data.vertices
            print(f"{count} frames, {len(bones)} bones, {len(vertices)} vertices")
            against_playback(shot, arguments.runs)
            if count <= 24:
                against_reference(shot, arguments.runs)
    sys.stdout.flush()
    os._exit(0)  # the bpy module's own shutdown can hang
