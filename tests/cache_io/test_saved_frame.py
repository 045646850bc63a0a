"""A version plays what the scene simulates from its start, on whatever frame the file was saved."""

import bpy
import cache_kinds as kinds
import numpy as np
import pytest
from stages import body, cache_of, curtain, draw, new_scene, save

import stagecheck
from stagecheck.scene.simulations import caches_of

LAST = 8


def early_sparks(folder):
    settings = bpy.data.objects[kinds.particles(folder)].particle_systems[0].settings
    settings.frame_start, settings.frame_end = -20, 3


def early_kinds(folder):
    """Everything that can start before frame 1 does."""
    scene = new_scene(LAST)
    body("Ball", (1, 0, 3))
    draw(sheet := curtain(), 2, LAST, 0.1)
    for build in (early_sparks, kinds.soft_body, kinds.hair, kinds.dynamic_paint, kinds.node_simulation):
        build(folder)
    cache_of(sheet).frame_start = scene.rigidbody_world.point_cache.frame_start = -4
    bpy.data.objects["Jelly"].modifiers[0].point_cache.frame_start = -2
    scene.use_custom_simulation_range, scene.simulation_frame_start, scene.simulation_frame_end = True, -3, LAST
    return scene


def points_in_show(first=1):
    scene, rows = bpy.context.scene, {}
    for frame in range(first, LAST + 1):
        scene.frame_set(frame)
        for cache in caches_of(scene) if frame >= 1 else ():
            rows[cache.subject, frame] = cache.points(bpy.context.evaluated_depsgraph_get())
    return rows


def assert_plays(path, wanted):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    played = points_in_show()
    assert played.keys() == wanted.keys()
    assert not [key for key in wanted if not np.allclose(played[key], wanted[key], atol=1e-4)]


@pytest.mark.parametrize("frame", [1, *(pytest.param(each, marks=pytest.mark.slow) for each in (-4, 2, LAST + 5))])
def test_every_kind_keeps_its_pre_roll(tmp_path, frame):
    early_kinds(tmp_path).frame_set(-5)
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path / "plain.blend")))  # only then do nodes heed the scene's range
    wanted = points_in_show(first=-4)
    early_kinds(tmp_path).frame_set(frame)
    report = stagecheck.commit(save(tmp_path / "shot.blend"))
    assert report.version == "v0001", report.refusals
    assert_plays(tmp_path / "shot.versions" / "v0001" / "shot.blend", wanted)


def test_right_bake_of_early_particles_is_neither_accused_nor_spoiled(cli, tmp_path):
    scene = new_scene(LAST)
    early_sparks(tmp_path)
    wanted = points_in_show()
    assert wanted["Sparks", 1][:, 2].min() < 0  # they left a sheet at 2 m
    kinds.bake_as_played()
    scene.frame_set(1)
    shot = save(tmp_path / "shot.blend")
    assert cli("validate", shot).findings(check="stale_bake", status="passed")
    assert cli("bake", shot, "-o", tmp_path / "baked.blend").exit_status == 0
    assert_plays(tmp_path / "baked.blend", wanted)
