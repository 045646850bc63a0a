import numpy as np
import pytest

from stagecheck.solvers import route

FLOOR = np.array([-5, -2, 5, 2.0])


def test_an_open_floor_is_crossed_in_a_straight_line():
    path = route.find_route(np.array([[0, 0], [3, 1.0]]), np.empty((0, 4)), FLOOR)
    assert path.tolist() == [[0, 0], [3, 1]]


def test_the_shorter_side_of_an_obstacle_is_taken():
    path = route.find_route(np.array([[-2, 0], [2, 0.0]]), np.array([[-0.5, -0.2, 0.5, 1.5]]), FLOOR)
    assert -0.3 < path[:, 1].min() < -0.2
    assert route.distances(path)[-1] == pytest.approx(4.04, abs=0.02)


def test_a_wall_across_the_floor_has_no_route():
    assert route.find_route(np.array([[-2, 0], [2, 0.0]]), np.array([[-0.1, -3, 0.1, 3.0]]), FLOOR) is None


def test_random_routes_never_enter_a_box():
    random, stops, bent = np.random.default_rng(1), np.array([[-4, 0], [4, 0.0]]), 0
    for _ in range(40):
        corners = random.uniform((-3, -1.5), (2, 1), (6, 2))
        boxes = np.hstack([corners, corners + random.uniform(0.1, 1, (6, 2))])
        path = route.find_route(stops, boxes, FLOOR)
        assert np.array_equal(path[[0, -1]], stops)
        assert not any(route.inside(place, boxes).any() for place in route.along(path, np.linspace(0, 1, 300)))
        bent += len(path) > 2
    assert bent > 20
