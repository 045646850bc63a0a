from dataclasses import astuple

import numpy as np
import pytest

from stagecheck.solvers import planner


def test_a_carried_walk_ramps_for_a_second_and_then_keeps_its_speed():
    times = np.linspace(0, 5, 5001)
    speed = np.gradient(3.2 * planner.carried(times, 5, ramp=1), times)
    assert speed[[0, 500, 1000, 2500, 4000, 5000]] == pytest.approx([0, 0.4, 0.8, 0.8, 0.8, 0], abs=1e-3)
    assert planner.peak_speed(3.2, 5, ramp=1) == pytest.approx(0.8)
    assert planner.shortest_walk(3.2, 0.8, ramp=1) == 5


def test_the_nearest_free_start_may_lie_before_or_after():
    assert planner.nearest_free(4.5, 1, [(2, 5)], last=20) == 5
    assert planner.nearest_free(1.5, 1, [(2, 5)], last=20) == 1
    assert planner.nearest_free(4.5, 1, [(2, 5), (5.5, 12)], last=20) == 1
    assert planner.nearest_free(1, 3, [(0, 19)], last=20) is None


def test_a_fit_recovers_the_lead_of_one_substep_and_covers_a_tear():
    frames = np.linspace(0, 2, 49)

    def trial(metres, turn=0.0, bow=0.0, tear_mm=0.0):
        share = planner.eased(frames, 2)[:, None]
        exerted = planner.exertion(share * [metres, 0, 0], share * [turn, bow], 24)
        return exerted, exerted[:, 1] * 1000 / 24 / 12 + tear_mm

    torn = trial(0.1, turn=5, bow=4, tear_mm=6)
    model = planner.GapModel.fitted([trial(0.5), trial(1), torn], limit_mm=3)
    assert astuple(model)[:4] == pytest.approx((0, 3.4722, 0, 0), abs=1e-3)
    assert model.gap_mm(torn[0]).max() == pytest.approx(torn[1].max(), abs=0.01)


def test_the_margin_covers_the_error_that_was_measured():
    errors = planner.under_prediction_mm(np.array([2.981, 2.0, 9.0]), np.array([3.044, 1.9, 20.0]), limit_mm=3)
    assert planner.margin_mm(errors) == 0.126
