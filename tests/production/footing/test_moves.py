"""Moves over real terrain: those that have an answer, and those that are refused."""

import bpy
import numpy as np
import pytest
from footing.solving import finding, refused, row, solve, vertices
from footing.walkers import BUMPS, FLAT, SLOPE, STEPS, beside, box, camera, link, terrain, walker

from stagecheck import BadInput
from stagecheck.production.footing.evidence import Evidence
from stagecheck.production.footing.request import Phase
from stagecheck.scene.compat import fcurves
from stagecheck.scene.footing import playback

FINE = np.arange(-4.0, 2.0, 0.01)
ACROSS = np.array([-1.5, 0.45, 0.55, 3.0])


def side_camera():
    """Looks along X, so that depth runs across the walk and cannot help a foot along it."""
    return camera(location=(-8, -0.5, 1.4), target=(0, -0.5, 0.9))


@pytest.mark.parametrize("ground", [SLOPE, BUMPS, STEPS], ids=["slope", "bumps", "steps"])
def test_only_the_coordinated_method_has_both_footing_and_calm(scene, ground):
    walker(48)
    terrain(ground)
    camera()

    report = solve(compare=True)

    assert row(report, "root-height")["support_mm"] > 20
    assert row(report, "per-frame")["support_mm"] < 0.5 and row(report, "per-frame")["speed"] > 0.5
    assert row(report)["frames_passed"] == 48
    assert row(report)["support_mm"] < 15.1
    assert (abs(row(report)["depth"]) < 1e-4) == (solve(max_depth=0).status == "passed")


def test_a_foot_is_nudged_off_the_edge_of_a_step(scene):
    walker(36)
    terrain(beside(lambda x, y: 0.07 * (y < -1.05)), xs=ACROSS, ys=FINE)
    side_camera()

    report = solve(max_depth=0)

    assert report.status == "passed"
    assert finding(report, "penetration").measured < 15.1
    assert finding(report, "foot_slide").measured < 0.1


def test_depth_is_used_to_stay_out_of_a_ditch(scene):
    walker()
    terrain(lambda x, y: -0.9 * (np.abs(x - 1.2) < 0.22))
    side_camera()

    assert refused(solve(max_depth=0)) == {"reach"}
    report = solve()

    assert report.status == "passed"
    assert 0 < abs(row(report)["depth"]) <= 0.25


@pytest.mark.parametrize("lens", ["PERSP", "ORTHO"])
def test_depth_is_used_to_stay_in_front_of_a_screen(scene, lens):
    walker()
    terrain(FLAT)
    side_camera().data.type = lens
    box("Screen", (1.04, -2, 0), (1.06, 1, 2))

    assert refused(solve(max_depth=0)) == {"occlusion"}
    report = solve()

    assert report.status == "passed"
    assert -0.25 < row(report)["depth"] < -0.1


def test_a_long_walk_drifts_round_a_screen_and_back_without_sliding(scene):
    walker(200)
    terrain(FLAT, xs=ACROSS, ys=np.array([-9.0, 2.0]))
    camera(location=(-16, -3.5, 1.4), target=(0, -3.5, 0.9))
    box("Screen", (0.98, -3.9, 0), (1.0, -3.1, 2))
    before = vertices()

    report = solve()

    shift = (vertices() - before)[:, 0, 0]
    assert report.status == "passed"
    assert shift[[0, -1]] == pytest.approx(1, abs=1e-3) and shift[100] < 0.9


def occluder_that_slides_in():
    cart = box("Cart", (2, -2, 0), (2.1, 1, 2))
    for frame, y in ((3, 9), (4, 0)):
        cart.location.y = y
        cart.keyframe_insert("location", frame=frame)
    return cart


def occluder_that_deforms():
    sail = box("Sail", (2, 7, 0), (2.1, 10, 2))
    sail.shape_key_add()
    key = sail.shape_key_add()
    for point in key.data:
        point.co.y -= 9
    for frame in (3, 4):
        key.value = frame - 3
        key.keyframe_insert("value", frame=frame)
    return sail


def occluder_that_is_an_instance():
    hedge, kept = box("Hedge", (2, -2, 0), (2.1, 1, 2)), bpy.data.collections.new("Kept")
    bpy.context.scene.collection.objects.unlink(hedge)
    kept.objects.link(hedge)
    return link("Hedges", instance_type="COLLECTION", instance_collection=kept)


