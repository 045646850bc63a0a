"""The solver needs no adapter: it reads and drives whatever rig it is given."""

import bpy
import numpy as np
import pytest
from footing.human import rigify_human
from footing.solving import refused, row, solve, vertices
from footing.walkers import BUMPS, FLAT, SLOPE, box, box_shape, camera, link, mesh_object, terrain, walker, with_arm
from mathutils import Euler, Matrix

from stagecheck import BadInput
from stagecheck.core.messages import structure
from stagecheck.scene.footing.character import Character, Choices, Control
from stagecheck.scene.footing.reading import read_rig

TURNED = Matrix.LocRotScale((3, -2, 1), Euler((1.57, 0.2, 0.7)), (0.01, 0.01, 0.01))
RIGS = {
    "quaternions": {},
    "eulers": {"rotation": "ZYX"},
    "axis and angle": {"rotation": "AXIS_ANGLE"},
    "ik bones": {"drive": "ik"},
    "ik empties": {"drive": "empties"},
    "feet under the root": {"drive": "loose feet"},
    "turned and scaled": {"space": TURNED},
    "turned and scaled ik": {"space": TURNED, "drive": "ik"},
    "mirrored": {"space": Matrix.Diagonal((-1, 1, 1, 1))},
    "four legs": {"legs": 4},
    "six legs": {"legs": 6, "drive": "ik"},
}


def character(report):
    return structure(report.to_json()["character"], Character)


@pytest.mark.parametrize("kind", RIGS)
def test_every_kind_of_rig_keeps_its_soles_on_the_new_ground(scene, kind):
    walker(**RIGS[kind])
    terrain(SLOPE)
    camera()
    before = vertices()

    report = solve()

    assert report.status == "passed", report.refusals
    after, legs = vertices(), character(report).legs
    assert len(legs) == RIGS[kind].get("legs", 2)
    for leg in legs:
        first = 8 * scene.objects["Skin"].vertex_groups[leg.foot].index
        old, new = (played[:, first : first + 8 : 2].mean(axis=1) for played in (before, after))
        planted = old[:, 2] < 1e-3
        assert planted.sum() > 10
        assert np.abs(new[:, 2] - SLOPE(new[:, 0], new[:, 1]) - old[:, 2])[planted].max() < 0.0045
        assert np.linalg.norm(np.diff(new - old, axis=0), axis=1).max() * 24 < 0.5
    hips = (after - before)[:, [0, 1, 4, 5], :2].mean(axis=1)
    assert hips == pytest.approx(np.tile([1, 0], (24, 1)), abs=1e-4)


@pytest.mark.parametrize(
    ("drive", "control", "chain"),
    [
        ("fk", None, ("thigh.L", "shin.L", "foot.L")),
        ("ik", Control("Walker", "ik.L"), ()),
        ("empties", Control("ik.L"), ()),
        ("loose feet", Control("Walker", "foot.L"), ("thigh.L", "shin.L")),
    ],
)
def test_ik_is_driven_where_there_is_one(scene, drive, control, chain):
    walker(4, drive=drive)
    terrain(FLAT)

    found = character(solve())

    assert (found.body, found.head, found.meshes) == (Control("Walker", "root"), "head", ("Skin",))
    assert (found.legs[0].control, found.legs[0].chain) == (control, chain)


def test_rigify_is_driven_by_its_own_controls_in_ik_and_in_fk(scene):
    rig = rigify_human()
    terrain(BUMPS)
    camera()

    report = solve()

    found = character(report)
    assert report.status == "passed"
    assert (found.body.bone, found.carried, found.head) == ("root", (), "head")
    assert [(leg.foot, leg.control.bone) for leg in found.legs] == [(f"DEF-foot.{s}", f"foot_ik.{s}") for s in "LR"]

    for side in "LR":
        rig.pose.bones[f"thigh_parent.{side}"]["IK_FK"] = 1.0
    rig.update_tag()
    scene.frame_end = 3

    report = solve(choices={"body": "torso"})

    assert report.status == "passed", report.refusals
    assert character(report).legs[0].chain == ("thigh_fk.L", "shin_fk.L", "foot_fk.L")


def test_legs_are_found_without_their_names(scene):
    rig = walker(legs=4)
    for index, bone in enumerate(rig.data.bones):
        bone.name = f"joint{index}"
    terrain(SLOPE)

    report = solve()

    assert report.status == "passed"
    assert {leg.foot for leg in character(report).legs} == {"joint5", "joint8", "joint11", "joint14"}
    assert character(report).head == "joint2"


