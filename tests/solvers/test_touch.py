import numpy as np
import pytest

from stagecheck.solvers.touch import Arm, Stance, solve_touch, standing_x

ARM = Arm(shoulder=0.8j, elbow=-0.02 + 0.6j, grip=0.07 + 0.43j, fingertip=0.1 + 0.38j, depth=-0.02)


def stance(x, turn, incline):
    return Stance(np.array([[x, 0, 0.0]]), np.radians([turn]), np.radians([incline]), 0.5j)


def test_a_bow_carries_the_head_forward_on_whichever_side_the_figure_faces():
    assert stance(0, 0, 90).to_stage(1j)[0] == pytest.approx([0.5, 0, 0.5])
    assert stance(0, 180, 90).to_stage(1j)[0] == pytest.approx([-0.5, 0, 0.5])


def test_the_fingertip_covers_its_target_however_the_figure_is_turned_and_inclined():
    random = np.random.default_rng(2)
    for _ in range(100):
        turn, incline = random.uniform(-60, 60) + random.choice([0, 180]), random.uniform(-20, 40)
        target = random.uniform((-1, 0, 0.55), (1, 1, 1))
        arrived = stance(standing_x(ARM, stance(0, turn, incline), target), turn, incline)
        poses, missed = solve_touch(ARM, arrived, target[None])
        elbow, _, fingertip = ARM.points(poses)
        assert missed[0] == 0
        assert arrived.to_stage(fingertip, ARM.depth)[0, ::2] == pytest.approx(target[::2])
        assert abs(fingertip - elbow) == pytest.approx(abs(ARM.fingertip - ARM.elbow))


def test_a_target_out_of_reach_says_by_how_much():
    _, missed = solve_touch(ARM, stance(0, 0, 0), np.array([[1, 0, 0.8]]))
    assert missed[0] == pytest.approx(1 - ARM.span[1])


def test_a_figure_seen_edge_on_reaches_nothing():
    poses, missed = solve_touch(ARM, stance(0, 90, 0), np.array([[0.2, 0, 0.8]]))
    assert np.isinf(missed[0]) and np.isfinite(poses).all()
