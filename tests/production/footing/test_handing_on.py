"""A solve beyond its own run: the sidebar's saved settings, one action for export, and files of the first release."""

import argparse
import math
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from footing.solving import solve, vertices
from footing.walkers import FLAT, SLOPE, box, camera, save, terrain, walker

from stagecheck import BadInput
from stagecheck.cli.commands import solve as command
from stagecheck.core.progress import finish
from stagecheck.production.footing.request import Request
from stagecheck.production.footing.saved_settings import completed
from stagecheck.scene.footing.baking import bake_layer
from stagecheck.scene.footing.layer import has_layer

RELEASED = Path(__file__).parents[2] / "stores" / "solved-layer.blend"


def asked(*words):
    """The request that the command's worker ends up with in the open scene."""
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return completed(command.request_of(parser.parse_args(["shot.blend", *map(str, words)])), bpy.context.scene)


def test_flags_win_over_the_saved_settings_one_by_one(addon, scene):
    settings = scene.stagecheck_solve
    settings.rig, settings.terrain = walker(2), terrain(FLAT, "Meadow")
    with pytest.raises(BadInput, match="Say what to do"):
        asked()
    settings.camera_right, settings.turn, settings.max_depth, settings.cuts = 2, math.pi / 2, 0.25, "2"
    settings.limits.support, settings.limits.placement = 8, 5

    saved, flagged = asked(), asked("--move", 1, 0, 0, "--limit", "support=9", "--max-depth", 0.5, "--head", "hips")

    assert (saved.camera_right, saved.turn, saved.max_depth, saved.cuts) == (2, pytest.approx(90), 0.25, (2,))
    assert (flagged.move, flagged.camera_right, flagged.turn, flagged.max_depth) == ((1, 0, 0), 0, saved.turn, 0.5)
    assert flagged.limits == {"support": 9, "placement": 5}
    assert (flagged.choices.terrain, flagged.choices.head) == (("Meadow",), "hips")
    assert (asked("--clean").camera_right, asked("--clean").turn, asked("--clean").choices.terrain) == (
        0,
        0,
        ("Meadow",),
    )
    assert asked("--move", 1, 0, 0, "--ignore-sidebar") == Request(move=(1, 0, 0))


def test_a_clean_up_stays_where_a_move_put_it_and_needs_no_named_ground(addon, scene):
    walker(4)
    terrain(FLAT, "Meadow")
    box("Barn", (-1, 5, 0), (1, 6, 2))
    assert (asked("--clean").max_depth, asked("--clean").choices.terrain) == (0, ("Barn", "Meadow"))

    solve(choices={"terrain": ("Meadow",)})

    assert (asked("--clean").move, asked("--clean").choices.terrain) == ((1, 0, 0), ("Meadow",))


def imported(path):
    """The skin on each frame, after importing the file into an empty scene."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if path.suffix == ".glb":
        bpy.ops.import_scene.gltf(filepath=str(path))
    else:
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    bpy.context.scene.frame_end = 12
    return vertices()


@pytest.mark.parametrize("drive", ["fk", "ik", "empties"])
def test_gltf_and_fbx_export_the_baked_performance(scene, tmp_path, drive):
    rig, _ = walker(12, drive=drive), terrain(SLOPE)
    original = rig.animation_data.action
    assert solve().status == "passed"
    solved = vertices()

    action = finish(bake_layer(rig))

    assert (rig.animation_data.action, has_layer(rig), original.use_fake_user) == (action, False, True)
    assert np.abs(vertices() - solved).max() < 1e-5
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "walk.glb"))
    bpy.ops.export_scene.fbx(
        filepath=str(tmp_path / "walk.fbx"), bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False
    )
    for name in ("walk.glb", "walk.fbx"):
        apart = np.linalg.norm(imported(tmp_path / name)[:, :, None] - solved[:, None], axis=-1)
        assert apart.min(axis=2).max() < 1e-3, name  # glTF splits vertices, so each is held to the nearest


def test_the_command_bakes_what_the_sidebar_asks_and_judges_the_baked_file(addon, scene, cli, tmp_path):
    walker(6, drive="ik")
    terrain(SLOPE)
    camera(location=(0, -7, 1.4), target=(0, 0, 0.9))
    scene.stagecheck_solve.camera_right = 1.2
    before = vertices()

    outcome = cli("solve", save(tmp_path / "shot.blend"), "--bake", "-o", tmp_path / "moved.blend")

    assert (outcome.exit_status, outcome.report["action"]) == (0, "Walker Moved")
    assert len(outcome.findings(check="replay", stage="reopened", status="passed")) == 1
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "moved.blend"))
    assert not bpy.data.objects["Walker"].animation_data.nla_tracks
    assert (vertices() - before)[:, :8, 0].mean() == pytest.approx(1.2, abs=0.02)


def test_a_file_solved_by_the_first_release_plays_mutes_and_solves_again(addon, tmp_path):
    """It is `walker(12, drive="empties")` on SLOPE, moved by 1 m along X."""
    walker(12, drive="empties")
    source = vertices()
    bpy.ops.wm.open_mainfile(filepath=str(shutil.copy(RELEASED, tmp_path)))
    bpy.context.view_layer.objects.active = bpy.data.objects["Walker"]
    moved = vertices()
    assert np.abs(moved - np.array(bpy.context.scene["played"]).reshape(moved.shape)).max() < 1e-5
    assert (moved - source)[:, :8, 0] == pytest.approx(1, abs=1e-4)

    bpy.ops.stagecheck.mute_move()
    assert np.abs(vertices() - source).max() < 1e-4
    bpy.ops.stagecheck.mute_move()
    with pytest.raises(BadInput, match="Give the offset again"):
        asked("--clean")

    assert solve(move=(1.5, 0, 0)).status == "passed"
    assert (vertices() - source)[:, :8, 0].mean() == pytest.approx(1.5, abs=0.02)
    bpy.ops.stagecheck.remove_move()
    assert np.abs(vertices() - source).max() < 1e-4
