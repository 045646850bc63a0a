import numpy as np

from stagecheck.checks import posing
from stagecheck.core.limits import Limits

REST = np.array([(x, 0, z) for z in np.linspace(0, 1, 50) for x in (0, 0.02)])
TRIANGLES = np.arange(98)[:, None] + np.arange(3)
SHIFT = np.array([0.2, 0, 0])


def statuses(posed, rest=REST, still_arms=()):
    moved = np.eye(4)
    moved[:3, 3] = SHIFT
    bones = dict.fromkeys(posing.EXTREMITIES, (np.eye(4), moved))
    return [
        finding.status
        for finding in posing.judge(rest, posed, TRIANGLES, bones, "hero", "pose.png", still_arms, Limits())
    ]


def test_skin_that_follows_its_bones_passes():
    assert statuses(REST + SHIFT) == ["passed", "passed"]
    assert statuses(REST + SHIFT, still_arms=["left"]) == ["passed", "passed", "not_measured"]


def test_a_vertex_left_behind_is_a_tear():
    posed = REST + SHIFT
    posed[60] = REST[60]
    assert statuses(posed) == ["refused", "passed"]


def test_a_seam_that_parts_is_a_tear():
    assert statuses(np.vstack([REST + SHIFT, REST[60]]), np.vstack([REST, REST[60]])) == ["refused", "passed"]


def test_skin_that_never_moves_does_not_pass_for_untorn():
    assert statuses(REST) == ["passed", "refused"]


def test_an_open_neck_is_refused():
    assert [posing.judge_neck(edges, "hero", Limits()).status for edges in (0, 3)] == ["passed", "refused"]


def test_a_projects_limit_binds_the_neck():
    assert posing.judge_neck(3, "hero", Limits(subjects={"hero": {"neck_seam": 3}})).status == "passed"
