"""What the planner says that the audience will read and see."""

import numpy as np
import pytest
from books import ADA, book_of, cue, refusals

from stagecheck import BadInput
from stagecheck.theatre.lettering import lettering, unshaped
from stagecheck.theatre.plan import check_book
from stagecheck.theatre.plan.blocking import block
from stagecheck.theatre.plan.framing import live_views

OPEN = cue(0, "curtain", 2, to="open")
CLOSE = cue(0, "camera", camera="close")
LONG = "This is a long line of dialogue, and nobody could read it in a tenth of a second."


def line(text="Can you read this?", duration=3, **keys):
    return cue(3, "line", duration, who="Ada", text=text, **keys)


def found(check, cues, head=ADA):
    return [each for each in check_book(book_of([OPEN, *cues], head)).findings if each.check == check]


def test_a_line_that_flashes_by_is_refused_with_a_duration_that_passes():
    [brief] = found("line", [line(LONG, 0.1)])
    assert (brief.status, brief.owner, brief.details["line"]) == ("refused", "Ada", 7)
    assert not refusals([line(LONG, **brief.details["retime"])])


@pytest.mark.parametrize(
    ("cues", "head", "fault"),
    [
        ([line(), CLOSE], ADA, "unframed"),
        ([line(), cue(3.3, "camera", camera="close")], ADA, "unframed"),
        ([line(), cue(0, "push", 2, to=1.6)], ADA, "unframed"),
        ([line(), cue(0, "pan", 2, to=[2.5, 1.1])], ADA, "unframed"),
        ([line()], f"{ADA}\nfilm.size = [960, 300]", "unframed"),
        ([line("a" * 60)], ADA, "small"),
    ],
)
def test_a_line_that_the_camera_loses_is_refused(cues, head, fault):
    [lost] = found("line", cues, head)
    assert (lost.status, lost.details["fault"]) == ("refused", fault)


@pytest.mark.parametrize(
    ("cues", "by"),
    [
        ([line(), cue(0, "camera", camera="catwalk")], "screen"),
        ([line(), CLOSE, cue(4, "camera", camera="house")], "screen"),
        ([line(voice=["say", "{output}"]), CLOSE], "voice"),
        ([line("مرحبا بالعالم", screen="subtitles"), line(screen="subtitles"), CLOSE], "subtitles"),
    ],
)
def test_a_line_is_read_or_heard(cues, by):
    assert not refusals(cues) and {each.details["by"] for each in found("line", cues)} == {by}


def test_a_prepared_stages_camera_is_left_to_the_commit():
    [unknown] = found("line", [line(), cue(0, "camera", camera="Crane")], f'{ADA}\nstage.cameras = ["Crane"]')
    assert unknown.status == "not_measured"


@pytest.mark.parametrize(
    ("text", "script"),
    [("مرحبا", "Arabic"), ("किताब", "Devanagari"), ("Say שלום", "Hebrew"), ("สวัสดี", "Thai"), ("q\u0301", "U+0301")],
)
def test_a_script_that_blender_cannot_shape_is_refused_by_name(text, script):
    [refusal] = refusals([line(text)])
    assert refusal.check == "line_script" and script in refusal.cause


def test_plain_scripts_are_not_refused():
    assert not unshaped("Zoé, “¿qué?” Привет κόσμε Việt 안녕 こんばんは。ラーメン、人々 ♥\ufe0f 3½ µm")
    assert not refusals([line("Zoe\u0301\tsays\r\nso")])


def test_japanese_breaks_between_its_characters_and_never_before_a_full_stop():
    for count in range(8, 40):
        rows = lettering(text := "Kitsune: " + ("こんにちは。" * 9)[:count], 2.14, 0.54).rows
        assert len(rows) > 1 and "".join(rows).replace(" ", "") == text.replace(" ", "")
        assert not any(row.startswith("。") for row in rows)


def test_a_puppet_may_turn_through_its_edge_but_not_stand_on_it():
    centre = "cast.Ada.at = [0, 0]"
    [warning] = found("edge_on", [cue(2, "turn", 1, to=-90)], centre)
    assert (warning.status, warning.details["line"], warning.measured) == ("warning", 7, pytest.approx(17.2, abs=0.1))
    assert not found("edge_on", [cue(2, "turn", 6, to="left")], centre)
    assert not found("edge_on", [], "cast.Ada = { at = [2.4, 0], facing = -102 }")  # in the wings


@pytest.mark.parametrize(("depth", "warnings"), [(0.2, []), (1.1, [1100])])
def test_a_touch_across_the_stages_depth_is_a_warning(depth, warnings):
    gaps = found("touch_depth", [cue(2, "touch", 2, target=[-1.2, depth, 0.8])])
    assert [each.measured for each in gaps] == pytest.approx(warnings, abs=30)
    assert all(each.status == "warning" for each in gaps)


def test_a_pan_follows_its_puppet_a_push_enlarges_and_a_cut_undoes_both():
    cues = [CLOSE, cue(1, "push", 2, to=2), cue(4, "pan", 1, to="ada"), cue(5, "walk", 5, to=[0.5, 0])]
    blocking = block(book_of([*cues, cue(12, "camera", camera="close")]))
    views = live_views(blocking)
    metre, _ = views.project(slice(None), np.array([[0, 0, 0.85], [1, 0, 0.85]]))
    assert metre[80, 1, 0] / metre[0, 1, 0] == pytest.approx(2, abs=0.01)
    ada, _ = views.project(slice(None), blocking.figures["Ada"].place(blocking.times)[:, None] + [0, 0, 0.7])
    assert np.abs(ada[120:288, 0, 0]).max() < 1e-6 and np.array_equal(views.poses[288], views.poses[0])


def test_the_handheld_camera_takes_no_push_and_a_pan_needs_a_known_aim():
    [refusal] = refusals([cue(0, "camera", camera="handheld", aim="Ada"), cue(1, "push", 1, to=2)])
    assert (refusal.check, refusal.owner, refusal.details["line"]) == ("handheld", "camera", 7)
    with pytest.raises(BadInput, match='unknown aim "Adda"'):
        book_of([cue(0, "pan", 1, to="Adda")])
