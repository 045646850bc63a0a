"""Faults that have shipped wrong films. Each is reproduced in plain Blender, then refused, then repaired."""

import shutil

import bpy
import numpy as np
import pytest
from stages import (
    bake_by_hand,
    baked_curtain,
    cache_of,
    curtain,
    draw,
    hashes,
    move,
    new_scene,
    played,
    puppet,
    save,
)

from stagecheck.cache_io.kinds.rigid_body import pose_before_forming


def refused_then_repaired(cli, shot):
    """Returns the checks that refused, and the accepted file. The working folder must not change."""
    before = hashes(shot.parent)
    refusal = cli("commit", shot)
    assert (refusal.exit_status, refusal.report["version"]) == (1, None)
    assert hashes(shot.parent) == before

    repaired = cli("commit", shot, "--repair")
    assert (repaired.exit_status, repaired.report["version"]) == (0, "v0001"), repaired.findings(status="refused")
    assert repaired.report["repairs"]
    assert before.items() <= hashes(shot.parent).items()
    return {each["check"]: each for each in refusal.findings(status="refused")}, cli("head", shot).report["path"]


def lag_mm(path):
    return 1000 * abs((played("Figure", path) - played("Rod"))[:, :, 0]).max()


def closes_at(path):
    """The first frame on which the curtain's top has come all the way."""
    top = played("Curtain", path)[:, -1, 0]
    return 1 + int(np.argmax(top > top[0] + 0.599))


def test_control_that_moves_while_the_joints_form_leaves_an_offset(cli, tmp_path):
    scene = new_scene()
    move(puppet(), 0.46, 1, 24)
    shot = save(tmp_path / "shot.blend")
    scene.frame_set(1)
    pose_before_forming(scene, 2)  # as happens by itself on an idle machine
    for frame in range(2, 25):
        scene.frame_set(frame)
    assert lag_mm(None) == pytest.approx(20, abs=3)

    refusals, accepted = refused_then_repaired(cli, shot)
    assert refusals.keys() == {"held_frame", "joint_gap"}
    assert lag_mm(accepted) < 3


def test_movement_planned_under_the_limit_opens_the_joint_in_playback(cli, tmp_path):
    scene, rod = new_scene(), puppet()
    move(rod, 0.298, 4, 14)  # a tenth of one frame's travel, 2.98 mm, is the usual prediction
    move(rod, 0.04, 4, 14, "rotation_euler", index=1)  # which overlooks that the rod leans too
    shot = save(tmp_path / "shot.blend")
    assert 0.298 / 10 / scene.rigidbody_world.substeps_per_frame < 0.003

    refusal = cli("commit", shot, "--repair")
    assert refusal.exit_status == 1
    [gap] = refusal.findings(status="refused", subject="Hip")
    assert 3 < gap["measured"] < 3.1
    assert gap["limit"] == 3

    move(rod, 0.298, 4, 16)
    assert cli("commit", save(shot)).report["version"] == "v0001"


def test_old_show_in_memory_does_not_overwrite_the_fresh_bake(cli, tmp_path):
    fresh = baked_curtain(tmp_path / "fresh" / "shot.blend", 12, 22)
    new_scene()
    sheet = curtain()
    draw(sheet, 2, 9)
    bake_by_hand()
    draw(sheet, 12, 22)
    shot = save(tmp_path / "work" / "shot.blend")
    shutil.copytree(fresh.with_name("blendcache_shot"), shot.with_name("blendcache_shot"))
    cache_of(sheet).use_disk_cache = True
    assert closes_at(save(shot)) == 9

    refusals, accepted = refused_then_repaired(cli, shot)
    assert refusals["cloth_carrier"]["measured"] == pytest.approx(600, abs=0.01)
    assert closes_at(accepted) == 22
    np.testing.assert_allclose(played("Curtain", accepted), played("Curtain", fresh), atol=1e-6)


def test_range_changed_before_the_cache_is_marked_baked_erases_it(cli, tmp_path):
    shot = baked_curtain(tmp_path / "shot.blend")
    healthy, cache = played("Curtain"), cache_of(bpy.data.objects["Curtain"])
    with bpy.context.temp_override(point_cache=cache):
        bpy.ops.ptcache.free_bake()
        cache.frame_end, cache.frame_step = 30, 1
        bpy.context.scene.frame_set(1)
        bpy.ops.ptcache.bake_from_cache()
    save(shot)
    assert cache.is_baked
    assert not list(tmp_path.glob("blendcache_shot/*"))

    refusals, accepted = refused_then_repaired(cli, shot)
    assert refusals["cache_state"]["measured"] == 30
    np.testing.assert_allclose(played("Curtain", accepted), healthy, atol=1e-6)


def test_renamed_scene_loses_its_curtain(cli, tmp_path):
    healthy = played("Curtain", baked_curtain(tmp_path / "stage.blend"))
    shot = (tmp_path / "stage.blend").rename(tmp_path / "shot.blend")
    assert np.ptp(played("Curtain", shot)[:, 0], axis=0).max() == 0

    refusals, accepted = refused_then_repaired(cli, shot)
    assert "blendcache_stage" in refusals["cache_state"]["cause"]
    np.testing.assert_allclose(played("Curtain", accepted), healthy, atol=1e-6)
