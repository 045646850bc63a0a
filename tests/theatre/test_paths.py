"""Free paths, and the profile that holds a puppet only to its predicted gaps."""

import itertools

import numpy as np
import pytest
from books import ADA, LIVELY, WELL, book_of, cue, refusals

from stagecheck import BadInput
from stagecheck.checks.route import clearance
from stagecheck.theatre.book.parts import parts_of, text_of
from stagecheck.theatre.book.reading import read_book
from stagecheck.theatre.build.bench import Bench
from stagecheck.theatre.build.probing import peak_mm
from stagecheck.theatre.plan import check_book
from stagecheck.theatre.plan.blocking import block
from stagecheck.theatre.puppets.profile import STOCK_PUPPETS, read_profile
from stagecheck.theatre.puppets.trials import random_paths, trial_book

JUMP = cue(1, "path", keys=[{"at": 0.3, "by": [0.2, 0, 0.35]}, {"at": 0.6, "by": [0.4, 0, 0]}])


def ada(cues, head=LIVELY):
    return block(book_of(cues, head)).figures["Ada"]


def test_a_rod_is_at_each_key_on_time_and_never_beyond():
    keys = [
        {"at": 0.5, "to": [-1.2, 0.2, 0.4], "incline": 10},
        {"at": 2, "turn": "left"},
        {"at": 2.25, "by": [1, 0, -0.2], "incline": -5},
    ]
    figure = ada([cue(1, "path", keys=keys)])
    stance = figure.stance(np.array([1, 1.5, 3, 3.25, 9]))
    assert stance.place[[0, 1, 3, 4]] == pytest.approx(
        np.array([[-1.5, 0, 0], [-1.2, 0.2, 0.4], *[[-0.5, 0, -0.2]] * 2])
    )
    assert np.degrees(stance.turn[2:]) == pytest.approx(-180)
    assert np.degrees(stance.incline[[1, 3]]) == pytest.approx([10, -5])
    heights = figure.place(np.linspace(0, 5, 500))[:, 2]
    assert heights.min() >= -0.2 - 1e-9 and heights.max() <= 0.4 + 1e-9


def test_a_hand_goes_through_its_keys():
    keys = [{"at": 0.5, "to": [0.3, 0.2]}, {"at": 1, "by": [0.1, 0.1]}, {"at": 2, "to": "rest"}]
    figure = ada([cue(0, "path", rod="left", keys=keys)])
    rest, raised, near, back = figure.point("left_hand", np.array([0, 0.5, 1, 2]))[:, ::2]
    assert raised == pytest.approx([-1.2, 0.97]) and near == pytest.approx(rest + 0.1) and back == pytest.approx(rest)


def test_a_walk_keeps_the_height_at_which_a_path_left_the_puppet():
    cues = [cue(0, "path", keys=[{"at": 1, "by": [0, 0, 0.5]}]), cue(1, "walk", 3, to=[0, 0])]
    assert not refusals(cues, LIVELY) and ada(cues).place(np.array([4.0]))[0] == pytest.approx([0, 0, 0.5])


def test_a_jump_too_quick_for_its_puppet_is_offered_the_shortest_duration():
    spinning = {**JUMP, "keys": [JUMP["keys"][0], {**JUMP["keys"][1], "turn": 90}]}
    [refusal] = refusals([spinning])
    duration = refusal.details["retime"]["duration"]
    assert (refusal.check, refusal.details["line"]) == ("predicted_gap", 6)
    assert not refusals([{**spinning, "duration": duration}]) and refusals([{**spinning, "duration": duration - 0.05}])
    assert not refusals([spinning], LIVELY)


def test_a_path_claims_only_the_controls_that_it_moves():
    nod = cue(1, "path", keys=[{"at": 1, "incline": 10, "turn": 10}, {"at": 2, "incline": 0}])
    assert not refusals([cue(0, "walk", 4, to=[-1, 0]), nod])
    [refusal] = refusals([cue(0, "turn", 2, to=20), cue(0.5, "incline", 2, to=5), nod])
    assert (refusal.check, refusal.details["retime"]) == ("cue_overlap", {"at": 2.5})


