"""A real playback is spoiled in one joint, and the judge names that."""

from dataclasses import replace

import numpy as np
import pytest
from footing.solving import finding, refused, solve, vertices
from footing.walkers import FLAT, beside, box, terrain, walker, with_arm
from mathutils import Euler

from stagecheck import finish
from stagecheck.checks.footing.judge import judge
from stagecheck.checks.footing.performance import ANKLE, HIP, KNEE
from stagecheck.production.footing.request import Request
from stagecheck.production.footing.search import Search
from stagecheck.scene.compat import fcurves
from stagecheck.scene.footing.reading import read_rig


def bend_times(joints, factor):
    """Move the knee of the first leg, on one frame, towards or through the line from its hip to its ankle."""
    leg = joints[5, 0]
    middle = (leg[HIP] + leg[ANKLE]) / 2
    leg[KNEE] = middle + (leg[KNEE] - middle) * factor


def twitch(joints):
    joints[5, 0, KNEE] += 0.002


@pytest.mark.parametrize(
    ("spoil", "checks"),
    [
        (lambda joints: None, set()),
        (lambda joints: bend_times(joints, -1), {"knee_swing", "hold"}),
        (lambda joints: bend_times(joints, 0), {"knee_lock", "hold", "limb_length"}),
        (twitch, {"hold"}),
    ],
    ids=["sound", "reversed", "locked", "moves while held"],
)
def test_a_spoiled_knee_is_named(scene, spoil, checks):
    for curve in fcurves(walker(12)):
        curve.mute = True
    assert refusals_of(scene, spoil) == checks


def test_a_knee_that_pops_in_a_walk_is_named(scene):
    walker(12)
    assert refusals_of(scene, lambda joints: bend_times(joints, 3)) == {"knee_pop", "limb_length"}


@pytest.mark.parametrize(("change", "check"), [(-0.012, "penetration"), (0.022, "support")])
def test_toes_that_sink_or_hover_beside_the_outline_of_their_foot_are_refused(scene, change, check):
    walker(12)
    assert refusals_with(scene, lambda source: {"skin_clearance": source.skin_clearance + change}) == {check}


@pytest.mark.parametrize(("degrees", "checks"), [(3, set()), (7, {"foot_tilt"})])
def test_a_sole_that_leaves_its_angle_on_any_frame_that_it_is_down_is_refused(scene, degrees, checks):
    foot = walker(12).pose.bones["foot.L"]
    foot.rotation_quaternion.rotate(Euler((0.05, 0, 0)))  # so that this is not the flattest frame of its stance
    foot.keyframe_insert("rotation_quaternion", frame=1)

    def twist(source):
        across = source.outlines[0, 0, :, 0]
        lifts = np.zeros(source.outline_clearance.shape)
        lifts[0, 0] = np.tan(np.radians(degrees)) * (across - across.min())
        outlines = source.outlines + lifts[..., None] * (0, 0, 1)
        return {"outlines": outlines, "outline_clearance": source.outline_clearance + lifts}

    assert refusals_with(scene, twist) == checks


def refusals_with(scene, changes):
    terrain(FLAT)
    with read_rig(scene, (request := Request()).choices) as reading:
        problem = finish(Search.measure_source(reading, request)).problem
    verdict = judge(problem.brief, problem.source, replace(problem.source, **changes(problem.source)), "live")
    return {each.check for each in verdict.findings if each.status == "refused"}


def refusals_of(scene, spoil):
    def spoiled(source):
        spoil(joints := source.joints.copy())
        return {"joints": joints}

    return refusals_with(scene, spoiled)


def leaning(rail_height):
    """A figure stands with its hand on a rail. At the new place the ground is 5 cm higher, and so may the rail be."""
    rig = walker(12)
    with_arm(rig, ("arm", "forearm", "hand"))
    for curve in fcurves(rig):
        curve.mute = True
    terrain(beside(lambda x, y: 0.05 + 0 * x))
    hand = np.array(vertices("Piece hand")[0])
    (left, front, top), (right, back, _) = hand.min(axis=0), hand.max(axis=0)
    box("Rail", (left - 0.01, front - 0.01, top - 0.02), (right + 0.01, back + 0.01, top))
    if rail_height is not None:
        top += rail_height
        box("Other rail", (left + 0.99, front - 0.01, top - 0.02), (right + 1.01, back + 0.01, top))
    return top


def test_a_hand_stays_on_its_rail(scene):
    top = leaning(0.11)
    report = solve(max_depth=0)
    assert not report.refusals and finding(report, "contact").subject == "hand"
    assert vertices("Piece hand")[..., 2].min(axis=1) == pytest.approx(top, abs=0.005)


def test_a_hand_with_no_rail_is_refused(scene):
    leaning(None)
    assert refused(solve(max_depth=0)) == {"contact"}
