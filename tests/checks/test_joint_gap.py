import math

import bpy
import pytest
from stages import bake_by_hand, body, joint, judged, move, new_scene, played, puppet

from stagecheck.core.limits import Limits

LOCKED = {
    f"{key}_{axis}{end}": value
    for axis in "xyz"
    for key, end, value in (("use_limit_lin", "", True), ("limit_lin", "_lower", 0), ("limit_lin", "_upper", 0))
}
X_DOWN = (0, math.pi / 2, 0)
HOLDING = ["FIXED", "POINT", "HINGE", "SLIDER", "PISTON", "GENERIC", "GENERIC_SPRING"]


@pytest.fixture(autouse=True)
def stage():
    return new_scene()


def hip(limits=None):
    return judged("joint_gap", limits)["Hip"]


def across(rod, metres):
    """Along y, which a slider and a piston forbid too."""
    move(rod, metres, 4, 14, index=1)


@pytest.mark.parametrize("kind", HOLDING)
@pytest.mark.parametrize(("metres", "status"), [(0.1, "passed"), (0.9, "refused")])
def test_every_type_of_joint_opens_when_its_control_is_too_quick(kind, metres, status):
    across(puppet(kind, **LOCKED), metres)
    assert hip().status == status


@pytest.mark.parametrize(("metres", "status"), [(0.295, "passed"), (0.302, "refused")])
def test_two_movements_just_either_side_of_three_millimetres(metres, status):
    across(puppet(), metres)
    finding = hip()
    assert (finding.status, finding.limit) == (status, 3.0)
    assert finding.measured == pytest.approx(3.0, abs=0.07)


def test_finding_gives_the_frame_and_speed_of_the_control_that_plain_blender_shows():
    rod = puppet()
    joint("Wrist", "POINT", bpy.data.objects["Figure"], body("Hand", (0, 0, 1.3), 0.1), (0, 0, 1.15))
    move(rod, 0.08, 9, 10)
    apart = (played("Figure") - played("Rod")).mean(axis=1)
    findings = judged("joint_gap")
    assert findings["Hip"].frame == 1 + abs(apart[:, 0]).argmax() == 10
    assert findings["Hip"].details["control_speed_m_s"] == pytest.approx(0.08 * 24)
    assert "Slow Rod on frame" in findings["Hip"].fix
    assert findings["Wrist"].details["control"] == "Rod"


@pytest.mark.parametrize("kind", ["SLIDER", "PISTON", "GENERIC", "GENERIC_SPRING"])
def test_allowed_travel_is_no_gap_but_travel_past_its_end_is(kind):
    puppet(kind, turn=X_DOWN, **{**LOCKED, "limit_lin_x_lower": -0.001, "limit_lin_x_upper": 0.02})
    bake_by_hand()
    assert played("Figure")[-1, :, 2].mean() == pytest.approx(0.98, abs=0.002)
    assert hip().status == "passed"

    bpy.data.objects["Hip"].rigid_body_constraint.limit_lin_x_upper = 0.005
    assert hip().status == "refused"
    assert hip().measured == pytest.approx(15, abs=3)


@pytest.mark.parametrize("kind", ["GENERIC", "MOTOR"])
def test_joint_with_no_limits_forbids_nothing(kind):
    puppet(kind)
    assert played("Figure")[-1, :, 2].max() < -1
    assert (hip().status, hip().measured) == ("passed", 0)


def test_disabled_joint_is_not_measured():
    puppet(enabled=False)
    assert (hip().status, hip().details["state"]) == ("not_measured", "disabled")


def test_joint_released_by_a_key_is_measured_until_then():
    puppet()
    constraint = bpy.data.objects["Hip"].rigid_body_constraint
    for frame, constraint.enabled in ((1, True), (10, False)):
        constraint.keyframe_insert("enabled", frame=frame)
    assert played("Figure")[-1, :, 2].max() < 0.9
    assert hip().status == "passed"


@pytest.mark.parametrize(("threshold", "state", "frame"), [(1, "broken", 9), (1e6, "closed", None)])
def test_a_breakable_joint_is_glue_and_tells_only_when_it_broke(threshold, state, frame):
    move(puppet(use_breaking=True, breaking_threshold=threshold), 0.9, 8, 14)
    finding = hip()
    assert (finding.status, finding.measured, finding.details["state"], finding.frame) == ("passed", None, state, frame)


def test_joint_with_one_body_is_not_measured():
    puppet(object2=None)
    assert hip().status == "not_measured"
    assert "not set" in hip().cause


def test_gap_is_in_real_millimetres(stage):
    across(puppet(), 0.1)
    in_metres = hip().measured
    stage.unit_settings.scale_length = 10
    assert hip().measured == pytest.approx(10 * in_metres)


@pytest.mark.parametrize("scale", [(3, 0.5, 1), (-1, 1, 1)])
def test_scale_of_a_body_or_joint_is_no_gap(scale):
    across(puppet(), 0.1)
    for name in ("Figure", "Hip"):
        bpy.data.objects[name].scale = scale
    assert hip().measured == pytest.approx(1.0, abs=0.1)


def test_limit_of_a_subject_wins_over_the_scenes():
    across(puppet(), 0.1)
    assert hip(Limits({"joint_gap": 0.5})).status == "refused"
    assert hip(Limits({"joint_gap": 0.5}, {"Hip": {"joint_gap": 2}})).status == "passed"