@pytest.mark.parametrize(
    ("check", "keys", "said"),
    [
        ("off_stage", {"keys": [{"at": 3, "by": [0, -1, 0]}]}, "takes Ada to y = -1.00"),
        ("off_stage", {"keys": [{"at": 1, "turn": 5}, {"at": 4, "by": [0, 0, 3]}], "duration": 8}, "key at 4 s"),
        ("reach", {"rod": "right", "keys": [{"at": 2, "to": [0.3, 0]}, {"at": 4, "to": [1, 0]}]}, "key at 4 s"),
        ("route", {"keys": [{"at": 2, "by": [0, 0, 1.5]}, {"at": 6, "by": [3, 0, 1.5]}]}, "Ada and well overlap"),
    ],
)
def test_a_path_that_cannot_be_played_is_refused(check, keys, said):
    [refusal] = refusals([cue(0, "path", **keys)], f"{LIVELY}\n{WELL}")
    assert refusal.check == check and said in refusal.cause


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"keys": []}, "keys must have at least 1"),
        ({"keys": [3]}, "must be a table"),
        ({"keys": [{"at": 1}]}, "needs one of to, by, turn and incline"),
        ({"keys": [{"at": 1, "turn": 5}, {"at": 1, "turn": 0}]}, "after the one before it"),
        ({"keys": [{"at": 1, "to": [0, 0]}]}, r"is \[x, y, z\]"),
        ({"keys": [{"at": 1, "to": [0, 0, 0], "by": [0, 0, 0]}]}, "not both"),
        ({"keys": [{"at": 1, "turn": 5}], "rod": "left"}, "neither turns nor inclines"),
        ({"keys": [{"at": 1, "to": [0, 0, 0]}], "rod": "left"}, r"as \[forward, up\]"),
        ({"keys": [{"at": 30, "turn": 5}]}, "this path ends at 30 s"),
    ],
)
def test_a_mistake_in_a_path_is_named_once_by_its_line(keys, said):
    with pytest.raises(BadInput, match=rf"^play.toml:6: .*{said}[^\n]*$"):
        book_of([cue(0, "path", **keys)])


def test_a_path_survives_a_merge_of_cues():
    book = book_of([JUMP], LIVELY)
    [merged] = read_book(book.path, text_of(parts_of(book.path, book.text))).cues
    assert merged.keys == book.cues[0].keys


def test_the_lively_puppet_may_do_what_its_prediction_allows_and_no_more():
    cues = [cue(3, "walk", 0.8, to=[-1.45, 0]), cue(5, "walk", 4, to=[-1.35, 0]), cue(6, "arm", 3, to=[0.2, 0.1])]
    assert not refusals(cues, LIVELY)
    step, gesture = refusals(cues, ADA)
    assert not refusals([cues[0] | step.details["retime"], cues[1], cues[2] | gesture.details["retime"]], ADA)
    [dash] = refusals([cue(0, "walk", 1, to=[2, 0])], LIVELY)
    assert dash.check == "predicted_gap" and not refusals([cue(0, "walk", to=[2, 0], **dash.details["retime"])], LIVELY)


@pytest.mark.parametrize(("depth", "late"), [(0.1, 0), (-0.7, 0), (1.2, 1)])
def test_two_puppets_swap_places(depth, late):
    head = f"cast.Ada.at = [-1.5, {depth}]\ncast.Bo = {{ at = [1.5, {depth}], facing = 'left' }}"
    book = book_of([cue(0, "walk", 6, to=[1.5, depth]), cue(late, "walk", 6, who="Bo", to=[-1.5, depth])], head)
    blocking = block(book)
    assert not check_book(book).refusals
    assert clearance(*(each.boxes(blocking.times) for each in blocking.figures.values())).min() >= 0.02


@pytest.mark.parametrize("puppet", STOCK_PUPPETS)
def test_accepted_paths_hold_in_blender_as_predicted(puppet):
    profile, bench = read_profile(STOCK_PUPPETS[puppet]), Bench()
    books = (trial_book(profile, cues) for _, cues in random_paths(profile, seed=11))
    for book in itertools.islice((book for book in books if not check_book(book).refusals), 4):
        played = bench.play(block(book))
        assert played.worst_mm <= min(3, max(peak_mm(block(book)) + profile.limits.margin_mm, 1.5))
        assert played.fingertip_off_mm.max() < 5
