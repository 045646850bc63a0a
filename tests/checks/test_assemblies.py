"""Joints on ordinary rigs: one entry for each assembly, and advice that follows the cause."""

import math

import bpy
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from stages import body, joint, judged, move, new_scene, puppet, save

import stagecheck
from stagecheck.cli.terminal import describe
from stagecheck.core.entries import entries_of
from stagecheck.core.findings import Report
from stagecheck.core.limits import Limits
from stagecheck.core.summary import readable
from stagecheck.production.repairs.kinds import offers
from stagecheck.scene.inventory import inventory
from stagecheck.scene.settings.gate import limits_in_force


@pytest.fixture(autouse=True)
def stage():
    return new_scene()


def chain(name, top, links=4, mass=1.0, **settings):
    """Hangs from the body `top`. Returns the last link."""
    for number in range(links):
        at = top.location.copy()
        link = body(f"{name} {number}", at - Vector((0, 0, 0.2)), mass)
        joint(f"{name} Pin {number}", "POINT", top, link, at - Vector((0, 0, 0.1)), **settings)
        top = link
    return top


def advice(name):
    finding = judged("joint_gap")[name]
    assert finding.status == "refused"
    assert ("substeps" in finding.fix) == (finding.details["reason"] == "speed")
    return finding


def test_each_assembly_is_one_entry_whose_limit_is_set_at_once(addon, tmp_path):
    scene = new_scene()
    for name, x in (("Tail", 0), ("Braid", -1)):
        chain(name, rod := body(f"{name} Rod", (x, 0, 1.5), mass=None))
    move(rod, 2, 4, 8, index=1)
    scene.rigidbody_world.solver_iterations = 2
    report = Report(tuple(judged("joint_gap").values()))
    braid, tail = entries_of(readable(report.findings))
    assert (len(report.findings), len(braid.members), len(tail.members), tail.faults) == (8, 4, 4, [])
    assert len(braid.faults) > 1
    (other, figures), *_ = braid.others
    assert "px" in figures and all(name in figures for name in other.details["bodies"])
    assert describe(report).count("Fix:") == stagecheck.report_page(report).count("Fix:") == 1

    bpy.ops.stagecheck.set_limit(limit="joint_gap", subject=braid.subjects, value=braid.limit_to_pass)
    after = judged("joint_gap", limits_in_force(scene, tmp_path / "shot.blend"))
    assert {each.status for each in after.values()} == {"passed"}
    assert (after["Braid Pin 3"].limit, after["Tail Pin 3"].limit) == (braid.limit_to_pass, 3)


def test_glue_is_told_as_a_count_and_its_frames():
    chain("Brick", rod := body("Rod", (0, 0, 1.5), mass=None), use_breaking=True, breaking_threshold=1e6)
    bpy.data.objects["Brick Pin 0"].rigid_body_constraint.breaking_threshold = 1
    move(rod, 0.9, 8, 10, index=2)
    assert "1 of its 4 breakable joints broke, on frame 9." in " ".join(
        describe(Report((*judged("joint_gap").values(),))).split()
    )


def test_the_gap_in_pixels_is_what_blenders_own_projection_gives(stage):
    move(puppet(), 0.9, 4, 14)
    finding = judged("joint_gap")["Hip"]
    ends = [world_to_camera_view(stage, stage.camera, Vector((x, 0, 0.85))).x for x in (0, finding.measured / 1000)]
    assert finding.details["pixels"] == pytest.approx((ends[1] - ends[0]) * stage.render.resolution_x, rel=0.01)
    stage.camera.location.x = 50
    assert judged("joint_gap")["Hip"].details["pixels"] == 0
    stage.camera = None
    assert "pixels" not in judged("joint_gap")["Hip"].details


def test_the_substeps_that_are_advised_close_the_joint(stage):
    move(puppet(), 0.85, 4, 14)
    stage.rigidbody_world.substeps_per_frame = int(advice("Hip").fix.removesuffix(".").split()[-1])
    assert judged("joint_gap")["Hip"].status == "passed"


