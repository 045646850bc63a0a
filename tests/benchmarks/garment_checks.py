"""What the checks of a take cost on the garment of `commit_speed.py`, in CPU time, as shares of its bake.

./dev python tests/benchmarks/garment_checks.py [--frames N]
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import bpy
import garments
import stages
from commit_speed import build_garment

from stagecheck import finish
from stagecheck.checks.catalogue import all_checks, judge, needed_tracks
from stagecheck.core.limits import Limits
from stagecheck.production.gate.jobs import record_exposed
from stagecheck.scene.settings import register_settings
from stagecheck.scene.view.rendering import visit_frames

TAKE_CHECKS = ("cloth_collision", "self_collision", "cloth_stretch", "jitter", "pop", "runaway", "empty", "hair")


def cpu_seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def measure_garment(frames, folder):
    build_garment(folder / "shot.blend", frames)
    scene, checks = bpy.context.scene, [each.id for each in all_checks(TAKE_CHECKS)]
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
    parser.add_argument("--frames", type=int, default=240)
    register_settings()
    with tempfile.TemporaryDirectory() as folder:
        measure_garment(parser.parse_args().frames, Path(folder))
    sys.stdout.flush()
    os._exit(0)  # the bpy module's own shutdown can hang
