"""Playblasts, decoded by ffmpeg, and the page that plays one."""

import shutil

import bpy
import numpy as np
import pytest
import sounds
import stages
from PIL import Image
from selenium.webdriver.support.wait import WebDriverWait

import stagecheck

SIZE = (160, 90)
MESSAGE = "</blockquote><script>document.title=1</script> Plus tôt"


@pytest.fixture(scope="module")
def shot(tmp_path_factory):
    """On frames 101-112 a red cart crosses the picture, with a tone. Its rod opens a joint, which is waived."""
    folder, scene = tmp_path_factory.mktemp("playblast"), stages.new_scene(112)
    scene.frame_start, (scene.render.resolution_x, scene.render.resolution_y) = 101, SIZE
    stages.move(stages.puppet(), 0.25, 104, 109)
    scene.rigidbody_world.point_cache.frame_start = 101
    stages.move(cart := stages.block("Cart", size=0.8), 2, 101, 112)
    cart.data.materials.append(red := bpy.data.materials.new("Red"))
    red.diffuse_color = (1, 0, 0, 1)
    scene.sequence_editor_create().strips.new_sound(
        "Tone", str(sounds.write(folder / "tone.wav", sounds.tone(-23, 1))), 1, 101
    )
    (folder / "stagecheck.toml").write_text("[[waiver]]\ncheck = 'joint_gap'\nsubject = 'Hip'\nreason = 'Small'")
    shot = stages.save(folder / "shot.blend")
    assert stagecheck.commit(shot, MESSAGE).version == "v0001"
    return shot


@pytest.fixture(scope="module")
def film(shot):
    before = stages.hashes(shot.with_suffix(".versions") / "v0001")
    report = stagecheck.playblast(shot)
    assert {each.status for each in report.findings} == {"passed"}
    assert stages.hashes(shot.with_suffix(".versions") / "v0001") == before
    return report.details["film"]


def decoded(film, folder):
    sounds.ffmpeg("-i", film, folder / "%03d.png")
    return np.array([Image.open(each) for each in sorted(folder.glob("*.png"))], int)


def cart_at(picture):
    """Its mean column."""
    return np.nonzero(picture[..., 0] - picture[..., 1] > 60)[1].mean()


@sounds.needs_ffmpeg
def test_the_film_has_every_frame_its_number_and_its_sound(film, tmp_path):
    pictures = decoded(film, tmp_path)
    assert film.name == "shot-v0001.mp4" and pictures.shape == (12, 90, 160, 3)
    assert np.diff([*map(cart_at, pictures)]) == pytest.approx(2 / 11 / 8 * 50 / 36 * 160, abs=1)
    numbers = pictures[:, :12, :24]
    assert (numbers.max(axis=(1, 2, 3)) > 150).all() and (
        np.abs(np.diff(numbers, axis=0)).max(axis=(1, 2, 3)) > 50
    ).all()
    assert sounds.ffmpeg_figures(film)[0] == pytest.approx(-23, abs=0.5)


def test_a_click_on_the_timeline_goes_to_that_frame_of_the_film(shot, film, browser, cli):
    assert cli("approve", shot, "v0001", "-m", "<b>Good</b>").exit_status == 0
    outcome = cli("report", shot)
    browser.get((page := shot.with_name("shot-v0001.html")).as_uri())
    assert (outcome.exit_status, outcome.report["page"], browser.title) == (0, str(page), "Committed v0001: shot.blend")

    def one(selector):
        return browser.find_element("css selector", selector)

    def wait_for(frame):
        WebDriverWait(browser, 30).until(lambda _: video.get_property("readyState") >= 2)
        WebDriverWait(browser, 30).until(lambda _: not video.get_property("seeking"))
        assert (one("output").text, int(video.get_property("currentTime") * 24)) == (f"Frame {frame}", frame - 101)
        assert browser.execute_script(WHERE_IS_RED) == pytest.approx(80 + (frame - 101) * 5.05, abs=3)

    record, video = stagecheck.Store.beside(shot).manifest("v0001"), one("video")
    assert one("blockquote").text == MESSAGE and f"{record.author} · 20" in one("blockquote + p").text
    assert one(".remark").text.startswith("Approved") and one(".remark").text.endswith("<b>Good</b>")
    gap = next(each for each in stagecheck.Store.beside(shot).report("v0001").findings if "waiver" in each.details)
    assert one(".timeline section").text.split("\n") == ["Hip", "Joint Gap"]
    one(".timeline .worst").click()
    wait_for(gap.frame)
    one(".timeline .track").click()  # the ruler's middle, where frame 106 ends
    assert one("output").text in ("Frame 106", "Frame 107")
    one("article button").click()
    wait_for(gap.frame)
    assert len(browser.find_elements("css selector", "article.warning img")) == 2


WHERE_IS_RED = """
const canvas = new OffscreenCanvas(160, 90).getContext("2d");
canvas.drawImage(document.querySelector("video"), 0, 0);
const pixels = canvas.getImageData(0, 0, 160, 90).data, columns = [];
for (let at = 0; at < pixels.length; at += 4) if (pixels[at] - pixels[at + 1] > 60) columns.push(at / 4 % 160);
return columns.reduce((sum, each) => sum + each) / columns.length;
"""


@pytest.mark.slow
@sounds.needs_ffmpeg
def test_two_versions_lie_side_by_side_by_frame_number(shot, addon, tmp_path):
    copy = shutil.copytree(shot.parent, tmp_path / "copy") / shot.name
    bpy.ops.wm.open_mainfile(filepath=str(copy))
    bpy.context.scene.sequence_editor.strips[0].sound.filepath = "//tone.wav"
    stages.move(bpy.data.objects["Cart"], -2, 101, 112)
    bpy.context.scene.frame_end = 110
    assert stagecheck.commit(stages.save(copy)).version == "v0002"

    bpy.ops.stagecheck.playblast(version="v0002", against="v0001", filepath=str(tmp_path / "both.mp4"))
    left, right = np.split(decoded(tmp_path / "both.mp4", tmp_path), 2, axis=2)
    assert len(left) == 12 and cart_at(left[9]) - 80 == pytest.approx(80 - cart_at(right[9]), abs=2)
    assert cart_at(left[9]) > 120 and right[10:].mean() < 3


def test_bad_requests_are_named(shot, cli, tmp_path):
    for words, complaint in (
        (("-o", tmp_path / "film.mov"), "ends in .mp4"),
        (("1", "1", "1"), "one version or two"),
        (("9",), "has no version 9"),
    ):
        outcome = cli("playblast", shot, *words)
        assert outcome.exit_status == 2 and complaint in outcome.report["message"]
    with pytest.raises(stagecheck.BadInput, match="must be even"):
        stagecheck.playblast(shot, size=(101, 50))
