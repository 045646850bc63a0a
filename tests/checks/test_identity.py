import numpy as np
import pytest
from skimage import color

from stagecheck.checks import identity


def figure(shirt, hidden=(0, 0, 0)):
    """A thin figure, mostly shirt, that covers a fifth of its picture."""
    picture = np.zeros((120, 100, 4), dtype=np.float32)
    picture[..., :3] = hidden
    picture[:20, 40:60], picture[20:, 40:60] = (0.9, 0.7, 0.5, 1), (*shirt, 1)
    return picture


def judged(drawing, other, compare=identity.compare_front):
    return identity.judge_colour(compare(drawing, other), "view", identity.COLOUR.default, "where.png")


def test_delta_e_agrees_with_scikit_image():
    first, second = np.random.default_rng(0).random((2, 300, 300, 3))
    first[:100] **= 8  # The dark end has a formula of its own.
    expected = color.deltaE_cie76(color.rgb2lab(first), color.rgb2lab(second))
    assert np.abs(identity.delta_e76(first, second) - expected).max() < 0.01


@pytest.mark.parametrize("compare", [identity.compare_front, identity.compare_turned])
@pytest.mark.parametrize(("lighter", "status"), [(9.9, "passed"), (10.1, "refused")])
def test_the_limit_is_a_median_of_ten(compare, lighter, status):
    drawn, seen = (color.lab2rgb(np.array([light, 20, -30.0])) for light in (40, 40 + lighter))
    finding = judged(figure(drawn), figure(seen), compare)
    assert (finding.status, finding.measured) == (status, pytest.approx(lighter, abs=0.01))


def test_the_background_neither_hides_a_difference_nor_makes_one():
    red, blue = (0.8, 0.1, 0.1), (0.1, 0.1, 0.8)
    assert judged(figure(red), figure(blue)).status == "refused"
    assert judged(figure(red), figure(red, hidden=blue).repeat(2, 0).repeat(2, 1)).measured < 0.01


def test_grain_that_falls_elsewhere_is_no_difference():
    drawn, seen = (figure((0.5, 0.3, 0.6)).repeat(6, 0).repeat(6, 1) for _ in range(2))
    for seed, picture in enumerate((drawn, seen)):
        picture[..., :3] += np.random.default_rng(seed).normal(0, 0.08, (720, 600, 3))
    assert np.median(identity.delta_e76(drawn[..., :3], seen[..., :3])) > 10
    assert judged(drawn, seen).measured < 4


def test_the_picture_is_red_only_where_they_differ():
    comparison = identity.compare_front(figure((0.8, 0.1, 0.1)), figure((0.1, 0.1, 0.8)))
    picture = identity.difference_picture([comparison], 10)
    head, shirt = (picture[int(len(picture) * down), picture.shape[1] * 3 // 4] for down in (0.55, 0.8))
    assert head[0] == head[1] and shirt[0] > 3 * shirt[1]


def test_a_figure_that_is_somewhere_else_is_refused():
    drawn = figure((0.8, 0.1, 0.1))
    same, moved = (identity.compare_front(drawn, np.roll(drawn, shift, axis=1)) for shift in (1, 30))
    assert [identity.judge_outline(each, "view", identity.OUTLINE.default, "").status for each in (same, moved)] == [
        "passed",
        "refused",
    ]
    assert identity.judge_colour(moved, "view", 10, "").status == "refused"
