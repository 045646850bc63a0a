import bpy
import numpy as np
import pytest
from stages import (
    bake_by_hand,
    baked_curtain,
    block,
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

from stagecheck import Store
from stagecheck.operators.last_report import last_report
from stagecheck.production.gate.open_scene import bake_open_scene
from stagecheck.production.gate.options import Options

pytestmark = pytest.mark.usefixtures("addon")


def test_commit_takes_unsaved_work_and_leaves_the_open_scene_as_it_was(tmp_path):
    scene = new_scene()
    shot = save(tmp_path / "shot.blend")
    move(puppet(), 0.4, 1, 24)
    draw(sheet := curtain(y=1), 3, 12)
    scene.frame_set(7)
    before = hashes(tmp_path)

    with pytest.raises(RuntimeError, match=r"Refused: Rod moves 17\.391 mm"):
        bpy.ops.stagecheck.commit()
    assert bpy.ops.stagecheck.commit(repair=True, message="Held") == {"FINISHED"}

    assert before.items() <= hashes(tmp_path).items()
    assert (bpy.data.filepath, scene.frame_current) == (str(shot), 7)
    assert (scene.rigidbody_world.point_cache.frame_start, cache_of(sheet).is_baked) == (1, False)
    assert last_report().version == Store.beside(shot).head() == "v0001"


def test_scene_that_plays_only_until_it_is_reopened_is_refused(tmp_path):
    new_scene()
    flag = block("Flag")
    save(tmp_path / "shot.blend")

    def wave(scene, *_):
        flag.location.z = 0.001 * scene.frame_current

    bpy.app.handlers.frame_change_pre.append(wave)
    try:
        with pytest.raises(RuntimeError, match="Refused: Flag"):
            bpy.ops.stagecheck.commit()
    finally:
        bpy.app.handlers.frame_change_pre.remove(wave)
    assert [(each.check, each.stage) for each in last_report().refusals] == [("replay", "reopened")]
    assert last_report().refusals[0].measured > 20
    assert Store.beside(tmp_path / "shot.blend").head() is None


@pytest.mark.parametrize("on_disk", [False, True])
def test_bake_replaces_old_frames_in_the_open_scene(tmp_path, on_disk):
    wanted = played("Curtain", baked_curtain(tmp_path / "wanted" / "shot.blend", 12, 22))
    scene, rod, sheet = new_scene(), puppet(), curtain()
    shot = save(tmp_path / "shot.blend")
    cache_of(sheet).use_disk_cache = on_disk
    draw(sheet, 2, 9)
    bake_by_hand()
    draw(sheet, 12, 22)
    move(rod, 0.2, 4, 20)

    assert bpy.ops.stagecheck.bake() == {"FINISHED"}
    assert scene.rigidbody_world.point_cache.is_baked
    for reopened in (None, save(shot)):
        np.testing.assert_allclose(played("Curtain", reopened), wanted, atol=1e-6)
        assert played("Figure")[-1, :, 0].mean() == pytest.approx(0.2, abs=0.001)


def test_bake_cancelled_at_the_last_moment_leaves_the_old_caches(tmp_path):
    baked_curtain(tmp_path / "shot.blend", 2, 9)
    move(rod := puppet(), 0.2, 4, 20)
    bake_by_hand()
    old, files = (played("Curtain"), played("Figure")), hashes(tmp_path)
    move(rod, -0.2, 4, 20)
    draw(bpy.data.objects["Curtain"], 12, 22)

    steps = bake_open_scene(Options())
    assert any(progress.fraction == 1 for progress in steps)
    steps.close()
    assert hashes(tmp_path) == files
    np.testing.assert_array_equal(played("Curtain"), old[0])
    np.testing.assert_array_equal(played("Figure"), old[1])


@pytest.mark.parametrize("copy", [False, True])
def test_save_as_keeps_the_curtain(tmp_path, copy):
    baked_curtain(tmp_path / "fog.blend", 2, 9)
    wanted = played("Curtain", baked_curtain(tmp_path / "shot.blend"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "fog.blend"), copy=copy)
    np.testing.assert_array_equal(played("Curtain", tmp_path / "fog.blend"), wanted)


def test_hold_drops_the_bake_that_has_the_offset():
    new_scene()
    move(puppet(), 0.4, 1, 24)
    bake_by_hand()
    assert bpy.ops.stagecheck.hold() == {"FINISHED"}
    assert abs(played("Figure") - played("Rod"))[..., 0].max() < 0.003


@pytest.mark.parametrize("operator", ["commit", "validate", "bake"])
def test_scene_that_was_never_saved_is_told_so(operator):
    with pytest.raises(RuntimeError, match="never been saved"):
        getattr(bpy.ops.stagecheck, operator)()