def test_a_bare_skeleton_is_measured_by_its_bones(scene):
    walker(skin=False)
    terrain(BUMPS)
    camera()

    report = solve()

    assert (report.status, character(report).meshes) == ("passed", ())
    assert row(report)["supports_passed"] >= 24


def test_a_scene_in_centimetres_gets_the_same_answer(scene):
    rig, ground, lens = walker(), terrain(BUMPS), camera()
    in_metres = row(solve())
    bpy.ops.wm.read_factory_settings(use_empty=True)
    rig, ground, lens = walker(), terrain(BUMPS), camera()
    bpy.context.scene.unit_settings.scale_length = 0.01
    rig.parent = ground.parent = link("Centimetres", scale=(100, 100, 100))
    lens.location *= 100

    in_centimetres = row(solve())

    assert in_centimetres["support_mm"] == pytest.approx(in_metres["support_mm"], abs=0.05)
    assert in_centimetres["speed"] == pytest.approx(in_metres["speed"], abs=0.002)


def test_the_user_can_name_every_part(scene):
    walker(drive="ik")
    terrain(SLOPE, "Meadow")
    camera()
    lantern = box("Lantern", (0.3, 0, 1), (0.4, 0.1, 1.1))
    choices = {
        "rig": "walker",
        "terrain": ("Meadow",),
        "body": "hips",
        "head": "hips",
        "feet": ("foot.R", "foot.L"),
        "foot_controls": ("ik.L",),
        "meshes": ("Skin",),
        "parts": ("Lantern",),
    }

    report = solve(choices=choices)

    found = character(report)
    assert report.status == "passed"
    assert (found.body.bone, found.head, found.legs[0].foot) == ("hips", "hips", "foot.R")
    assert {str(control) for control in found.carried} == {"ik.L", "ik.R", "Lantern"}
    assert lantern.matrix_world.translation.x == pytest.approx(1)


def test_the_object_carries_a_body_whose_root_is_pinned(scene):
    rig = walker()
    rig.pose.bones["root"].driver_add("location", 0).driver.expression = "0"
    scene.objects["Skin"].parent = None
    terrain(SLOPE)

    report = solve()

    assert report.status == "passed"
    assert (character(report).body, character(report).carried) == (Control("Walker"), (Control("Skin"),))


def test_attached_parts_go_along_and_one_tied_to_the_set_is_refused(scene):
    rig = walker()
    terrain(SLOPE)
    hat = box("Hat", (-0.1, 0, -0.1), (0.1, 0.1, 0.1), parent=rig, parent_type="BONE", parent_bone="head")
    spur = box("Spur", (0, 0, 0), (0.02, 0.02, 0.02))
    held = spur.constraints.new("COPY_TRANSFORMS")
    held.target, held.subtarget = rig, "shin.L"
    assert character(solve()).parts == {"Hat": "head", "Spur": "shin.L"}

    hat.constraints.new("DAMPED_TRACK").target = link("Star", location=(0, 0, 5))

    assert refused(solve()) == {"attachment"}


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"rig": "Wallker"}, "no armature called Wallker. Did you mean Walker"),
        ({"terrain": ("Skin",)}, "Name the ground, not the character"),
        ({"feet": ("hips",)}, "hips has no thigh and shin"),
        ({"body": "head"}, "Moving head does not move the hips"),
        ({"foot_controls": ("head",)}, "Moving head moves no foot"),
    ],
)
def test_a_wrong_name_is_explained(scene, choices, message):
    walker(2)
    terrain(FLAT)
    with pytest.raises(BadInput, match=message):
        solve(choices=choices)


def rigid(rig, skinned):
    """Cut the skin into one mesh a bone, and parent all but `skinned` to their bones."""
    whole = bpy.context.scene.objects["Skin"]
    bpy.context.view_layer.update()
    for group in whole.vertex_groups:
        corners = [each.co for each in whole.data.vertices[8 * group.index : 8 * group.index + 8]]
        piece = mesh_object(f"Piece {group.name}", corners, box_shape((0, 0, 0), (1, 1, 1))[1], parent=rig)
        if group.name in skinned:
            piece.vertex_groups.new(name=group.name).add(range(8), 1, "REPLACE")
            piece.modifiers.new("Armature", "ARMATURE").object = rig
        else:
            bone = rig.data.bones[group.name]
            piece.parent_type, piece.parent_bone = "BONE", bone.name
            piece.matrix_parent_inverse = (bone.matrix_local @ Matrix.Translation((0, bone.length, 0))).inverted()
    bpy.data.objects.remove(whole)
    bpy.context.view_layer.update()


