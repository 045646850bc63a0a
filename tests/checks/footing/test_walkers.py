"""Footing in every commit: foot slide and foot contact with no set-up, and a solved shot judged again."""

import bpy
import numpy as np
import pytest
from footing.solving import solve
from footing.walkers import FLAT, SLOPE, SPEED, box, camera, link, terrain, walker

from stagecheck.checks.catalogue import judge
from stagecheck.core.limits import Limits
from stagecheck.core.progress import finish
from stagecheck.scene.footing.baking import bake_layer
from stagecheck.scene.footing.layer import layer_tracks
from stagecheck.scene.recorder import record

CHECKS = ("foot_slide", "foot_contact", "solved_footing")


@pytest.fixture
def judged(tmp_path_factory):
    def findings(limits=None):
        recording = finish(record(bpy.context.scene, ["footing"], tmp_path_factory.mktemp("recording")))
        return {each.check: each for each in judge(recording, limits or Limits(), CHECKS)}

    return findings


def statuses(findings):
    return {check: finding.status for check, finding in findings.items()}


def faults(findings):
    return {check for check, finding in findings.items() if finding.status in ("warning", "refused")}


def driven(owner, axis, expression, path="delta_location"):
    owner.driver_add(path, axis).driver.expression = expression
    return owner


def floor(name="Tiles"):
    return box(name, (-3, -6, -0.1), (3, 3, 0))


def standing(frames=30):
    """Both feet are down on the walk's first frame."""
    rig = walker(frames)
    bpy.context.scene.frame_set(1)
    rig.animation_data_clear()
    return rig


@pytest.mark.parametrize("kind", [{}, {"drive": "ik"}, {"legs": 4}], ids=["fk", "ik", "four legs"])
def test_a_sound_walk_passes(scene, judged, kind):
    walker(30, **kind)
    floor()
    assert statuses(judged()) == {"foot_slide": "passed", "foot_contact": "passed"}


def test_feet_that_skate_are_named_with_their_figure(scene, judged):
    driven(walker(30), 1, "-0.03 * frame")
    floor()

    found = judged()

    slide = found["foot_slide"]
    assert faults(found) == {"foot_slide"}
    assert (slide.status, slide.subject, slide.repair) == ("warning", "Walker", "footing")
    assert slide.measured == pytest.approx(14 * 30, abs=30)  # a stance has fourteen steps
    assert not faults(judged(Limits(subjects={"Walker": {"planted_slide": 500}})))


@pytest.mark.parametrize("build", [walker, standing])
@pytest.mark.parametrize(("height", "words"), [(0.15, "floats 150 mm over"), (-0.06, "is 60 mm under")])
def test_feet_that_float_or_are_buried_are_named(scene, judged, build, height, words):
    build(30).delta_location.z = height
    floor()

    found = judged()

    assert faults(found) == {"foot_contact"}
    assert words in found["foot_contact"].cause


def on_the_spot():
    driven(walker(30), 1, f"{SPEED} * frame")


def on_a_conveyor():
    on_the_spot()
    driven(bpy.data.objects["Tiles"], 1, f"{SPEED} * frame")


def riding_a_lift():
    lift = bpy.data.objects["Tiles"]
    standing().parent = driven(driven(lift, 1, "0.04 * frame"), 2, "0.03 * frame")


def flying_low():
    driven(standing(), 1, "-0.1 * frame").delta_location.z = 0.1


def leaping():
    driven(standing(), 2, "max(0, 0.2 - 0.003 * (frame - 15) * (frame - 15))")


def on_a_crate():
    standing().delta_location.z = 0.15
    box("Crate", (-0.5, -0.8, 0), (0.5, 0.8, 0.15))


def seated_with_dangling_feet():
    standing().delta_location.z = 0.1
    box("Stool", (-0.05, -0.1, 0), (0.05, 0.1, 0.85))


def wading():
    walker(30)
    terrain(lambda x, y: 0.12, "Pond", xs=np.array([-2, 2]), ys=np.array([-4, 2]))


def at_a_table():
    standing()
    box("Table", (-1, -1, 0.5), (1, 1, 0.55))


def cutting_to_another_place():
    driven(standing(), 0, "2 * (frame > 15)")


def without_ground():
    driven(walker(30), 1, "-0.03 * frame")
    bpy.data.objects["Tiles"].hide_render = True


@pytest.mark.parametrize(
    "build",
    [
        on_the_spot,
        on_a_conveyor,
        riding_a_lift,
        flying_low,
        leaping,
        on_a_crate,
        seated_with_dangling_feet,
        wading,
        at_a_table,
        cutting_to_another_place,
        without_ground,
    ],
)
def test_what_is_meant_is_no_fault(scene, judged, build):
    floor()
    build()

    found = judged()

    assert len(found) == 2 and not faults(found)
    if build in (on_a_conveyor, riding_a_lift, on_a_crate, wading, at_a_table):
        assert set(statuses(found).values()) == {"passed"}
    if build in (flying_low, without_ground):
        assert set(statuses(found).values()) == {"not_measured"}


def test_a_deck_that_moves_under_still_feet_is_a_slide(scene, judged):
    standing()
    driven(floor(), 1, "0.01 * frame")
    assert judged()["foot_slide"].measured == pytest.approx(290, abs=1)


def test_bones_that_hang_near_the_floor_are_no_character(scene, judged):
    rig = standing()
    rig.delta_location.z = 0.1
    for index, bone in enumerate(rig.data.bones):
        bone.name = f"fold{index}"
    floor()
    assert judged() == {}


def test_a_scene_with_no_character_is_not_looked_at(scene, tmp_path):
    floor()
    link("Bare", bpy.data.armatures.new("Bare"))
    scene.frame_end, played = 3, []
    bpy.app.handlers.frame_change_post.append(lambda scene, _: played.append(scene.frame_current))
    finish(record(scene, [], tmp_path / "without"))
    without = played.copy()

    assert not finish(record(scene, ["footing"], tmp_path / "with")).has("footing")
    assert played == 2 * without


def test_a_solved_shot_is_judged_again_by_its_own_limits(scene, judged):
    rig, ground = walker(), terrain(SLOPE)
    camera()
    assert solve(limits={"support": 40}).status == "passed"
    assert set(statuses(judged()).values()) == {"passed"}

    ground.location.z = 0.025
    raised = judged()["solved_footing"]
    assert (raised.status, raised.limit) == ("refused", 10) and raised.measured == pytest.approx(25, abs=3)
    ground.location.z = -0.025
    assert judged()["solved_footing"].status == "passed"
    ground.location.z = -0.05
    assert "50 mm further from the ground" in judged()["solved_footing"].cause
    ground.location.z, ground.name = 0, "Hillside"
    assert judged()["solved_footing"].status == "passed"
    ground.location.x = 20
    assert "has lost the ground" in judged()["solved_footing"].cause

    layer_tracks(rig)[0].mute = True
    assert "solved_footing" not in judged()


def test_a_baked_solve_is_judged_again_until_its_keys_are_edited(scene, judged):
    rig, ground = walker(12), terrain(FLAT)
    solve()
    action = finish(bake_layer(rig))
    ground.location.z = 0.05
    assert judged()["solved_footing"].status == "refused"

    action.layers[0].strips[0].channelbags[0].fcurves[0].keyframe_points[0].co.y += 0.01

    assert "solved_footing" not in judged()


def test_a_solve_whose_mesh_was_changed_is_not_measured(scene, judged):
    walker(4)
    terrain(FLAT)
    solve()
    scene.objects["Skin"].modifiers.new("Smooth", "SUBSURF")
    assert judged()["solved_footing"].status == "not_measured"
