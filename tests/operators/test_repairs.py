"""Each repair is tried, applied and undone as the sidebar does it, and judged by plain Blender's playback."""

import bpy
import numpy as np
import pytest
from renders import cloth, sheet
from stages import bake_by_hand, baked_curtain, draw, hashes, move, new_scene, played, puppet, save

from stagecheck import Finding, set_limit
from stagecheck.operators.last_report import last_report
from stagecheck.operators.state import state
from stagecheck.production.repairs.kinds import offers
from stagecheck.scene.compat import fcurves

pytestmark = pytest.mark.usefixtures("addon")


def refused():
    with pytest.raises(RuntimeError, match="Refused"):
        bpy.ops.stagecheck.validate()


def tried(kind, check, subject):
    bpy.ops.ed.undo_push(message="Before")
    assert bpy.ops.stagecheck.try_repair(kind=kind, check=check, subject=subject) == {"FINISHED"}
    return state.file.offer.trial


def apply():
    assert bpy.ops.stagecheck.apply_repair() == {"FINISHED"}
    bpy.ops.ed.undo_push(message="Apply Repair")


def gap_mm():
    """The figure is fastened straight above the rod, so its gap is how far the two centres part."""
    apart = (played("Figure") - played("Rod")).mean(axis=1) - (0, 0, 0.3)
    return 1000 * np.linalg.norm(apart, axis=-1).max()


def keys():
    return [key.co.x for key in next(fcurves(bpy.data.objects["Rod"])).keyframe_points]


@pytest.fixture
def hurried(tmp_path):
    """The rod covers 50 mm a frame, on frames 5-13. With 10 substeps, that opens the hip by 5 mm."""
    new_scene()
    rod = puppet()
    for frame, x in {1: 0, 5: 0, 13: 0.4, 16: 0.4}.items():
        rod.location.x = x
        rod.keyframe_insert("location", index=0, frame=frame)
    for key in next(fcurves(rod)).keyframe_points:
        key.interpolation = "LINEAR"
    bpy.context.scene.frame_set(1)
    return save(tmp_path / "shot.blend")


def test_the_lowest_substeps_that_hold_are_found(hurried):
    bake_by_hand()
    refused()
    trial = tried("substeps", "joint_gap", "Hip")
    assert trial.change == {"substeps": 17, "iterations": 10}  # 50 mm / 16 is over 3 mm
    assert (trial.before.measured, trial.after.measured) == pytest.approx((5, 50 / 17), abs=0.02)
    assert bpy.context.scene.rigidbody_world.substeps_per_frame == 10

    apply()
    assert bpy.context.scene.rigidbody_world.point_cache.is_baked and gap_mm() < 3
    assert last_report().status == "passed" and not bpy.context.scene.stagecheck.limits
    bpy.ops.ed.undo()
    assert bpy.context.scene.rigidbody_world.substeps_per_frame == 10 and gap_mm() > 4.9


def test_the_mildest_slow_down_is_found(hurried):
    refused()
    trial = tried("slow", "joint_gap", "Hip")
    assert trial.change == {"movers": ["Rod"], "first": 5, "last": 13, "extra": 6}  # 400 mm / 13 / 10 is over 3 mm
    assert keys() == [1, 5, 13, 16]

    apply()
    assert keys() == [1, 5, 19, 22]
    assert gap_mm() == pytest.approx(trial.after.measured, abs=0.05)
    bpy.ops.ed.undo()
    assert keys() == [1, 5, 13, 16]


def test_a_search_that_cannot_succeed_says_so_and_offers_nothing(hurried):
    set_limit(bpy.context.scene, "joint_gap", 0.001)
    refused()
    with pytest.raises(RuntimeError, match="8 times slower does not hold Hip: its least gap was"):
        bpy.ops.stagecheck.try_repair(kind="slow", check="joint_gap", subject="Hip")
    assert not bpy.ops.stagecheck.apply_repair.poll()


def test_a_trial_is_not_applied_to_a_scene_that_has_changed(tmp_path):
    new_scene()
    move(puppet(), 0.4, 1, 24)
    save(tmp_path / "shot.blend")
    refused()
    trial = tried("hold", "joint_gap", "Hip")
    assert trial.before.measured > 17 and trial.after.measured < 2
    bpy.data.objects["Figure"].location.z += 1
    with pytest.raises(RuntimeError, match="changed since the trial"):
        bpy.ops.stagecheck.apply_repair()
    assert bpy.context.scene.rigidbody_world.point_cache.frame_start == 1


def test_undo_and_redo_of_a_rebake_take_the_cache_files_along(tmp_path):
    wanted = played("Curtain", baked_curtain(tmp_path / "wanted" / "shot.blend", 12, 22))
    shot = baked_curtain(tmp_path / "work" / "shot.blend", 2, 9)
    draw(bpy.data.objects["Curtain"], 12, 22)
    stale, files = played("Curtain"), hashes(shot.parent)
    refused()
    trial = tried("rebake", "cloth_carrier", "Curtain")
    assert trial.before.measured > 500 and trial.after.measured < 0.01
    assert hashes(shot.parent) == files

    apply()
    np.testing.assert_allclose(played("Curtain"), wanted, atol=1e-6)
    assert bpy.ops.stagecheck.validate() == {"FINISHED"}
    bpy.ops.ed.undo()
    assert hashes(shot.parent) == files
    np.testing.assert_array_equal(played("Curtain"), stale)
    bpy.ops.ed.redo()
    np.testing.assert_allclose(played("Curtain"), wanted, atol=1e-6)
    np.testing.assert_allclose(played("Curtain", save(shot)), wanted, atol=1e-6)


def test_a_renamed_file_gets_its_cache_folder_back(tmp_path):
    wanted = played("Curtain", baked_curtain(tmp_path / "stage.blend"))
    shot = (tmp_path / "stage.blend").rename(tmp_path / "shot.blend")
    assert not np.allclose(played("Curtain", shot), wanted, atol=0.01)
    refused()
    trial = tried("relink", "cache_state", "Curtain")
    assert (trial.before.measured, trial.after.measured, trial.report.details["baked"]) == (24, 0, [])

    apply()
    np.testing.assert_array_equal(played("Curtain"), wanted)
    assert hashes(tmp_path / "blendcache_shot") == hashes(tmp_path / "blendcache_stage")


def test_while_the_held_frame_is_refused_it_is_the_only_repair_for_a_joint():
    gap = Finding("joint_gap", "refused", "Hip", repair="rebake", details={"control_speed_m_s": 1.2})
    assert offers(gap, {"joint_gap"}) == ["substeps", "slow", "rebake"]
    assert offers(gap, {"joint_gap", "held_frame"}) == ["hold"]


def test_shutter_that_looks_before_the_pre_roll_is_opened_on_the_frame(tmp_path):
    new_scene(4).render.use_motion_blur = True
    cloth(sheet("Flap")).point_cache.frame_start = -20
    save(tmp_path / "shot.blend")
    refused()
    trial = tried("shutter", "render_blur", "Flap")
    assert trial.report.status == "passed"
    assert bpy.context.scene.render.motion_blur_position == "CENTER"
    apply()
    assert bpy.context.scene.render.motion_blur_position == "START"
