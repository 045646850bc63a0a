"""The judged frames come back to the open scene."""

import bpy
import cache_kinds as kinds
import numpy as np
import pytest
from stages import cache_of, curtain, draw, hashes, move, new_scene, played, puppet, save

import stagecheck
from stagecheck import Store
from stagecheck.operators import preferences
from stagecheck.operators.last_report import shown
from stagecheck.scene.simulations import caches_of

pytestmark = pytest.mark.usefixtures("addon")


def points_on(frames):
    """By jumping, which only a bake survives."""
    scene, found = bpy.context.scene, {}
    for frame in frames:
        scene.frame_set(frame)
        found |= {
            (each.subject, frame): each.points(bpy.context.evaluated_depsgraph_get()) for each in caches_of(scene)
        }
    return found


def assert_plays_as(blend, frames):
    here = points_on(frames)
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    for key, points in points_on(frames).items():
        np.testing.assert_array_equal(here[key], points, err_msg=str(key))


@pytest.mark.slow
def test_every_kind_comes_back_as_judged_and_shares_no_file_with_the_store(tmp_path, capfd):
    new_scene(10)
    shot = save(tmp_path / "shot.blend")
    move(puppet(), 0.05, 1, 10)
    draw(sheet := curtain(y=1), 3, 10, 0.2)
    cache_of(sheet).frame_start = -3
    for build in (kinds.soft_body, kinds.particles, kinds.hair, kinds.dynamic_paint, kinds.node_simulation):
        build(tmp_path)
    bpy.ops.stagecheck.commit(repair=True)
    store = Store.beside(shot)
    before = hashes(store.folder)

    assert shown().lacks_bake and bpy.ops.stagecheck.load_bake() == {"FINISHED"}

    assert "It plays as it was judged" in capfd.readouterr().out
    assert not shown().lacks_bake and not shown().is_outdated(bpy.context.scene)
    assert all(each.is_baked for each in caches_of(bpy.context.scene))
    assert {path.stat().st_nlink for path in (tmp_path / "blendcache_shot").rglob("*.*")} == {1}
    save(shot)
    assert_plays_as(store.blend("v0001"), (9, 4, 7))
    report = stagecheck.validate(shot)
    assert not report.refusals and not report.details["baked"] and hashes(store.folder) == before


def refused_curtain(path):
    scene = new_scene(12)
    draw(sheet := curtain(cuts=3), 2, 10)
    stagecheck.set_limit(scene, "cloth_stretch", 0.001)
    stagecheck.set_severity(scene, "cloth_stretch", "refused")
    save(path)
    with pytest.raises(RuntimeError, match="Refused"):
        bpy.ops.stagecheck.commit()
    return sheet


def test_click_on_a_refusal_shows_its_frame_as_judged_and_leaves_the_scene_unbaked(tmp_path):
    sheet = refused_curtain(shot := tmp_path / "shot.blend")
    frames = []
    bpy.ops.stagecheck.show_finding(check="cloth_stretch", subject="Curtain")
    bpy.app.handlers.frame_change_post.append(lambda scene, *_: frames.append(scene.frame_current))
    bpy.ops.stagecheck.show_finding(check="cloth_stretch", subject="Curtain")
    bpy.app.handlers.frame_change_post.pop()
    assert frames == [shown().chosen.frame] and not shown().is_outdated(bpy.context.scene)
    seen = points_on([frames[0]])

    save(shot)
    assert not cache_of(sheet).is_baked and not cache_of(sheet).use_disk_cache
    assert not (tmp_path / "blendcache_shot").exists()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.versions/last-refused/shot.blend"))
    np.testing.assert_array_equal(*(each["Curtain", frames[0]] for each in (seen, points_on([frames[0]]))))


def test_preference_loads_a_refused_bake_and_one_that_no_longer_fits_is_named(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(preferences._UNSET, "loads_bake", True)
    sheet = refused_curtain(tmp_path / "shot.blend")
    assert cache_of(sheet).is_baked and np.ptp(played("Curtain"), axis=0).max() > 0.1

    sheet.location.z += 1
    bpy.ops.stagecheck.load_bake()
    assert "mm from where it was when it was judged" in capfd.readouterr().out
    sheet.name = "Drape"
    bpy.ops.stagecheck.load_bake()
    assert "The bake of Curtain was not loaded" in capfd.readouterr().out