def occluder_that_only_renders():
    return box("Wall", (2, -2, 0), (2.1, 1, 2), hide_viewport=True)


@pytest.mark.parametrize(
    ("occluder", "first"),
    [
        (occluder_that_slides_in, 4),
        (occluder_that_deforms, 4),
        (occluder_that_is_an_instance, 1),
        (occluder_that_only_renders, 1),
    ],
)
def test_whatever_renders_can_hide_the_character(scene, occluder, first):
    walker(6)
    terrain(FLAT, xs=np.array([-2.0, 5.0]), ys=np.array([-2.0, 2.0]))
    side_camera()
    made = occluder()

    assert finding(solve((3, 0, 0)), "occlusion").details["frames"] == list(range(first, 7))
    made.hide_render = True
    assert solve((3, 0, 0)).status == "passed"


@pytest.mark.parametrize("occluder", [occluder_that_slides_in, occluder_that_deforms])
def test_frames_measured_in_runs_give_the_figures_of_frames_measured_singly(scene, monkeypatch, tmp_path, occluder):
    walker(40)
    terrain(FLAT, xs=np.array([-2.0, 5.0]), ys=np.array([-4.0, 2.0]))
    side_camera()
    occluder().delta_location.x = -3
    first, second = (Evidence.beside(tmp_path / "shot.blend") for _ in range(2))
    solve(folder=first.folder)
    monkeypatch.setattr(playback, "_RUN", 1)
    solve(folder=second.folder)

    with np.load(first.source) as runs, np.load(second.source) as singly:
        assert runs["hidden"][0].max() < 0.1 < runs["hidden"][3].max()
        for name in singly:
            np.testing.assert_array_equal(runs[name], singly[name], name)


def test_grass_is_no_support_and_authored_penetration_stays(scene):
    walker().delta_location.z = -0.03
    terrain(FLAT)
    terrain(beside(lambda x, y: 0.05 + 0 * x), "Ground Grass")
    before = vertices()

    report = solve()

    assert np.abs((vertices() - before)[..., 2]).max() < 1e-4
    assert finding(report, "penetration").measured < 0.1
    assert finding(report, "occlusion").status == "not_measured"


def test_a_ramp_over_the_floor_is_climbed_and_a_roof_is_not(scene):
    walker(144)
    terrain(FLAT, "Floor", ACROSS, np.array([-6.0, 1.0]))
    terrain(lambda x, y: -0.2 * y, "Ramp", np.array([0.6, 2.0]), np.array([-6.0, 1.0]))
    terrain(lambda x, y: 4 + 0 * y, "Upper Floor", ACROSS, np.array([-6.0, 1.0]))
    before = vertices()

    assert solve().status == "passed"
    assert (vertices() - before)[-1, 0, 2] == pytest.approx(1.0, abs=0.1)
    assert solve((1, 0, 4)).status == "passed"
    assert (vertices() - before)[-1, 0, 2] == pytest.approx(4.0, abs=1e-3)


def test_feet_ride_terrain_that_moves(scene):
    walker()
    terrain(FLAT)
    lift = box("Lift", (0.6, -2, -0.1), (2, 1, 0))
    lift.driver_add("location", 2).driver.expression = "frame / 100"
    before = vertices()

    assert solve(choices={"terrain": ("Ground", "Lift")}).status == "passed"
    assert (vertices() - before)[-1, 0, 2] == pytest.approx(0.24, abs=0.02)


def jump_cut(rig):
    for frame, y in ((12, 0), (13, -2)):
        rig.location.y = y
        rig.keyframe_insert("location", frame=frame)


def test_temporal_checks_restart_at_a_cut(scene):
    jump_cut(walker())
    terrain(SLOPE)

    detected = solve()
    assert (detected.status, list(detected.details["cuts"])) == ("passed", [13])
    assert refused(solve(detect_cuts=False)) & {"correction_speed", "knee_pop"}
    assert solve(detect_cuts=False, cuts=(13,)).status == "passed"


