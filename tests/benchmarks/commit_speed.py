"""A commit against the plain script that it replaces: bake all, save, reopen, play every frame.

    ./dev python tests/benchmarks/commit_speed.py [--runs N] [--frames N] [--detail] [--keep FOLDER] [SHOT...]

With no shot it measures those that have targets: garment, stage and small. The others are play, dressed, joints,
vertices and frames. `--frames` shortens the shots, and `--keep` leaves their files, to profile with.

Both sides start Blender as a new process, on the same unbaked file, in the same run. Each figure is the median
of the runs, and each ratio is taken within a run, because a machine's speed drifts.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

import bpy
import garments
import long_play
import stages

from stagecheck import finish
from stagecheck.cache_io import baking
from stagecheck.checks import replay
from stagecheck.checks.catalogue import judge, needed_tracks
from stagecheck.core import process_tree
from stagecheck.core.limits import Limits
from stagecheck.production.gate.jobs import record_exposed
from stagecheck.scene.joints import fcurves
from stagecheck.scene.settings import register_settings
from stagecheck.scene.simulations import simulations_of

USUAL = {"frames": 240, "joints": 8, "cuts": 16, "props": 0}
SHOTS = {
    "garment": {"frames": 240},
    "small": USUAL,
    "stage": {**USUAL, "frames": 4320, "joints": 40},
    "play": None,  # the theatre builds it
    "dressed": {**USUAL, "props": 3000},
    "joints": {**USUAL, "joints": 80},
    "vertices": {**USUAL, "cuts": 53},
    "frames": {**USUAL, "frames": 2400},
}
TARGETS = {
    ("garment", "first commit"): 1.1,
    ("garment", "last tenth changed"): 0.2,
    ("garment", "a light changed"): 0.05,
    ("garment", "baked by hand"): 0.7,
    ("stage", "first commit"): 1.15,
    ("stage", "a light changed"): 0.15,
    ("stage", "last tenth changed"): 0.3,
    ("small", "first commit"): 1.5,
}

PLAIN = """
import bpy, os, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.ops.ptcache.bake_all(bake=True)
bpy.ops.wm.save_mainfile()
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
scene = bpy.context.scene
for frame in range(scene.frame_start, scene.frame_end + 1):
    scene.frame_set(frame)
os._exit(0)
"""
# What no commit can do without: start Blender, and simulate one curtain with nothing else in the scene.
ONE_CURTAIN = """
import bpy, os, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.ops.rigidbody.world_remove()
bpy.data.batch_remove([each for each in bpy.data.objects if not each.name.startswith("Left")])
bpy.ops.ptcache.bake_all(bake=True)
os._exit(0)
"""


def sway(mover, metres, frames):
    """To and fro, at rest on the first frames."""
    home = mover.location.x
    for turn, frame in enumerate(range(3, frames + 60, 60)):
        mover.location.x = home + metres * (turn % 2)
        mover.keyframe_insert("location", index=0, frame=frame)


def build(shot, frames, joints, cuts, props):
    scene = stages.new_scene(frames)
    stages.save(shot)
    stages.add("Lamp", bpy.data.lights.new("Lamp", "POINT"), (0, -3, 3))
    for figure in range(joints // 4):
        x = figure * 0.8 - 4
        above = rod = stages.body(f"Rod {figure}", (x, 0, 2), mass=None)
        for link in range(4):
            below = stages.body(f"Link {figure}.{link}", (x, 0, 1.8 - link * 0.2))
            stages.joint(f"Joint {figure}.{link}", "POINT", above, below, (x, 0, 1.9 - link * 0.2))
            above = below
        sway(rod, 0.3, frames)
    for y, name in enumerate(("Left", "Right"), start=1):
        sheet = stages.curtain(name, y, cuts)
        stages.cache_of(sheet).use_disk_cache = True
        sway(sheet.modifiers["Hook"].object, 0.5, frames)
    rock = stages.block("Rock", (0, 9, 0)).data
    for prop in range(props):
        scene.collection.objects.link(copy := bpy.data.objects.new(f"Prop {prop}", rock.copy()))
        copy.location = (prop % 60 - 30, 10 + prop // 60, 0)
    scene.frame_set(1)
    stages.save(shot)
    shutil.rmtree(shot.with_name(f"blendcache_{shot.stem}"), ignore_errors=True)


def build_garment(shot, frames):
    """5,000 vertices with self-collision on a walking character, and a render mesh of 20,000 by Surface Deform."""
    garment = garments.walker(frames, around=100, down=50, swing=10, hem=0.4, self_collision=True)
    cloth = garment.skirt.modifiers["Cloth"]
    # With the coarse skirt's settings, one this fine snags on the legs.
    cloth.settings.quality, cloth.settings.bending_stiffness, garment.body.collision.cloth_friction = 10, 20, 0
    cloth.collision_settings.distance_min = garment.body.collision.thickness_outer = 0.005
    stages.add("Lamp", bpy.data.lights.new("Lamp", "POINT"), (0, -3, 3))
    stages.save(shot)
    cloth.point_cache.use_disk_cache = True
    stages.save(shot)
    shutil.rmtree(shot.with_name(f"blendcache_{shot.stem}"), ignore_errors=True)


def build_play(shot):
    """The 3-minute play of `long_play.py`, with its bakes deleted."""
    shot.parent.mkdir()
    shot.with_suffix(".toml").write_text(long_play.BOOK)
    timed("-m", "stagecheck", "play", shot.with_suffix(".toml"), "-o", shot.parent, "--no-film")
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    baking.empty(bpy.context.scene, simulations_of(bpy.context.scene))
    stages.save(shot)
    for name in (f"blendcache_{shot.stem}", f"{shot.stem}.versions"):
        shutil.rmtree(shot.with_name(name))


class Cost(NamedTuple):
    """Of a whole process tree."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def timed(*arguments):
    started, before, peak = time.perf_counter(), os.times(), 0
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while time.perf_counter() - started < 3600:
        try:
            assert process.wait(0.2) == 0, arguments
            return Cost(time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4]), peak / 1e6)
        except subprocess.TimeoutExpired:
            peak = max(peak, process_tree.memory_bytes(process.pid))
    process.kill()
    raise TimeoutError(arguments)


