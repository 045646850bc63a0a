"""The gate measures lines and puppets in the built scene, so it finds what an edit of that scene does to them."""

from contextlib import contextmanager

import bpy
import numpy as np
import pytest
from books import book_of, book_text, cue
from sounds import tone, write

from stagecheck import BadInput, finish
from stagecheck.checks.catalogue import judge
from stagecheck.core.limits import Limits
from stagecheck.production.workers.launch import run_job
from stagecheck.scene.recorder import record
from stagecheck.scene.temporary import changed
from stagecheck.theatre.build.slides import project_lines
from stagecheck.theatre.messages import BuildPlay
from stagecheck.theatre.plan import check_book
from stagecheck.theatre.plan.blocking import block
from stagecheck.theatre.plan.framing import live_views

HEAD = "stage.fog = 0.4\ncast.Kitsune = { at = [0, 0], facing = -90 }"
CUES = [
    cue(0, "line", 0.5, who="Kitsune", text="こんばんは。京都からお手紙です。", screen="left"),
    cue(0, "line", 0.1, text="Hark!", screen="right", voice="hark.wav"),
    cue(0, "touch", 0.1, who="Kitsune", target=[0, 1, 0.8]),
    cue(0, "push", 0.4, to=1.05),
    cue(0, "pan", 0.4, to=[-0.2, 1.1]),
]
QUICK = Limits({"line_pace": 80, "edge_on": 0.25})
LEFT, RIGHT = "Kitsune.Line at 0 s", "stage.Line at 0 s, right"


@contextmanager
def board(scene, at):
    bpy.ops.mesh.primitive_cube_add(size=0.3, location=at)
    yield
    bpy.data.objects.remove(scene.objects["Cube"])


def test_lines_and_puppets_are_measured_from_the_live_camera(addon, tmp_path):
    """One test, because painting the stage takes most of its time."""
    mix, text = write(tmp_path / "hark.wav", tone(-18, 0.5)), book_text(CUES, HEAD, duration=0.5)
    job = BuildPlay(tmp_path / "play.toml", text, None, mix, tmp_path / "stage.blend", tmp_path / "play.blend")
    finish(run_job(job, tmp_path / "logs"))
    bpy.ops.wm.open_mainfile(filepath=str(job.output))
    scene, book = bpy.context.scene, book_of(CUES, HEAD, 0.5, tmp_path)
    objects, slide = scene.objects, scene.objects["Theatre.Slide.left.001"]
    bpy.data.batch_remove([objects["Theatre.Curtain.L"], objects["Theatre.Curtain.R"]])

    def judged(limits=QUICK):
        recording = finish(record(scene, ["audience", "play"], tmp_path / "recording", "reopened"))
        return {each.subject: each for each in judge(recording, limits, ["line", "edge_on", "touch_depth"])}

    sound = judged()
    assert (sound[LEFT].details["by"], sound[RIGHT].details["by"]) == ("screen", "voice")
    [planned] = (each for each in check_book(book).findings if each.subject == LEFT)
    assert sound[LEFT].measured == planned.measured == 11 / 24
    assert {(each.check, each.status) for each in sound.values() if each.check != "line"} == {
        ("edge_on", "warning"),
        ("touch_depth", "warning"),
    }
    with changed([scene.camera.delta_location], "x", 2.5), changed([scene.camera.data], "lens", 30):
        calm = judged(Limits({"line_pace": 80, "line_size": 9, "touch_depth": 2000}))
    assert calm[LEFT].details["fault"] == "small"
    assert {each.status for each in calm.values() if each.check != "line"} == {"passed"}

    edits = {
        "cut": changed([slide.data], "size", 0.3),
        "missing": changed([slide], "hide_render", True),
        "unframed": changed([scene.camera.data], "lens", 120),
        "hidden": board(scene, (-1, -3, 2.23)),
    }
    for fault, edit in edits.items():
        with edit:
            assert (lost := judged()[LEFT]).details["fault"] == fault and lost.status == "refused"
    with changed([scene.sequence_editor.strips["Mix"]], "mute", True):
        assert judged()[RIGHT].status == "not_measured"

    scene.frame_set(12)
    built = np.r_[scene.camera.matrix_world.translation, scene.camera.matrix_world.to_euler()]
    assert built == pytest.approx(live_views(block(book)).poses[11], abs=1e-4)
    assert objects["Theatre.Camera.house"].location.y == pytest.approx(-11.1) and "Theatre.Fog" in objects
    rare = book_of([cue(0, "line", 1, text="\N{LINEAR B IDEOGRAM B105 EQUID}\N{AEGEAN NUMBER ONE}")])
    with pytest.raises(BadInput, match=r"play\.toml:6: .* U\+10107"):
        project_lines(scene.collection, rare, np.zeros(1))
