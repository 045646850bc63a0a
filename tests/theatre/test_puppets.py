"""Puppets in real Blender: the planner's promise, a puppet of the user's own, and probing it."""

import itertools
import re

import bpy
import numpy as np
import pytest
from books import book_of, cue

from stagecheck import BadInput
from stagecheck.theatre.art.brush import Canvas, box, oval, stroke
from stagecheck.theatre.build.bench import Bench
from stagecheck.theatre.build.cutouts import cut_out
from stagecheck.theatre.build.materials import load_painting
from stagecheck.theatre.build.probing import peak_mm
from stagecheck.theatre.build.puppets import cut_cards
from stagecheck.theatre.plan import check_book
from stagecheck.theatre.plan.blocking import block
from stagecheck.theatre.puppets.profile import REFERENCE, read_profile
from stagecheck.theatre.puppets.trials import random_movements, straight_walk, trial_book

ARM = """\
upper = "Upper Arm.png"
fore = "fore.png"
shoulder = [50, 50]
elbow = [45, 80]
grip = [60, 100]
fingertip = [69, 112]"""
ROBOT = f"""\
format = 1  # my robot
canvas = [100, 160]
height = 0.8
substeps = 6
[body]
painting = "BODY.PNG"
waist = [50, 100]
[arm.right]
{ARM}
[arm.left]
{ARM}
"""


def save_painting(path, bounds, *shapes):
    canvas = Canvas(bounds, 1, ink=1)
    for shape in shapes:
        canvas.paint(shape, "#4080c0")
    image = bpy.data.images.new("Painting", *canvas.pixels.shape[1::-1], alpha=True)
    image.pixels.foreach_set(canvas.pixels.ravel())
    image.save(filepath=str(path))


@pytest.fixture
def robot(scene, tmp_path):
    shapes = {
        "body": box(30, 20, 70, 160),
        "Upper Arm": stroke(10, 50, 50, 45, 80),
        "fore": stroke(10, 45, 80, 66, 108),
    }
    for name, shape in shapes.items():
        save_painting(tmp_path / f"{name}.png", (0, 160, 100, 0), shape)
    (tmp_path / "robot.toml").write_text(ROBOT)
    return tmp_path / "robot.toml"


def test_what_the_planner_accepts_holds_in_blender_as_predicted():
    profile, bench = read_profile(REFERENCE), Bench()
    books = (trial_book(profile, cues) for _, cues in random_movements(profile, seed=11))
    for book in itertools.islice((book for book in books if not check_book(book).refusals), 15):
        measured_mm = bench.play(block(book)).worst_mm
        assert measured_mm <= 3 and measured_mm <= max(peak_mm(block(book)) + profile.limits.margin_mm, 1.5)

    def played_mm(*cues):
        assert check_book(trial_book(profile, list(cues))).refusals
        return bench.play(block(trial_book(profile, list(cues)))).worst_mm

    assert played_mm(straight_walk(1.43, ramp=1)) == pytest.approx(5.0, abs=0.05)
    assert played_mm(straight_walk(0.8, ramp=1), {"do": "arm", "at": 1, "to": [0.38, 0], "duration": 1.5}) > 3
    # The hands barely move here, and yet the waist tears.
    twist = {"do": "turn", "to": 76, "duration": 0.36}, {"do": "incline", "at": 0.035, "to": 45, "duration": 0.29}
    assert played_mm(*twist) > 3


def test_a_new_puppet_is_unusable_until_probed_and_then_has_its_own_limits(robot, cli):
    def book():
        return book_of(
            [cue(0, "walk", 3, to=[1.2, 0])], 'cast.Ada = { at = [0, 0], puppet = "robot.toml" }', folder=robot.parent
        )

    with pytest.raises(BadInput, match=r"has no measured limits\. Run: stagecheck probe"):
        book()
    assert cli("probe", robot, "--movements", 12).exit_status == 0
    assert robot.read_text().startswith(ROBOT)
    [refusal] = check_book(book()).refusals  # the stock puppet, with twice the substeps, may walk at 0.6 m/s
    assert (refusal.check, refusal.limit) == ("walk_speed", 0.4)

    robot.write_text(robot.read_text().replace("height = 0.8", "height = 1.6"))
    with pytest.raises(BadInput, match="has changed since its limits were measured"):
        book()


@pytest.mark.parametrize(("key", "degrees"), [("", 0), ("droops = true", 90)])
def test_a_hanging_part_keeps_its_painted_pose_unless_it_droops(robot, key, degrees):
    save_painting(robot.with_name("tail.png"), (0, 160, 100, 0), box(0, 95, 40, 105))
    robot.write_text(f'{ROBOT}[hanging.tail]\npainting = "tail.png"\npivot = [40, 100]\n{key}')
    cues = [straight_walk(0.3, 1), {"do": "incline", "at": 3, "to": 0, "duration": 3}]
    Bench().play(block(trial_book(read_profile(robot, measured=False), cues)))
    tail, body = (bpy.data.objects[f"Puppet.{name}"] for name in ("Part.tail", "Body"))
    assert abs(np.degrees(tail.matrix_world.to_euler().y)) == pytest.approx(degrees, abs=3)
    if not degrees:
        ends = [(tail.matrix_world @ each.co - body.matrix_world.translation).x for each in tail.data.vertices]
        assert (min(ends), max(ends)) == pytest.approx((-0.25, -0.05), abs=0.01)


def test_a_fingertip_that_is_not_on_the_painted_finger_is_refused(robot):
    robot.write_text(ROBOT.replace("[69, 112]", "[80, 125]"))
    [actor] = trial_book(read_profile(robot, measured=False), [straight_walk(0.1, 1)]).cast.values()
    with pytest.raises(BadInput, match=r"fingertip is 8\d mm from the edge of the painted forearm"):
        cut_cards(actor)


def test_a_painting_of_another_size_than_the_canvas_is_named(robot):
    robot.write_text(ROBOT.replace("[100, 160]", "[100, 200]"))
    with pytest.raises(BadInput, match=re.escape("robot.toml:6: BODY.PNG is [100, 160] pixels")):
        read_profile(robot, measured=False)


def test_a_painting_is_cut_along_its_alpha_holes_and_islands_included(scene, tmp_path):
    frame = [box(0, 0, 60, 10), box(0, 50, 60, 60), box(0, 0, 10, 60), box(50, 0, 60, 60)]
    save_painting(tmp_path / "window.png", (0, 0, 100, 60), *frame, oval(80, 30, 10))
    pixels = load_painting(tmp_path / "window.png")
    assert pixels[30, 5] == pytest.approx([0.23, 0.47, 0.7, 1], abs=0.02)
    card = cut_out("Window", pixels, (0, 1 + 0.6j))
    front = sum(face.area for face in card.mesh.polygons if face.normal.y < -0.9)
    assert len(card.outlines) == 3 and front == pytest.approx(np.mean(pixels[..., 3] > 0.5) * 0.6, rel=0.05)
    with pytest.raises(BadInput, match="wholly transparent"):
        cut_out("Nothing", pixels * 0, (0, 1 + 1j))