def commit_after(shot, edit):
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    edit()
    return timed("-m", "stagecheck", "commit", stages.save(shot))


def judging_share(accepted, work):
    """Seconds of Blender's own playback, of our reading during it, and of judging the recording."""
    bpy.ops.wm.open_mainfile(filepath=str(accepted))
    scene, marks = bpy.context.scene, [time.perf_counter()]
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
    marks.append(time.perf_counter())
    recording = finish(record_exposed(scene, needed_tracks(), work, "reopened", work, scripts=False))
    marks.append(time.perf_counter())
    judge(recording, Limits())
    list(replay.findings_of([replay.differences(recording, recording)], recording, Limits()))
    playback = marks[1] - marks[0]
    return playback, marks[2] - marks[1] - playback, time.perf_counter() - marks[2]


def brighten():
    bpy.data.lights[0].energy *= 2


def weigh_down():
    next(each for each in simulations_of(bpy.context.scene) if each.kind == "cloth").settings.settings.mass *= 1.1


def change_last_tenth():
    """Shorten the left leg's swing, or the left curtain's travel, from the first key of the show's last tenth."""
    scene, mover = bpy.context.scene, bpy.data.objects.get("Rig") or bpy.data.objects["Left Traveller"]
    first = scene.frame_end - (scene.frame_end - scene.frame_start + 1) // 10
    curve = next(each for each in fcurves(mover) if mover.type == "EMPTY" or "Left" in each.data_path)
    for before, key in pairwise(curve.keyframe_points):
        if before.co.x >= first:
            key.co.y *= max(1 - (key.co.x - first) / 50, 0.8)
    curve.update()


def run(name, source, folder, is_detailed):
    """The cost of each case, and shares of the playback."""
    os.environ["STAGECHECK_CACHE"] = str(folder / "cache")
    shot, plain, alone = (shutil.copytree(source.parent, folder / each) / source.name for each in "abc")
    costs = {"plain": timed("-c", PLAIN, plain), "first commit": timed("-m", "stagecheck", "commit", shot)}
    if (name, "a light changed") in TARGETS or is_detailed:
        costs["a light changed"] = commit_after(shot, brighten)
    if (name, "last tenth changed") in TARGETS:
        costs["last tenth changed"] = commit_after(shot, change_last_tenth)
    if (name, "baked by hand") in TARGETS:
        costs["baked by hand"] = timed("-m", "stagecheck", "commit", plain)
    if not is_detailed:
        return costs, {}
    costs["a cloth's mass changed"] = commit_after(shot, weigh_down)
    if name == "stage":
        costs["one curtain alone"] = timed("-c", ONE_CURTAIN, alone)
    playback, reading, judging = judging_share(shot.with_name("shot.versions") / "v0001" / shot.name, folder)
    return costs, {"reading": reading / playback, "judging": judging / playback}


def measure(name, arguments, folder):
    source, figures = folder / "source" / "shot.blend", defaultdict(list)
    if size := SHOTS[name]:
        frames = min(size["frames"], arguments.frames or size["frames"])
        (build_garment if name == "garment" else build)(source, **{**size, "frames": frames})
    else:
        build_play(source)
    for number in range(arguments.runs):
        costs, shares = run(name, source, folder / f"run-{number}", arguments.detail)
        for case, cost in costs.items():
            figures[case, "{:.1f} s"].append(cost.seconds)
            figures[case, "{:.2f}x"].append(cost.seconds / costs["plain"].seconds)
            figures[case, "{:.1f} s of CPU"].append(cost.cpu_seconds)
        figures["first commit", "{:.0f} MB"].append(costs["first commit"].megabytes)
        for case, share in shares.items():
            figures[case, "{:.0%} of the playback"].append(share)
    for case in dict.fromkeys(case for case, _ in figures):
        line = ", ".join(spread(form, values) for (own, form), values in figures.items() if own == case)
        if target := TARGETS.get((name, case)):
            line += f"; target {target}x {'met' if median(figures[case, '{:.2f}x']) <= target else 'MISSED'}"
        print(f"{name}, {case}: {line}", flush=True)


def spread(form, values):
    middle, least, most = (form.format(pick(values)) for pick in (median, min, max))
    return f"{middle} ({least} to {most})" if len(values) > 1 else middle


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shots", nargs="*", default=dict.fromkeys(shot for shot, _ in TARGETS))
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--frames", type=int, help="the most that a shot has")
    parser.add_argument("--detail", action="store_true", help="also a whole rebake, and what reading and judging cost")
    parser.add_argument("--keep", type=Path, help="a new folder for the shots and their versions")
    arguments = parser.parse_args()
    register_settings()
    print(f"Blender {bpy.app.version_string}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for name in arguments.shots:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, arguments, arguments.keep.absolute() / name if arguments.keep else Path(folder))
    sys.stdout.flush()
    os._exit(0)  # the bpy module's own shutdown can hang
