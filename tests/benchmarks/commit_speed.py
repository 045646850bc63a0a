"""A commit against the plain script that it replaces: bake all, save, reopen, play every frame.

    ./dev python tests/benchmarks/commit_speed.py [small] [stage] [dressed] [joints] [vertices] [frames]

Both sides start Blender as a new process, on the same unbaked file, in the same run.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import bpy
import stages

from stagecheck import finish
from stagecheck.checks import replay
from stagecheck.checks.catalogue import judge, needed_tracks
from stagecheck.checks.limits import Limits
from stagecheck.production import process_tree
from stagecheck.production.worker.gate import record_exposed, register_settings

USUAL = {"frames": 240, "joints": 8, "cuts": 16, "props": 0}
SHOTS = {
    "small": USUAL,
    "stage": {**USUAL, "frames": 4320, "joints": 40},
    "dressed": {**USUAL, "props": 3000},
    "joints": {**USUAL, "joints": 80},
    "vertices": {**USUAL, "cuts": 53},
    "frames": {**USUAL, "frames": 2400},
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


def timed(*arguments):
    """Seconds, and the peak megabytes of the whole process tree."""
    started, peak = time.perf_counter(), 0
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while time.perf_counter() - started < 3600:
        try:
            assert process.wait(0.2) == 0, arguments
            return time.perf_counter() - started, peak / 1e6
        except subprocess.TimeoutExpired:
            peak = max(peak, process_tree.memory_bytes(process.pid) or 0)
    process.kill()
    raise TimeoutError(arguments)


def commit_after(shot, edit):
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    edit()
    return timed("-m", "stagecheck", "commit", stages.save(shot))[0]


def judging_share(accepted, work):
    """Seconds of Blender's own playback, of our reading during it, and of judging the recording."""
    bpy.ops.wm.open_mainfile(filepath=str(accepted))
    scene, marks = bpy.context.scene, [time.perf_counter()]
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
    marks.append(time.perf_counter())
    recording = finish(record_exposed(scene, needed_tracks(), work, "reopened", work))
    marks.append(time.perf_counter())
    judge(recording, Limits())
    list(replay.compare([replay.differences(recording, recording)], recording, Limits()))
    playback = marks[1] - marks[0]
    return playback, marks[2] - marks[1] - playback, time.perf_counter() - marks[2]


def measure(name, folder):
    build(shot := folder / "ours" / "shot.blend", **SHOTS[name])
    plain, _ = timed("-c", PLAIN, shutil.copytree(shot.parent, folder / "plain") / shot.name)
    first, megabytes = timed("-m", "stagecheck", "commit", shot)
    print(
        f"{name}: plain {plain:.1f} s; first commit {first:.1f} s ({first / plain:.2f}x), {megabytes:.0f} MB",
        flush=True,
    )
    if name in ("small", "stage", "dressed"):
        light = commit_after(shot, lambda: setattr(bpy.data.lights["Lamp"], "energy", 50))
        curtain = commit_after(
            shot, lambda: setattr(bpy.data.objects["Left"].modifiers["Cloth"].settings, "mass", 0.35)
        )
        print(f"  light {light:.1f} s ({light / plain:.2f}x); one curtain {curtain:.1f} s ({curtain / plain:.2f}x)")
        playback, reading, judging = judging_share(shot.with_name("shot.versions") / "v0001" / shot.name, folder)
        print(f"  playback {playback:.2f} s; reading {reading / playback:.0%} of it; judging {judging / playback:.0%}")


if __name__ == "__main__":
    register_settings()
    print(f"Blender {bpy.app.version_string}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for name in sys.argv[1:] or SHOTS:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, Path(folder))
    sys.stdout.flush()
    os._exit(0)  # the bpy module's own shutdown can hang
