import json
from dataclasses import replace

import numpy as np
import pytest
from casting import drawings, mannequin
from PIL import Image
from PIL.ImageColor import getrgb

from stagecheck import BadInput
from stagecheck.cast import back, figure, landmarks, parts, regions, sheet, volume
from stagecheck.cast.landmarks import Landmarks
from stagecheck.cast.order import Order
from stagecheck.cast.placing import Board
from stagecheck.checks.identity import delta_e76
from stagecheck.scene import image_files

# Where each was drawn: x from the middle of the page, y from its top.
DRAWN = {
    "sailor": {"neck": (0, 180), "left_fingertip": (190, 434), "right_ankle": (-52, 690), "left_eye": (22, 108)},
    "witch": {"neck": (0, 260), "right_fingertip": (-243, 296), "left_ankle": (38, 705), "right_eye": (-20, 190)},
    "robot": {"neck": (0, 288), "left_fingertip": (213, 253), "right_knee": (-51, 615), "left_eye": (42, 172)},
}


def pixels(image):
    return np.asarray(image.convert("RGBA"), dtype=np.float32) / 255


@pytest.mark.parametrize("name", DRAWN)
def test_joints_and_eyes_are_found_where_they_were_drawn(name):
    page = pixels(drawings.DRAWINGS[name]())
    top, left = np.argwhere(figure.foreground(page)).min(axis=0)
    front = figure.cut_out(page)
    marks = landmarks.find(front, Landmarks())
    found = {name: figure.to_pixels(point, front.shape) for name, point in marks.points.items()}
    assert (marks.guessed, marks.still_arms) == ((), ())
    for joint, (x, y) in DRAWN[name].items():
        assert np.hypot(*found[joint] + (top - y, left - 256 - x)) < (5 if "eye" in joint else 18), joint


def test_an_arm_held_against_the_body_is_left_still_unless_declared():
    page = pixels(drawings.witch())
    page[270:320, 310:] = 0
    front = figure.cut_out(page)
    assert landmarks.find(front, Landmarks()).still_arms == ("left",)
    assert landmarks.find(front, Landmarks({"left_fingertip": np.array([0.1, 0.4])})).still_arms == ()


@pytest.mark.parametrize("line_art", [False, True])
def test_arms_that_touch_the_body_are_parted_and_the_trunk_behind_them_is_filled(line_art):
    front = figure.cut_out(pixels(drawings.porter(line_art=line_art)))
    marks = landmarks.find(front, Landmarks())
    found = regions.of(front, marks)
    assert (marks.still_arms, set(found.parted)) == ((), {"left", "right"})
    assert marks.points["left_elbow"] == pytest.approx((0.165, 0.62), abs=0.035)
    assert (found.body & found.parted["left"].shown & ~found.parted["left"].root).sum() > 10
    assert {"left_eye", "right_eye"} < set(marks.points)


@pytest.mark.parametrize("paper", [0, 1], ids=["on transparency", "on white"])
def test_line_art_whose_lines_do_not_meet_is_filled(paper):
    page = pixels(drawings.porter(line_art=True))
    whole = figure.silhouette(figure.cut_out(page))
    page[500:508], page[250:258] = 1, 1
    page[..., 3] = np.maximum(page[..., 0] < 0.7, paper)

    front = figure.cut_out(page)

    assert figure.silhouette(front).sum() == pytest.approx(whole.sum(), rel=0.1)
    assert np.median(front[figure.silhouette(front), :3]) > 0.95


def test_a_face_with_no_eyes_gets_none():
    marks = landmarks.find(figure.cut_out(pixels(drawings.porter(eyes=False))), Landmarks())
    assert not {"left_eye", "right_eye"} & set(marks.points)


def test_the_back_has_no_ink_badge_or_lapels_and_keeps_its_hair():
    front = figure.cut_out(pixels(drawings.porter()))
    behind = back.of(front, landmarks.find(front, Landmarks()))

    def share(colour, picture):
        return (delta_e76(picture[picture[..., 3] > 0.5, :3], np.divide(getrgb(colour), 255)) < 8).mean()

    skin, _, _, hair, cap, badge = drawings.PORTER_COLOURS
    for colour in (drawings.INK, "white", badge):
        assert share(colour, behind) < share(colour, front) / 10, colour
    assert share(cap, behind[:30]) > 0.8 and share(hair, behind[60:100]) > 0.8 > share(skin, front[60:100])


def test_dragged_landmarks_are_saved_with_their_limb_and_found_again(scene, tmp_path):
    drawings.porter(eyes=False).save(drawing := tmp_path / "porter.png")
    board = Board.of(order := Order(drawing, tmp_path / "cast"))
    assert board.absent == {"left_eye", "right_eye"} and board.near(np.array([0.5, 0.1])) is None
    for name in ("left_elbow", "right_eye"):
        assert board.near(board.points[name] + 0.005) == name
        board.move(name, np.add(board.points[name], (0.01, 0)))

    again = Board.of(replace(order, landmarks=board.save(order)))

    assert set(again.placed.points) == {*(f"left_{joint}" for joint in landmarks.ARM), *landmarks.EYES}
    assert not again.absent and again.points["left_elbow"] == pytest.approx(board.points["left_elbow"], abs=1e-3)