def test_a_chain_that_hits_the_floor_needs_iterations_as_well(stage):
    chain("Rope", body("Weight", (0.02, 0, 2), mass=5))
    body("Floor", (0, 0, -2), mass=None, size=4)
    world = stage.rigidbody_world
    world.substeps_per_frame = world.solver_iterations = 1
    assert "iterations (now 1) together" in advice("Rope Pin 0").fix
    world.substeps_per_frame = world.solver_iterations = 64
    assert {each.status for each in judged("joint_gap").values()} == {"passed"}


@pytest.mark.parametrize(("turn", "is_locked"), [((0, 0, 0), True), ((0, 0, math.pi / 2), False)])
def test_a_wide_swing_is_blamed_only_if_it_is_about_a_generic_joints_y_axis(turn, is_locked):
    axes = {f"use_limit_{kind}_{axis}": True for kind in ("lin", "ang") for axis in "xyz"}
    axes |= {f"limit_lin_{axis}_{end}": 0 for axis in "xyz" for end in ("lower", "upper")}
    axes |= {f"limit_ang_{axis}_{end}": wide for axis in "xy" for end, wide in (("lower", -3), ("upper", 3))}
    joint("Shoulder", "GENERIC", body("Chest", mass=None), body("Arm", (0.4, 0, 0)), (0.1, 0, 0), turn, **axes)
    finding = judged("joint_gap", Limits({"joint_gap": 0.001}))["Shoulder"]
    assert (finding.details["reason"] == "gimbal_lock") == is_locked


def test_a_joint_to_a_child_of_a_compound_body_holds_nothing():
    whole, part = body("Torso", (0, 0, 1), mass=None), body("Shoulder")
    whole.rigid_body.collision_shape, part.parent = "COMPOUND", whole
    pivot = joint("Socket", "POINT", part, body("Arm", (0, 0, 0.6)), (0, 0, 0.8))
    finding = advice("Socket")
    assert "Join Torso instead" in finding.fix and offers(finding, ()) == ["rebake"]
    pivot.rigid_body_constraint.object1 = whole
    assert judged("joint_gap")["Socket"].status == "passed"


def test_a_body_whose_joint_is_free_on_every_axis_is_no_control(stage):
    move(puppet(), 0.9, 4, 14)
    move(root := body("Root", (0, 3, 0), mass=None), 9, 1, 14)
    joint("No Collision", "GENERIC", root, bpy.data.objects["Figure"], (0, 0, 1))
    joint("Wrist", "POINT", bpy.data.objects["Figure"], body("Hand", (0, 0, 1.3), 0.1), (0, 0, 1.15))
    assert judged("joint_gap")["Wrist"].details["control"] == "Rod"
    assert {name: each.status for name, each in judged("held_frame").items()} == {"Rod": "passed"}
    assert inventory(stage)["controls"] == ["Rod"]


def test_two_animated_bodies_cannot_be_held_together():
    move(puppet(), 0.9, 4, 14)
    bpy.data.objects["Figure"].rigid_body.kinematic = True
    assert advice("Hip").details["reason"] == "unsimulated"


def test_a_chain_that_is_pulled_past_its_reach_is_not_blamed_on_substeps():
    last = chain("Rope", rod := body("Rod", (0, 0, 0), mass=None), links=2)
    joint("Knot", "POINT", last, body("Peg", (0, 0, -0.6), mass=None), (0, 0, -0.5))
    move(rod, 0.2, 4, 20, index=2)
    assert advice("Knot").details["reason"] == "reach"


def test_a_light_link_under_a_heavy_load_is_not_blamed_on_substeps():
    chain("Rope", body("Rod", (0, 0, 1.5), mass=None), mass=0.01).rigid_body.mass = 5
    assert "500 times" in advice("Rope Pin 0").fix


def test_an_overridden_rig_in_no_world_is_one_entry_that_says_so(stage, tmp_path):
    chain("Tail", body("Rod", (0, 0, 1.5), mass=None))
    rig = bpy.data.collections.new("Rig")
    stage.collection.children.link(rig)
    for each in list(stage.objects):
        rig.objects.link(each)
    library, scene = save(tmp_path / "rig.blend"), new_scene()
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.collections = ["Rig"]
    linked.collections[0].override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    (entry,) = entries_of(judged("joint_gap").values())
    assert (len(entry.members), entry.lead.status) == (4, "not_measured")
    assert "overriding a rig does not bring its world" in entry.lead.fix
