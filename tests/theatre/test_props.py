"""Props: the planner's answers, and a hand-over by real joints."""

import bpy
import numpy as np
import pytest
from books import ADA, LIVELY, WELL, book_of, cue, refusals

from stagecheck import BadInput, finish
from stagecheck.production.store.store import Store
from stagecheck.theatre.build.bench import Bench
from stagecheck.theatre.plan.blocking import block
from stagecheck.theatre.plan.props import prop_places
from stagecheck.theatre.play import Staging, play

BO = 'cast.Bo = { at = [0.5, 0], facing = "left", puppet = "stock:lively" }'
IN_HAND = f'{LIVELY}\n{BO}\nprops.apple = {{ painting = "apple", at = "Ada.right_hand" }}'
ON_WELL = f'{ADA}\n{WELL}\nprops.apple = {{ painting = "apple", at = "well.handle" }}'
HOLD_OUT = cue(0, "arm", 0.5, to=[0.34, -0.05])
TAKE = cue(0, "take", 2, what="apple", approach=3)
RECEIVE = cue(0, "take", 0.5, who="Bo", what="apple", approach=1)


@pytest.mark.slow
def test_a_prop_is_taken_handed_over_and_put_down_by_its_joints_alone(tmp_path):
    head = f'{LIVELY}\n{BO}\nprops.apple = {{ painting = "apple", at = [-1.15, 0.1, 0.75] }}'
    cues = [
        cue(0, "take", 0.5, what="apple"),
        cue(0.5, "path", keys=[{"at": 0.3, "by": [0.2, 0, 0.3]}, {"at": 0.6, "by": [0.4, 0, 0]}]),
        {**RECEIVE, "hand": "left"},
        cue(1.5, "put", 0.5, who="Bo", hand="left", what="apple", target=[-0.7, 0.05, 1.0]),
        cue(2, "arm", 0.5, who="Bo", hand="left", to="rest"),
    ]
    book = book_of(cues, head, duration=3.25, folder=tmp_path)
    report = finish(play(book, tmp_path, Staging(), None))
    assert report.version and {each.check for each in report.findings if each.status == "warning"} == {"curtain"}
    joints = ["apple.Rest", "Ada.Hold.R.apple", "Bo.Hold.L.apple"]
    gaps = {each.subject: each.measured for each in report.findings if each.check == "joint_gap"}
    assert all(gaps[name] < 1 for name in joints)

    bpy.ops.wm.open_mainfile(filepath=str(Store.beside(tmp_path / "play.blend").blend(report.version)))
    objects, holders, planned = bpy.data.objects, [], prop_places(block(book), "apple")
    apple = objects["apple.Prop"]
    assert not apple.animation_data and not apple.parent and not apple.rigid_body.kinematic
    for frame, place in enumerate(planned, start=1):
        bpy.context.scene.frame_set(frame)
        [holder] = [name for name in joints if objects[name].rigid_body_constraint.enabled]
        holders += [holder] if holder not in holders[-1:] else []
        assert np.linalg.norm(np.array(apple.matrix_world.translation) - place) < 0.003
        assert apple.matrix_world.to_quaternion().angle < 0.01
    assert holders == [*joints, "apple.Rest"] and planned[-1] == pytest.approx([-0.7, 0.05, 1.0])


def test_a_prop_taken_far_from_where_the_hand_starts_is_at_the_fingertip():
    cues = [TAKE, cue(5, "turn", 1.5, to="left")]
    blocking = block(book_of(cues, ON_WELL, duration=7))
    assert not refusals(cues, ON_WELL) and Bench().play(blocking).worst_mm < 3
    apple, fingertip = (bpy.data.objects[name].matrix_world for name in ("apple.Prop", "Ada.Point.right_hand"))
    assert (apple.translation - fingertip.translation).length < 0.0005


def test_a_prop_is_taken_at_the_top_of_a_jump():
    head = f'{LIVELY}\nprops.apple = {{ painting = "apple", at = [-1.2, 0.1, 1.5] }}'
    jump = cue(0, "path", keys=[{"at": at, "by": [0, 0, up]} for at, up in ((0.6, 0.6), (1.2, 0.6), (1.8, 0))])
    take = cue(0.2, "take", 0.9, what="apple")
    assert refusals([take], head) and not refusals([jump, take], head)


def test_a_hand_over_needs_no_approach_between_neighbouring_lanes():
    head, take = IN_HAND.replace("[0.5, 0]", "[-0.8, 0]"), {**RECEIVE, "at": 1, "approach": 0}
    assert not refusals([HOLD_OUT, take], head)
    [refusal] = refusals([HOLD_OUT, take], head.replace("[-0.8, 0]", "[-0.8, 0.4]"))
    assert refusal.measured > 400 and "walk Bo to [-0.78, -0.04]" in refusal.fix
    assert not refusals([HOLD_OUT, take], head.replace("[-0.8, 0]", "[-0.78, -0.04]"))


@pytest.mark.parametrize(
    ("head", "cues", "check", "said"),
    [
        (IN_HAND, [RECEIVE], "reach", "Let Ada hold it out"),
        (IN_HAND, [{**HOLD_OUT, "duration": 3}, RECEIVE], "reach", "Ada.right_hand is moving"),
        (IN_HAND, [cue(0, "take", 1, what="apple", hand="left")], "prop", "has apple already"),
        (IN_HAND, [cue(0, "put", 1, what="apple", hand="left", target=[0, 0, 1])], "prop", 'hand = "right"'),
        (IN_HAND, [cue(0, "put", 1, what="apple", target=[0, 0, 1])], "reach", "Give it an approach"),
        (IN_HAND, [cue(0, "put", 2, what="apple", target=[-1.2, 0.6, 0.8])], "reach", "in depth"),
        (ON_WELL, [cue(0, "put", 1, what="apple", target="well.bucket")], "prop", "does not hold apple"),
        (f'{ON_WELL}\nprops.fig = {{ painting = "star", at = "Ada.right_hand" }}', [TAKE], "prop", "holds fig"),
    ],
)
def test_what_cannot_be_handled_is_refused(head, cues, check, said):
    [refusal] = refusals(cues, head)
    assert refusal.check == check and said in refusal.cause + refusal.fix


@pytest.mark.parametrize("quick", [cue(0, "cart", 2.5, what="well", to=[3, 0]), {**TAKE, "duration": 0.25}])
def test_a_cart_or_a_take_that_is_too_quick_is_offered_a_duration(quick):
    cues = [quick]
    for _ in range(2):  # the arm's joint, and the peg's
        cues = [quick | each.details["retime"] for each in refusals(cues, ON_WELL)[:1]] or cues
    assert {each.check for each in refusals([quick], ON_WELL)} == {"predicted_gap"} and not refusals(cues, ON_WELL)


@pytest.mark.parametrize(
    ("head", "cues", "said"),
    [
        (ON_WELL.replace("well.handle", "Ada.head"), [], "holds a prop in a hand"),
        (ON_WELL.replace("props.apple", "props.Well"), [], 'the name "Well" is taken'),
        (f'{IN_HAND}\nprops.fig = {{ painting = "star", at = "ada.right_hand" }}', [], "holds another prop"),
        (ON_WELL, [{**TAKE, "what": "well"}], 'unknown prop "well"'),
        (IN_HAND, [cue(0, "put", 1, what="apple", target="Bo.left_hand")], "Let another puppet take it"),
    ],
)
def test_a_mistake_about_a_prop_is_named(head, cues, said):
    with pytest.raises(BadInput, match=said):
        book_of(cues, head)