def test_a_large_head_with_a_curl_between_raised_arms_has_its_neck_found():
    pen, skin = drawings.Pen("white"), "#e9b48c"
    for side in (-1, 1):
        pen.limb([(side * 60, 600), (side * 70, 730)], 50, skin)
        pen.limb([(side * 70, 400), (side * 215, 325)], 42, skin)
    pen.oval(0, 490, 115, 150, "#3f8f6b")
    pen.limb([(0, 30), (0, 150)], 6, "#26202b")
    pen.limb([(0, 300), (0, 330)], 96, skin)
    pen.oval(0, 235, 88, 100, skin)
    pen.face(220, 30, "#27406f")

    marks = landmarks.find(figure.cut_out(pixels(pen.done())), Landmarks())

    assert (marks.still_arms, marks.guessed) == ((), ())
    assert marks.points["neck"][1] == pytest.approx(0.58, abs=0.04)


def test_under_long_hair_the_waist_is_not_taken_for_the_neck():
    pen = drawings.Pen("white")
    pen.box(0, 190, 75, 130, "gold", corner=60)
    for side in (-1, 1):
        pen.limb([(side * 55, 250), (side * 190, 380)], 30, "tan")
    pen.shape([(-55, 230), (55, 230), (36, 380), (150, 740), (-150, 740), (-36, 380)], "blue")
    marks = landmarks.find(figure.cut_out(pixels(pen.done())), Landmarks())
    assert (marks.still_arms, marks.guessed) == ((), ("neck",))
    assert marks.points["neck"][1] == pytest.approx(0.76, abs=0.04)


def test_a_grainy_shaded_scan_with_a_signature_gives_the_same_figure():
    clean = pixels(drawings.sailor())
    scan = clean.copy()
    scan[700:712, 430:500, :3] = 0
    scan[..., :3] *= np.linspace(0.95, 0.8, 512)[:, None] + np.random.default_rng(0).normal(0, 0.008, (768, 512, 3))
    expected, found = (figure.silhouette(figure.cut_out(each)) for each in (clean, scan))
    assert found.shape == pytest.approx(expected.shape, abs=2)
    assert found.sum() == pytest.approx(expected.sum(), rel=0.02)


@pytest.mark.parametrize(("mode", "suffix"), [("RGB", ".JPG"), ("P", ".png"), ("L", ".png"), ("I;16", ".png")])
def test_pictures_read_alike_however_they_were_saved(scene, tmp_path, mode, suffix):
    grey = drawings.sailor().convert("L")
    saved = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257) if mode == "I;16" else grey.convert(mode)
    saved.save(path := tmp_path / f"marin d'été{suffix}")
    assert np.abs(image_files.read(path) - pixels(grey)).mean() < 0.005


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda page: np.ones_like(page), "no figure"),
        (lambda page: page[::16, ::16], "pixels tall"),
        (lambda page: np.hstack([page, page]), "several figures"),
        (lambda page: np.dstack([np.random.default_rng(0).random((768, 512, 3)), page[..., 3]]), "not plain"),
    ],
)
def test_an_unusable_drawing_says_why(make, words):
    with pytest.raises(BadInput, match=words):
        figure.cut_out(make(pixels(drawings.sailor())))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ([], "must be JSON like"),
        ({"format": 1, "points": {"nek": [1, 2]}}, 'did you mean "neck"'),
        ({"format": 1, "points": {"neck": [1, 900]}}, "inside landmarks.png"),
        ({"format": 1, "still_arms": ["both"]}, "choose from left, right"),
    ],
)
def test_a_faulty_landmark_file_says_why(tmp_path, content, words):
    (tmp_path / "marks.json").write_text(json.dumps(content))
    with pytest.raises(BadInput, match=words):
        parts.read_landmarks(tmp_path / "marks.json", np.zeros((100, 50, 4)))


@pytest.mark.parametrize("turns", [(0, 45, 90, 135, 180), (0, -90, -180)])
def test_carving_finds_the_rucksack_that_the_front_does_not_show(scene, turns):
    views = sheet.split(mannequin.turnaround(turns, rows=200)[1])
    assert tuple(view.turn_deg for view in views) == turns
    x, y, z = volume.carve(views, (-0.4, 0, 0.4, 1), 100).points.T
    chest, shins = y[(abs(z - 1.15 / 1.8) < 0.01) & (abs(x) < 0.05)], y[abs(z - 0.2) < 0.01]
    assert np.ptp(chest) == pytest.approx(mannequin.CHEST_DEPTH, abs=0.02)
    assert chest.max() - shins.mean() == pytest.approx(0.3 / 1.8, abs=0.02)
