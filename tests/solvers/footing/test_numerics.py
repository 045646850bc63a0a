"""The solver's arithmetic, against slower methods that share none of it."""

import numpy as np
import pytest
from footing import grounds
from footing.walkers import BUMPS, camera, terrain, walker
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

from stagecheck.checks.footing.phases import detect_cuts, detect_support, spell
from stagecheck.core.progress import finish
from stagecheck.production.footing.request import Request, parse_frames, parse_phases
from stagecheck.production.footing.search import Search
from stagecheck.scene.footing.playback import sole_of
from stagecheck.scene.footing.reading import read_rig
from stagecheck.solvers.footing import heights, quadratic
from stagecheck.solvers.footing.anatomy import Skeleton, find_limbs, spur_of
from stagecheck.solvers.footing.corridor import Corridor
from stagecheck.solvers.footing.legs import bend_leg
from stagecheck.solvers.footing.methods import propose
from stagecheck.solvers.footing.plan import Plan
from stagecheck.solvers.footing.problem import Lesson
from stagecheck.solvers.footing.segment import Segment


def random_corridor(random, frames=14, feet=2):
    middle = random.normal(0, 0.03, (frames, feet + 1)).cumsum(axis=0)
    free = random.random(middle.shape) < 0.6
    free[:, 0] = True
    low, high = np.where(free, -np.inf, middle - 0.015), np.where(free, np.inf, middle + 0.015)
    rise, fall = random.uniform(0.01, 0.05, (2, frames - 1, feet + 1))
    return Corridor(low, high, rise, fall, np.full((frames, feet), -0.2), random.uniform(0, 0.05, (frames, feet)))


def is_feasible(corridor):
    frames, tracks = corridor.low.shape
    own = np.eye(frames * tracks).reshape(frames, tracks, -1)
    ranges = [
        (own, corridor.low, corridor.high),
        (np.diff(own, axis=0), -corridor.fall, corridor.rise),
        (own[:, :1] - own[:, 1:], corridor.fold, corridor.reach),
    ]
    jacobian = np.vstack([sign * rows.reshape(-1, frames * tracks) for rows, *_ in ranges for sign in (1, -1)])
    bound = np.concatenate([each.ravel() for _, low, high in ranges for each in (low, -high)])
    rows = np.isfinite(bound)
    return linprog(np.zeros(jacobian.shape[1]), -jacobian[rows], -bound[rows], bounds=(None, None)).status == 0


def test_a_corridor_is_closed_exactly_when_linear_programming_finds_no_answer():
    random = np.random.default_rng(3)
    corridors = [random_corridor(random) for _ in range(60)]

    feasible = [is_feasible(corridor) for corridor in corridors]

    assert [not corridor.conflict().any() for corridor in corridors] == feasible
    assert 10 < sum(feasible) < 50
    assert all(is_feasible(each.eased(0.02)) for each in corridors if not each.out_of_reach().any())


def test_windows_give_the_answer_of_one_solve_over_the_whole_shot(scene, monkeypatch):
    walker(90)
    terrain(BUMPS)
    camera()
    request = Request(move=(1, 0, 0))
    with read_rig(scene, request.choices) as reading:
        problem = finish(Search.measure_source(reading, request)).problem
        windowed = finish(propose("coordinated", problem, Lesson.none(problem)))
        monkeypatch.setattr(heights, "_WINDOW_VARIABLES", 1000)
        whole = finish(propose("coordinated", problem, Lesson.none(problem)))
        monkeypatch.setattr(quadratic, "_GIVE_MM", np.inf)
        free = finish(propose("coordinated", problem, Lesson.none(problem)))

    assert np.abs(windowed.body - whole.body).max() < 2e-4
    assert np.abs(windowed.feet - whole.feet).max() < 2e-4
    assert np.abs(free.feet - whole.feet).max() > 1e-3, "so the limits bind, and the windows had something to agree on"


@pytest.mark.parametrize("bend", [0.0, 0.02, 1.0])
def test_a_bent_leg_reaches_its_goal_and_tilts_its_foot_as_asked(bend):
    random = np.random.default_rng(5)
    thighs = Rotation.from_rotvec(random.normal(0, 0.4, (50, 3)))
    upper = thighs.apply([0, 0, -0.45])
    lower = (thighs * Rotation.from_rotvec([bend, 0, 0])).apply([0, 0, -0.4])
    joints = np.stack([0 * upper, upper, upper + lower], axis=1)
    goal = 0.85 * joints[:, 2] + random.normal(0, 0.02, (50, 3))

    tilt = random.normal(0, 0.2, (50, 3))

    turns = bend_leg(joints, thighs.as_matrix(), goal, thighs.apply([0, -1, 0]), tilt)

    hip, knee, foot = (Rotation.from_rotvec(turns[:, joint]) for joint in range(3))
    assert hip.apply(upper + knee.apply(lower)) == pytest.approx(goal, abs=1e-9)
    assert (hip * knee * foot).as_rotvec() == pytest.approx(tilt, abs=1e-7)
    assert (thighs.inv().apply(knee.apply(lower))[:, 1] > 0).all()  # the heel goes back, never forward


