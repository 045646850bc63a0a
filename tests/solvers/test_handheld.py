import math

import bpy  # noqa: F401 - mathutils exists only after it
import numpy as np
import pytest
from mathutils import Euler

from stagecheck.solvers.handheld import Deck, NoPlace, Operator, place_handheld

DECK = Deck.rectangle((-5, 5), (-2, 2), z=1)
AIM = np.array([0, 1, 2.2])
BODY = Operator()


def in_camera(placement, points):
    return (points - placement.lens) @ np.array(Euler(placement.camera_rotation).to_matrix())


def body_points(placement):
    turns, heights = np.meshgrid(np.linspace(0, math.tau, 24), np.linspace(0, BODY.height, 10))
    rim = np.stack([BODY.radius * np.cos(turns), BODY.radius * np.sin(turns), heights], axis=-1)
    return placement.stand + rim.reshape(-1, 3)


def test_a_wish_that_is_on_the_deck_is_granted():
    placement = place_handheld(DECK, AIM, (0, -9), 2)
    assert placement.slid == 0
    assert (placement.stand[0], placement.stand[2]) == pytest.approx((0, 1))


def test_at_the_edge_the_operator_slides_along_it_and_keeps_the_distance():
    placement = place_handheld(DECK, AIM, (0.5, -9), 3.5)
    assert np.linalg.norm(placement.lens - AIM) == pytest.approx(3.5)
    assert placement.stand[1] == pytest.approx(-2 + BODY.radius, abs=0.01)
    assert placement.stand[0] > 2


def test_a_deck_that_is_too_small_is_refused():
    with pytest.raises(NoPlace, match=r"20\.00 m"):
        place_handheld(DECK, AIM, (0, -9), 20)


def test_following_an_aim_never_jumps_across_the_edge():
    placement, stands = None, []
    for x in np.linspace(-0.5, 0.5, 20):
        placement = place_handheld(DECK, (x, 1, 2.2), (0, -9), 3.5, previous=placement)
        stands.append(placement.stand)
    assert np.linalg.norm(np.diff(stands, axis=0), axis=1).max() < 0.1


def test_on_a_ramp_the_feet_are_on_the_ramp():
    ramp = Deck([[(-9, -9, -2), (9, -9, -2), (9, 9, 2)], [(-9, -9, -2), (9, 9, 2), (-9, 9, 2)]])
    placement = place_handheld(ramp, (0, 0, 1), (0, -5), 4)
    assert placement.stand[2] == pytest.approx(placement.stand[1] * 2 / 9, abs=1e-3)
    assert np.linalg.norm(placement.lens - (0, 0, 1)) == pytest.approx(4)


def test_the_operator_is_always_on_the_deck_facing_the_aim_and_out_of_shot():
    random, placed = np.random.default_rng(5), 0
    for _ in range(100):
        aim, distance = random.uniform((-4, -2, 1), (4, 2, 4)), random.uniform(1, 4)
        view = random.uniform(0.3, 2)
        try:
            placement = place_handheld(DECK, aim, random.uniform(-9, 9, 2), distance, vertical_view=view)
        except NoPlace:
            continue
        placed += 1
        assert (np.abs(placement.stand[:2]) <= np.array([5, 2]) - BODY.radius).all()
        assert in_camera(placement, aim) == pytest.approx((0, 0, -distance), abs=1e-5)
        front = np.array(Euler(placement.operator_rotation).to_matrix()) @ (0, -1, 0)
        towards = (aim - placement.stand)[:2]
        assert front[:2] == pytest.approx(towards / np.linalg.norm(towards), abs=1e-5)
        body = in_camera(placement, body_points(placement))
        assert (np.abs(body[:, 1]) > -body[:, 2] * math.tan(view / 2)).all()
    assert placed > 70
