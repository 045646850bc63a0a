"""The camera behind its operator, the hand-held placer, and the catalogue, as users reach them."""

import bpy
import pytest
from views import ball, box, camera, card, key, shot

from stagecheck import BadInput
from stagecheck.scene.view.subjects import declare_by_name

pytestmark = pytest.mark.usefixtures("addon")


@pytest.fixture
def hand_held(scene):
    """The operator stands between the camera and the hero."""
    settings = scene.stagecheck_view
    settings.aim = shot(scene, frames=3)
    settings.deck = box("Deck", (0, -2, -0.1), (12, 6, 0.2))
    settings.operator = box("Operator", (0.1, -5.3, 0.75), (0.5, 0.3, 1.5))
    ball("Operator Head", (0, 0, 0.9), 0.14).parent = settings.operator
    settings.distance = 5.5
    return settings


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def test_the_camera_behind_its_operator_is_refused_placed_and_committed(hand_held, scene, cli, tmp_path):
    blend = save(tmp_path / "shot.blend")
    refusal = cli("commit", blend)
    (blocked,) = refusal.findings(check="view_blocked", subject="Hero")
    assert (refusal.exit_status, blocked["status"], blocked["details"]["blocker"]) == (1, "refused", "Operator")

    bpy.ops.stagecheck.place_handheld()
    assert (scene.camera.location - hand_held.aim.location).length == pytest.approx(5.5, abs=0.1)
    assert tuple(hand_held.operator.location[1:]) == pytest.approx((-4.7, 0.75), abs=0.02)  # slid along the edge
    accepted = cli("commit", save(blend))
    assert accepted.report["version"] == "v0001"
    assert accepted.findings(check="view_blocked", subject="Hero", stage="reopened")[0]["measured"] == 0


def test_following_keys_a_camera_that_its_operator_carries_in_a_scene_of_centimetres(hand_held, scene):
    scene.unit_settings.scale_length = 0.01
    scene.camera.parent = hand_held.operator
    key(hand_held.aim, "location", {1: (-1, 0, 0.7), 3: (1, 0, 0.7)})
    bpy.ops.stagecheck.place_handheld(follow=True)
    for frame in (1, 2, 3):
        scene.frame_set(frame)
        middle = hand_held.aim.location.copy()
        middle.z = 1
        assert (scene.camera.matrix_world.inverted() @ middle)[:] == pytest.approx((0, 0, -5.5), abs=1e-3)


def test_with_no_place_or_a_part_missing_nothing_moves(hand_held, scene):
    hand_held.distance = 40
    with pytest.raises(RuntimeError, match="No place on the deck"):
        bpy.ops.stagecheck.place_handheld()
    hand_held.deck = None
    with pytest.raises(RuntimeError, match="needs its deck"):
        bpy.ops.stagecheck.place_handheld()
    assert scene.camera.location[:] == (0, -6, 1)


def test_the_catalogue_warns_of_a_catwalk_view_filled_by_screens(scene, cli, tmp_path):
    shot(scene)
    box("Floor", (0, 0, -0.1), (30, 30, 0.2))
    camera("<Catwalk>", (0, -6, 5))
    for side, x in (("L", -0.75), ("R", 0.75)):
        card(f"Screen.{side}", (x, -4, 3.6), 1.1, 2)
    scene.timeline_markers.new("house").camera = scene.camera
    outcome = cli("cameras", save(tmp_path / "shot.blend"), "-o", tmp_path / "cameras")
    catwalk, house = outcome.report["cameras"]
    assert catwalk["shares"]["Screen.L"] + catwalk["shares"]["Screen.R"] > 60
    assert set(house["shares"]) == {"Floor", "Hero", "Head"}
    (warning,) = outcome.findings(status="warning")
    assert (outcome.exit_status, warning["subject"]) == (0, "<Catwalk> for Hero")
    assert "Screen.L" in warning["cause"]
    assert bpy.data.images.load(house["thumbnail"]).size[:] == (320, 180)
    assert "&lt;Catwalk&gt;" in (tmp_path / "cameras/cameras.html").read_text()


def test_the_view_command_takes_subjects_by_name_and_changes_no_file(hand_held, cli, tmp_path):
    blend = save(tmp_path / "shot.blend")
    before = blend.read_bytes()
    outcome = cli("view", blend, "--subject", "Operator")
    assert {finding["subject"] for finding in outcome.findings()} == {"Operator", "Camera"}
    assert ([path.name for path in tmp_path.iterdir()], blend.read_bytes()) == (["shot.blend"], before)


def test_adding_subjects_takes_the_selection_without_its_children(scene):
    shot(scene)
    bpy.ops.stagecheck.remove_subject()
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.stagecheck.add_subject()
    assert [row.name for row in scene.stagecheck_view.subjects] == ["Hero"]
    with pytest.raises(BadInput, match="called Nobody"):
        declare_by_name(scene, ["Nobody"])