def test_a_straight_leg_that_is_bowed_bends_the_way_that_its_knee_does():
    turns = Rotation.from_rotvec([(0, np.radians(6), 0), (1, 0, 0)])
    upper = np.tile([0, 0, -0.45], (2, 1))
    joints = np.stack([0 * upper, upper, upper + turns.apply([0, 0, -0.4])], axis=1)

    knees = bend_leg(joints, np.tile(np.eye(3), (2, 1, 1)), 0.95 * joints[:, 2], np.tile([0, -1, 0], (2, 1)), 0 * upper)

    assert knees[0, 1, 0] > 0.4 and abs(knees[0, 1, 1]) < 0.2 * knees[0, 1, 0]


def test_a_loose_hoof_is_the_foot_of_a_long_leg_and_a_dewclaw_is_part_of_it():
    """A hind leg of three bones, and its hoof under the root, as glTF gives an IK rig."""
    names, parents, places = ["root", "spine", "head"], [-1, 0, 1], [(0, 0, 0), (0, 0, 1.2), (0, -0.6, 1.4)]
    ends = [(0, 0, 0.1), (0, -0.6, 1.4), (0, -0.8, 1.4)]
    for side, x in (("L", 0.2), ("R", -0.2)):
        chain = [(x, 0, 1.2), (x, -0.3, 0.8), (x, 0.1, 0.35), (x, 0, 0.1), (x, -0.1, 0)]
        parents += [1, len(names), len(names) + 1, 0, len(names) + 2]
        names += [f"{part}.{side}" for part in ("femur", "tibia", "cannon", "hoof", "dewclaw")]
        places, ends = [*places, *chain[:-1], (x, 0, 0.08)], [*ends, *chain[1:], (x, 0.1, 0)]
    heads, tails = np.array([places], float), np.array([ends], float)
    lowest = np.where(np.arange(len(names)), tails[..., 2], np.inf)
    skeleton = Skeleton((*names,), (*parents,), heads, tails, lowest, np.linalg.norm(tails - heads, axis=-1)[0], 2, 1.5)

    left, right = find_limbs(skeleton, 2)

    assert [names[bone] for bone in (right.hip, right.knee, *right.below)] == ["tibia.R", "cannon.R", "hoof.R"]
    assert names[spur_of(skeleton, left.knee, left.below[0])] == "dewclaw.L"


def test_other_footholds_are_tried_where_the_first_leave_no_room(scene):
    walker(36)
    grounds.lay(grounds.rocks)
    scene.render.fps = 48
    with read_rig(scene, (request := Request(move=grounds.MOVE)).choices) as reading:
        problem = finish(Search.measure_source(reading, request)).problem
        segment = Segment(problem, slice(0, 36), Lesson.none(problem))
        first, later = (
            [Plan.at(segment, np.full(36, depth), tries).trouble.any() for depth in problem.depths[::2]]
            for tries in (1, 24)
        )
    assert any(first) and not any(later)


def test_a_sole_is_the_mean_of_the_lowest_fifth():
    foot = np.column_stack([np.arange(10), np.zeros(10), np.arange(10) / 100])
    assert sole_of(foot[::-1]) == pytest.approx([0.5, 0, 0.005])


@pytest.mark.parametrize("dip", [[2], [2, 3], [2, 26]])
def test_a_brief_dip_erases_no_stance(dip):
    clearance = np.tile([*np.zeros(14), *0.1 * np.sin(np.linspace(0.3, 2.8, 10))], 2)[:, None]
    stances = clearance == 0
    clearance[dip] = -0.05
    assert (detect_support(clearance, ()) == stances).all()


@pytest.mark.parametrize(
    "clearance", [[0, 0.06, 0.2, 0.3, 0.2, 0.06] * 6, [0] * 5 + [0.3] * 60], ids=["sprint", "raised"]
)
def test_short_contacts_are_no_dips(clearance):
    clearance = np.array([clearance]).T
    assert (detect_support(clearance, ()) == (clearance == 0)).all()


def test_support_goes_by_the_minimum_of_its_own_segment():
    clearance = np.array([[0.0, 0.019, 0.021, np.nan, 0.5, 0.51, 0.6]]).T
    assert detect_support(clearance, [4])[:, 0].tolist() == [True, True, False, False, True, True, False]


def test_a_sprint_on_twos_is_no_cut():
    leg = np.array([[[0, 0, 0.9], [0, 0, 0.5], [0, 0, 0.1]]])
    travel = 0.7 * (np.arange(20) // 2) + 5.0 * (np.arange(20) >= 12)
    assert detect_cuts(leg + travel[:, None, None, None] * np.array([0, 1, 0])) == [12]


def test_frames_are_read_and_written_as_people_type_them():
    assert parse_frames(" -5--2, 3 \u2013 10;24, ") == [(-5, -2), (3, 10), (24, 24)]
    assert parse_phases("mixamorig:LeftFoot:3-4", supports=True) == [("mixamorig:LeftFoot", 3, 4, True)]
    assert spell([3, 4, 5, 12]) == "frames 3-5, 12"