def read():
    with read_rig(bpy.context.scene, Choices()) as reading:
        return reading


def test_a_robot_with_rigid_legs_and_a_skinned_head_stands_on_its_feet(scene):
    rigid(walker(), skinned=["head"])
    terrain(SLOPE)

    report = solve()

    assert report.status == "passed", report.refusals
    assert [leg.foot for leg in character(report).legs] == ["foot.L", "foot.R"]
    shoe = vertices("Piece foot.L")[0]
    assert np.abs(shoe[:, 2] - SLOPE(shoe[:, 0], shoe[:, 1])).min() < 0.02


def test_an_arm_that_leans_on_a_staff_is_no_leg(scene):
    rig = walker()
    with_arm(rig, ("a", "b", "c"))
    staff = box("Staff", (0.24, -0.16, 0), (0.26, -0.14, 1.6), parent=rig, parent_type="BONE", parent_bone="c")
    bone = rig.data.bones["c"]
    staff.matrix_parent_inverse = (bone.matrix_local @ Matrix.Translation((0, bone.length, 0))).inverted()
    terrain(FLAT)

    found = read().character

    assert [leg.foot for leg in found.legs] == ["foot.L", "foot.R"]


def test_a_fist_that_hangs_just_above_the_ground_is_no_foot(scene):
    with_arm(walker(), ("arm", "forearm", "fist"), drop=0.68)
    terrain(FLAT)
    assert [leg.foot for leg in read().character.legs] == ["foot.L", "foot.R"]


def test_the_tilt_of_a_shin_that_is_stood_on_is_not_reported_as_passed(scene):
    walker()
    groups = bpy.data.objects["Skin"].vertex_groups
    shoe = [
        each.index for each in bpy.data.objects["Skin"].data.vertices if each.groups[0].group == groups["foot.R"].index
    ]
    groups.remove(groups["foot.R"])
    groups["shin.R"].add(shoe, 1, "REPLACE")
    terrain(FLAT)

    tilts = {each.subject: each.status for each in solve().findings if each.check == "foot_tilt"}

    assert tilts == {"foot.L": "passed", "shin.R": "not_measured"}


def test_hands_knees_and_the_seat_are_marked(scene):
    rig = walker(drive="ik")
    with_arm(rig, ("arm", "forearm", "hand"))
    rigid(rig, skinned=())
    terrain(FLAT)

    reading = read()

    assert [arm.chain for arm in reading.character.arms] == [("arm", "forearm", "hand")]
    assert [len(each) > 3 for each in reading.marks.rests] == [True] * 4


def test_a_foot_that_its_control_does_not_turn_is_tilted_by_its_own_bone(scene):
    foot = walker(4, drive="ik").pose.bones["foot.L"]
    foot.constraints.remove(foot.constraints[0])
    terrain(FLAT)

    assert [leg.ankle for leg in read().character.legs] == ["foot.L", ""]


@pytest.mark.parametrize("fk_frames", [range(13, 25), range(1, 13), range(7, 9)], ids=["to fk", "to ik", "briefly"])
def test_a_matched_switch_between_ik_and_fk_is_driven_in_both(scene, fk_frames):
    rig = walker(drive="ik")
    chain, matched = [rig.pose.bones[f"{name}.L"] for name in ("thigh", "shin", "foot")], {}
    for frame in range(1, 25):
        scene.frame_set(frame)
        matched[frame] = [
            rig.convert_space(pose_bone=each, matrix=each.matrix, from_space="POSE", to_space="LOCAL") for each in chain
        ]
    for frame, poses in matched.items():
        for bone, pose in zip(chain, poses, strict=True):
            bone.rotation_quaternion = pose.to_quaternion()
            bone.keyframe_insert("rotation_quaternion", frame=frame)
            for rule in bone.constraints:
                rule.influence = frame not in fk_frames
                rule.keyframe_insert("influence", frame=frame)
    terrain(SLOPE)

    report = solve()

    left = character(report).legs[0]
    assert (left.control.bone, left.chain) == ("ik.L", ("thigh.L", "shin.L", "foot.L"))
    assert report.status == "passed", report.refusals