def test_a_step_too_sudden_is_refused_with_its_frames_and_phases_can_be_corrected(scene):
    walker(36)
    terrain(beside(lambda x, y: 0.35 * (y < -0.9)), xs=ACROSS, ys=FINE)
    side_camera()

    assert 50 < finding(solve(max_depth=0, limits={"knee_pop": 100}), "knee_pop").measured <= 100
    report = solve(max_depth=0, limits={"knee_pop": 10})

    pop = finding(report, "knee_pop")
    assert pop.status == "refused" and "support" not in refused(report)
    assert set(pop.details["frames"]) <= set(range(3, 37))
    assert f"at frame {pop.frame} (limit 10 °/s, broken on frame" in pop.cause
    corrected = solve(phases=(Phase("foot.L", 8, 14, False), Phase("foot.R", 18, 26, False)), max_depth=0)
    assert list(corrected.details["support"]["foot.L"][0]) == [1, 7]


def test_an_unreachable_target_is_refused_before_anything_is_keyed(scene):
    rig = walker(4)
    terrain(lambda x, y: -1.0 * (x > 1))

    (refusal,) = solve(max_depth=0).refusals

    assert (refusal.check, refusal.subject, refusal.stage) == ("reach", "foot.L", "plan")
    assert "cannot reach its ground on frames 1-" in refusal.cause
    assert not rig.animation_data.nla_tracks


def test_no_terrain_under_the_new_path_is_refused(scene):
    walker(4)
    terrain(FLAT)

    (refusal,) = solve((9, 0, 0)).refusals

    assert "no terrain under foot.L at the new place, on frames 1-4" in refusal.cause


def test_no_terrain_under_the_source_is_bad_input(scene):
    walker(4)
    with pytest.raises(BadInput, match="Name the terrain"):
        solve()
    terrain(FLAT).location.x = 20
    with pytest.raises(BadInput, match="no terrain under the character's own path on frames 1-4"):
        solve()


def test_a_rig_with_no_legs_is_bad_input(scene):
    terrain(FLAT)
    bpy.ops.object.armature_add()
    with pytest.raises(BadInput, match="Armature has no feet"):
        solve()


def test_nan_in_the_performance_is_refused(scene):
    rig = walker(12)
    terrain(FLAT)
    curve = next(each for each in fcurves(rig) if each.data_path == 'pose.bones["hips"].location')
    values = np.array([each.co[:] for each in curve.keyframe_points])
    values[6, 1] = np.nan
    curve.keyframe_points.foreach_set("co", values.ravel())

    (refusal,) = solve().refusals

    assert (refusal.subject, refusal.frame) == ("hips", 7)
    assert "NaN" in refusal.cause


def test_a_camera_that_would_follow_is_refused(scene):
    rig = walker(4)
    terrain(FLAT)
    aim = camera().constraints.new("TRACK_TO")
    aim.target, aim.subtarget = rig, "head"

    assert [(each.check, each.subject) for each in solve().refusals] == [("bystander", "Camera")]


def test_a_stretch_that_dips_is_pointed_out_and_one_frame_is_passed_over(scene):
    rig = walker(24)
    terrain(FLAT)
    dip = rig.driver_add("delta_location", 2).driver
    dip.expression = "-0.1 * (frame == 1)"
    assert "support_phases" not in {each.check for each in solve().findings}
    dip.expression = "-0.1 * (frame < 5)"
    assert "support_phases" not in {each.check for each in solve().findings}, "the other stances still touch"
    dip.expression = "0.1 * (frame > 4)"

    assert "only 4 of 24 frames" in finding(solve(), "support_phases").cause


def test_a_foot_that_rolls_over_an_edge_is_moved_off_it_and_does_not_bob(scene):
    rig = walker(24)
    rig.driver_add("delta_location", 1).driver.expression = "-0.012 * frame"
    terrain(beside(lambda x, y: 0.04 * (y < -0.35)), xs=ACROSS, ys=FINE)
    before = vertices()

    assert solve(max_depth=0).status == "passed"

    first = 8 * scene.objects["Skin"].vertex_groups["foot.L"].index
    assert np.ptp((vertices() - before)[:14, first, 2]) < 0.015


def test_leaving_the_picture_is_a_warning(scene):
    walker(4)
    terrain(FLAT)
    camera().data.lens = 100

    report = solve((2.5, 0, 0), max_depth=0)

    assert (report.status, finding(report, "framing").status) == ("passed", "warning")
