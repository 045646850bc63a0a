"""A commit against the plain script that it replaces: bake all, save, reopen, play every frame.

    ./dev python tests/benchmarks/commit_speed.py [--runs N] [small stage play dressed joints vertices frames]
    ./dev python tests/benchmarks/commit_speed.py garment [--frames N]

Both sides start Blender as a new process, on the same unbaked file, in the same run. Each figure is the median
of the runs, and each ratio is taken within a run, because a machine's speed drifts.

`garment` runs only when named. It gives what the checks of a take cost, in CPU time, as shares of its bake.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

import bpy
import garments
import long_play
import stages

from stagecheck import finish
from stagecheck.cache_io import baking
from stagecheck.checks import replay
from stagecheck.checks.catalogue import all_checks, judge, needed_tracks
from stagecheck.core import process_tree
from stagecheck.core.limits import Limits
from stagecheck.production.gate.jobs import record_exposed
from stagecheck.scene.settings import register_settings
from stagecheck.scene.simulations import simulations_of
from stagecheck.scene.view.rendering import visit_frames

USUAL = {"frames": 240, "joints": 8, "cuts": 16, "props": 0}
SHOTS = {
    "small": USUAL,
    "stage": {**USUAL, "frames": 4320, "joints": 40},
    "play": None,  # the theatre builds it
    "dressed": {**USUAL, "props": 3000},
    "joints": {**USUAL, "joints": 80},
    "vertices": {**USUAL, "cuts": 53},
    "frames": {**USUAL, "frames": 2400},
}
TAKE_CHECKS = ("cloth_collision", "self_collision", "cloth_stretch", "jitter", "pop", "runaway", "empty", "hair")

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


def timed(*arguments):
    """Seconds, and the peak megabytes of the whole process tree."""
    started, peak = time.perf_counter(), 0
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while time.perf_counter() - started < 3600:
        try:
            assert process.wait(0.2) == 0, arguments
            return time.perf_counter() - started, peak / 1e6
        except subprocess.TimeoutExpired:
            peak = max(peak, process_tree.memory_bytes(process.pid))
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


def run(name, source, folder):
    """Seconds by case, the first commit's megabytes, and shares of the playback."""
    shot, plain, alone = (shutil.copytree(source.parent, folder / each) / source.name for each in "abc")
    seconds, shares = {"plain": timed("-c", PLAIN, plain)[0]}, {}
    seconds["first commit"], megabytes = timed("-m", "stagecheck", "commit", shot)
    if name in ("small", "stage", "play", "dressed"):
        seconds["light"], seconds["curtain"] = commit_after(shot, brighten), commit_after(shot, weigh_down)
        accepted = shot.with_name("shot.versions") / "v0001" / shot.name
        seconds["playback"], reading, judging = judging_share(accepted, folder)
        shares = {"reading": reading / seconds["playback"], "judging": judging / seconds["playback"]}
    if name == "stage":
        seconds["one curtain alone"] = timed("-c", ONE_CURTAIN, alone)[0]
    return seconds, megabytes, shares


def measure(name, runs, folder):
    source = folder / "source" / "shot.blend"
    build(source, **SHOTS[name]) if SHOTS[name] else build_play(source)
    figures = defaultdict(list)
    for _ in range(runs):
        with tempfile.TemporaryDirectory(dir=folder) as own:
            seconds, megabytes, shares = run(name, source, Path(own))
        for case, taken in seconds.items():
            figures[case, "{:.1f} s"].append(taken)
            figures[case, "{:.2f}x"].append(taken / seconds["plain"])
        figures["first commit", "{:.0f} MB"].append(megabytes)
        for case, share in shares.items():
            figures[case, "{:.0%} of the playback"].append(share)
    for (case, form), values in figures.items():
        middle, least, most = (form.format(pick(values)) for pick in (median, min, max))
        print(f"{name}, {case}: {middle} ({least} to {most})", flush=True)


def cpu_seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def measure_garment(frames, folder):
    """5,000 vertices with self-collision on a walking character, and a render mesh of 20,000 by Surface Deform."""
    garment = garments.walker(frames, around=100, down=50, swing=10, hem=0.4, self_collision=True)
    cloth = garment.skirt.modifiers["Cloth"]
    # With the coarse skirt's settings, one this fine snags on the legs.
    cloth.settings.quality, cloth.settings.bending_stiffness, garment.body.collision.cloth_friction = 10, 20, 0
    cloth.collision_settings.distance_min = garment.body.collision.thickness_outer = 0.005
    scene, checks = bpy.context.scene, [each.id for each in all_checks(TAKE_CHECKS)]
    stages.save(folder / "shot.blend")
    bake = cpu_seconds(stages.bake_by_hand)
    findings = []

    def record_and_judge(stage, only):
        recording = finish(record_exposed(scene, needed_tracks(only), folder, stage, folder))
        findings.extend(judge(recording, Limits(), only))

    def cost(stage, only):
        """Beyond the playback, which a commit has anyway."""
        return cpu_seconds(lambda: record_and_judge(stage, only)) - cpu_seconds(lambda: record_and_judge(stage, []))

    render = cpu_seconds(lambda: finish(visit_frames(scene, range(scene.frame_start, scene.frame_end + 1), _skip, "")))
    taken = cost("live", checks) + cost("reopened", checks) - render
    compared = cost("reopened", [each.id for each in all_checks() if each.id.startswith("render_")])
    print(f"garment, bake of {frames} frames and {garments.PRE_ROLL} of pre-roll: {bake:.1f} s of CPU")
    print(f"garment, render pass alone: {render:.1f} s, {render / bake:.1%} of the bake")
    print(f"garment, render checks, with that pass: {compared:.1f} s, {compared / bake:.1%} of the bake")
    print(f"garment, take checks in both stages, without that pass: {taken:.1f} s, {taken / bake:.1%} of the bake")
    for finding in (each for each in findings if each.stage == "reopened"):
        print(f"garment, {finding.check} {finding.status}: {finding.cause}")


def _skip(frame, depsgraph, is_new):
    pass


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shots", nargs="*", default=SHOTS)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--frames", type=int, default=240, help="of the garment shot")
    arguments = parser.parse_args()
    register_settings()
    print(f"Blender {bpy.app.version_string}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for name in arguments.shots:
        with tempfile.TemporaryDirectory() as folder:
            if name == "garment":
                measure_garment(arguments.frames, Path(folder))
            else:
                measure(name, arguments.runs, Path(folder))
    sys.stdout.flush()
    os._exit(0)  # the bpy module's own shutdown can hang
