"""Each refusal offers a timing. Every test takes the offer, and sees that it passes and that nothing nearer does."""

from dataclasses import replace

import numpy as np
import pytest
from books import ADA, WELL, book_of, cue, refusals

from stagecheck.checks.route import clearance
from stagecheck.theatre.plan import check_book
from stagecheck.theatre.plan.blocking import block

TOUCH = cue(1, "touch", 2, target=[-1.15, 0.1, 0.8])
CART = 'scenery.boat = { painting = "boat", at = [0, 1] }'


@pytest.mark.parametrize(
    ("check", "cues", "retime"),
    [
        ("walk_speed", [cue(0, "walk", 3, to=[1.36, 0])], {"duration": 4.6}),
        ("walk_ramp", [cue(0, "walk", 1, to=[-1.4, 0])], {"duration": 2}),
        ("arm_during_walk", [cue(0, "walk", 4, to=[0, 0]), cue(3, "arm", 2, to=[0.3, 0])], {"at": 4}),
        ("arm_during_walk", [cue(2, "arm", 2, to=[0.3, 0]), cue(3, "walk", 4, to=[0, 0])], {"at": 4}),
        ("touch_held", [TOUCH, cue(6, "release", 2), cue(5, "incline", 1, to=2)], {"at": 6}),
        ("touch_held", [TOUCH, cue(6, "release", 2), cue(5.5, "turn", 1, to=5)], {"at": 6}),
        ("touch_hold", [TOUCH, cue(3.1, "release", 2)], {"at": 3.25}),
        ("cue_overlap", [cue(1, "turn", 2, to=90), cue(2.5, "turn", 2, to=0)], {"at": 3}),
        ("cue_overlap", [cue(1, "line", 3, text="One"), cue(3, "line", 3, text="Two")], {"at": 4}),
        ("predicted_gap", [cue(1, "arm", 0.5, to=[0.1, 0.4])], {"duration": 1.8}),
        ("predicted_gap", [cue(1, "incline", 0.2, to=70)], {"duration": 0.35}),
    ],
)
def test_a_refusal_gives_the_nearest_timing_that_passes(check, cues, retime):
    [refusal] = refusals(cues)
    assert (refusal.check, refusal.stage, refusal.details["retime"]) == (check, "plan", retime)
    [(key, value)] = retime.items()
    assert refusal.cause.startswith(f"play.toml:{5 + len(cues)}: ") and f"{key} = {value}." in refusal.fix
    assert not refusals([*cues[:-1], {**cues[-1], key: value}])
    assert refusals([*cues[:-1], {**cues[-1], key: value - 0.05}])


def test_the_walk_that_tore_a_joint_is_refused_with_its_speed():
    [refusal] = refusals([cue(0, "walk", 3, to=[1.36, 0])])
    assert (refusal.measured, refusal.limit, refusal.owner) == (pytest.approx(1.43), 0.8, "Ada")


def test_a_prediction_just_under_the_limit_is_refused_by_the_margin():
    def refused(margin_mm):
        book = book_of([cue(0, "walk", 4, to=[0.9, 0])])
        profile = book.cast["Ada"].profile
        profile = replace(profile, limits=replace(profile.limits, margin_mm=margin_mm))
        return check_book(replace(book, cast={"Ada": replace(book.cast["Ada"], profile=profile)})).refusals

    [refusal] = refused(0.3)
    assert 2.7 < refusal.measured < 3 and refusal.limit == 2.7 and not refused(0.05)


def test_all_refusals_come_at_once_in_the_order_of_the_book():
    cues = [
        cue(0, "walk", 1, to=[1, 0]),
        cue(5, "arm", 1, to=[2, 0]),
        cue(9, "release", 1),
        cue(12, "turn", 0.1, to=180),
    ]
    found = [(each.details["line"], each.check) for each in refusals(cues)]
    assert [*dict(found[::-1]).items()][::-1] == [
        (6, "walk_speed"),
        (7, "reach"),
        (8, "touch_hold"),
        (9, "predicted_gap"),
    ]


def test_a_place_out_of_reach_is_answered_with_one_in_reach():
    [refusal] = refusals([cue(0, "arm", 3, to=[0.9, 0])])
    assert "[0.43, 0.00]" in refusal.fix and not refusals([cue(0, "arm", 3, to=[0.43, 0])])


def test_a_touch_from_too_far_asks_for_an_approach():
    [refusal] = refusals([cue(0, "touch", 2, target="well.handle")], f"{ADA}\n{WELL}")
    assert refusal.check == "reach" and "approach" in refusal.fix
    assert not refusals([cue(0, "touch", 2, target="well.handle", approach=3)], f"{ADA}\n{WELL}")


def test_a_touch_is_solved_for_the_turn_and_incline_at_its_arrival():
    cues = [
        cue(0, "touch", 3, target="well.bucket", approach=5),
        cue(4, "turn", 2, to=-160),
        cue(6, "incline", 2, to=25),
    ]
    book = book_of(cues, f"{ADA}\n{WELL}")
    blocking, arrival = block(book), np.array([8.0])
    fingertip, bucket = (
        blocking.figures["Ada"].point("right_hand", arrival),
        blocking.wagons["well"].point("bucket", arrival),
    )
    assert fingertip[0, ::2] == pytest.approx(bucket[0, ::2])
    assert blocking.figures["Ada"].place(arrival)[0, 0] > 0.2  # she has gone past it, to face it from the right
    [touch] = [each for each in check_book(book).findings if each.check == "reach"]
    assert touch.details["depth_gap_mm"] == pytest.approx(1000 * (bucket - fingertip)[0, 1])


def test_a_target_that_rolls_away_must_be_released_first():
    cues = [cue(0, "touch", 2, target="well.handle", approach=3), cue(8, "cart", 5, what="well", to=[2, 0])]
    assert (
        "The target moves away" in next(each for each in refusals(cues, f"{ADA}\n{WELL}") if each.check == "reach").fix
    )


def test_a_walk_goes_round_a_cart_and_another_figure():
    book = book_of([cue(0, "walk", 8, to=[2.2, 0])], f"{ADA}\n{WELL}\ncast.Bo.at = [1.2, -0.05]")
    blocking = block(book)
    ada, *others = (mover.boxes(blocking.times) for mover in blocking.movers.values())
    assert not check_book(book).refusals
    assert 0.039 < clearance(ada, np.array(others)).min() < 0.1


def test_a_cart_waits_for_the_figure_in_its_way():
    cues = [cue(1, "walk", 3, to=[0, 1]), cue(2, "cart", 6, what="boat", to=[-3, 1])]
    head = f"cast.Ada.at = [-1.5, 1]\n{CART.replace('[0, 1]', '[2, 1]')}"
    cues.insert(1, cue(6, "walk", 3, to=[0, 0]))
    [refusal] = refusals(cues, head)
    assert refusal.check == "route" and refusal.measured < 0
    assert not refusals([*cues[:-1], {**cues[-1], **refusal.details["retime"]}], head) and refusal.details["retime"]


def test_figures_that_start_in_one_place_are_refused():
    [refusal] = refusals([], f"{ADA}\ncast.Bo.at = [-1.4, 0]")
    assert "where they start" in refusal.cause


def test_a_hand_held_camera_needs_a_place_to_stand():
    [refusal] = refusals([cue(0, "camera", camera="handheld", aim="Ada", distance=9)])
    assert refusal.check == "handheld" and not refusals([cue(0, "camera", camera="handheld", aim="Ada")])


def test_curtains_that_never_open_get_a_warning():
    assert [each.status for each in check_book(book_of([])).findings if each.check == "curtain"] == ["warning"]
