"""Moves onto slopes, stairs, rocks and a deck, held to a measurement that shares no code with the solver."""

from functools import partial

import bpy
import numpy as np
import pytest
from footing import grounds, measuring
from footing.grounds import MOVE
from footing.solving import finding, refused, row, solve, vertices
from footing.walkers import camera, link, walker

from stagecheck.scene.compat import fcurves


def measured(rig, names):
    feet = [bone.name[5:] for bone in rig.pose.bones if bone.name.startswith("foot.")]
    return measuring.played(
        rig.name, [[f"{part}.{foot}" for part in ("thigh", "shin", "foot")] for foot in feet], names
    )


def moved(rig, ground, **options):
    names = grounds.lay(ground)
    camera((1.5, -16, 14), (1.5, -2, 0))
    before = measured(rig, names)
    report = solve(MOVE, **options)
    assert not report.refusals
    return report, measuring.added(before, measured(rig, names))


@pytest.mark.parametrize("drive", ["fk", "ik"])
@pytest.mark.parametrize("ground", grounds.GROUNDS.values())
def test_a_walk_holds_on_real_ground(scene, drive, ground):
    """The IK has no pole target."""
    _, figures = moved(walker(36, drive=drive), ground)
    assert figures.holds(on_a_plane=ground in grounds.PLANES), figures


def test_four_legs_pitch_the_body_up_a_slope(scene):
    rig = walker(24, legs=4)
    _, figures = moved(rig, grounds.slope)
    pitch = (
        rig.matrix_world @ rig.pose.bones["hips"].matrix @ rig.data.bones["hips"].matrix_local.inverted()
    ).to_euler()
    assert figures.holds() and 8 < -np.degrees(pitch.x) <= 15.5


def test_a_steady_climb_is_no_jitter_but_its_raw_speed_is_reported(scene):
    scene.render.fps = 40  # 1.4 m/s
    report, figures = moved(walker(48), partial(grounds.slope, 22))
    assert figures.holds() and row(report)["raw_speed"] > 0.55 and row(report)["speed"] <= 0.5


def test_level_feet_on_a_slope_are_refused(scene):
    walker(24)
    grounds.lay(grounds.cross_slope)
    report = solve(MOVE, method="per-frame")
    assert finding(report, "foot_tilt").measured == pytest.approx(20, abs=2) and "foot_tilt" in refused(report)


def test_a_foot_that_swings_through_a_riser_is_refused(scene):
    walker(36)
    grounds.lay(partial(grounds.stairs, 0.25, 5))
    assert "penetration" in refused(solve(MOVE, method="root-height"))


def test_a_walk_keeps_its_contacts_on_a_deck_that_sails_and_turns(scene):
    walker(24)
    grounds.strip("Ground", [(4, 0), (-14, 0)], -1.5, 1.5)
    deck = grounds.strip("Floor of the deck", [(4, 0), (-14, 0)], -1.4, 1.4)
    for frame in range(1, 25):
        deck.location, deck.rotation_euler.z = (3, 0.03 * (frame - 1), 0.02 * frame), 0.002 * (frame - 1)
        for path in ("location", "rotation_euler"):
            deck.keyframe_insert(path, frame=frame)
    before = vertices()

    assert not solve(MOVE).refusals

    on_deck = []
    for frame, points in enumerate(vertices(), start=1):
        scene.frame_set(frame)
        inward = np.array(deck.matrix_world.inverted())
        on_deck.append(points @ inward[:3, :3].T + inward[:3, 3])
    stands = (before[:-1, :, 2] < 0.001) & (before[1:, :, 2] < 0.001)
    assert stands.any(axis=1).all() and np.abs(np.diff(on_deck, axis=0)[stands]).max() < 0.001


def test_poses_on_twos_stay_held(scene):
    rig = walker(24)
    for curve in fcurves(rig):
        curve.modifiers.new("STEPPED").frame_offset = 1
    moved(rig, partial(grounds.slope, 8))
    after = vertices()
    assert np.abs(after[1::2] - after[::2]).max() < 1e-4 < np.abs(after[2::2] - after[1:-1:2]).max()


@pytest.mark.parametrize("looser", [{"support": 80}, {"correction_speed": 3}, {"occlusion": 100}])
def test_a_looser_limit_finds_the_answer_that_the_default_finds(scene, looser):
    assert moved(walker(30), grounds.stairs, limits=looser)[1].holds(on_a_plane=False)


def test_a_clean_up_locks_skating_feet_and_grounds_a_floating_walk(scene):
    rig, names = walker(36), grounds.lay(grounds.slope)
    rig.parent = carrier = link("Carrier")
    for frame in range(1, 37):
        carrier.location = (0, -0.008 * frame, 0.06)
        carrier.keyframe_insert("location", frame=frame)

    assert not solve((0, 0, 0), clean=True, max_depth=0).refusals

    after = measured(rig, names)
    for points, clearance in zip(after.points, after.clearance, strict=True):
        down = clearance.min(axis=1) < 0.005
        assert down.mean() >= 0.5 and clearance.min() > -0.005
        assert np.abs(np.diff(points[..., :2], axis=0))[down[:-1] & down[1:]].max() < 0.001


def test_a_skating_walk_on_stairs_is_told_to_clean_up_and_then_holds(scene):
    rig = walker(36)
    rig.parent = carrier = link("Carrier")
    for frame in range(1, 37):
        carrier.location.y = -0.04 * frame
        carrier.keyframe_insert("location", frame=frame)
    grounds.lay(partial(grounds.stairs, 0.12))

    refusal = finding(solve(MOVE, max_depth=0), "support")

    assert refusal.status == "refused" and "In the source it slides " in refusal.cause and "--clean" in refusal.fix
    assert not solve(MOVE, clean=True).refusals


@pytest.mark.parametrize("ground", grounds.PLANES)
def test_a_shoe_whose_heel_also_follows_the_shin_lies_on_its_ground(scene, ground):
    rig, skin = walker(36), bpy.data.objects["Skin"]
    for side in "LR":
        foot, shin = skin.vertex_groups[f"foot.{side}"], skin.vertex_groups[f"shin.{side}"]
        heel = [each.index for each in skin.data.vertices if each.groups[0].group == foot.index and each.co.y > 0]
        foot.add(heel, 0.6, "REPLACE")
        shin.add(heel, 0.4, "REPLACE")

    report, figures = moved(rig, ground)

    assert figures.holds() and figures.tilt < 3 and not row(report)["proposal"].endswith("01-coordinated"), figures


def test_a_toe_that_pokes_into_a_riser_does_not_bury_its_shoe_on_other_ground(scene):
    rig, names = walker(6), grounds.lay(grounds.slope)
    toe = vertices()[0, :, 1][vertices()[0, :, 2] < 0.001].min()
    grounds.strip("Step", [(toe + 0.03, 0), (toe + 0.03, 0.17), (-14, 0.17)], -1.5, 1.5)

    assert not solve(MOVE, choices={"terrain": (*names, "Step")}).refusals

    assert min(each.min() for each in measured(rig, names).clearance) > -0.005


def test_a_move_turns_the_performance(scene):
    rig = walker(24, drive="ik")
    grounds.lay(partial(grounds.slope, 0))
    before = vertices()
    assert not solve(MOVE, turn=90, max_depth=0).refusals
    way_before, way_after = (each[-1].mean(axis=0) - each[0].mean(axis=0) for each in (before, vertices()))
    assert way_after[:2] == pytest.approx((-way_before[1], way_before[0]), abs=0.01)
    assert bpy.data.objects[rig.name].animation_data.nla_tracks
