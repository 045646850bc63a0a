"""One short play, made once from its book to its film, and all that is done with it afterwards."""

import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from books import book_text, cue

import stagecheck
from stagecheck import BadInput, finish
from stagecheck.checks.catalogue import judge
from stagecheck.core.files import sha256
from stagecheck.core.limits import Limits
from stagecheck.production.gate.options import Options
from stagecheck.production.movies import jobs
from stagecheck.production.movies.messages import DecodeFilm, EncodeFilm
from stagecheck.production.movies.steps import film_gate
from stagecheck.production.proposals.inbox import Inbox
from stagecheck.production.runner import Pipeline, Step, run
from stagecheck.production.store.store import Store
from stagecheck.scene.compat import fcurves
from stagecheck.scene.recorder import record
from stagecheck.theatre.book.reading import read_book
from stagecheck.theatre.film.steps import TOOLBOX, Filming
from stagecheck.theatre.play import Staging, play
from stagecheck.theatre.proposals import merge

HEAD = """\
film = { size = [64, 36], samples = 1, step = 6 }
cast.Ada.at = [-0.9, 0.5]
cast.Bo = { at = [-1.6, 0.2], costume = "elder" }
scenery.well = { painting = "well", at = [0.7, 0.5] }"""
CUES = [
    cue(0, "music", 4, tune="waltz"),
    cue(0, "curtain", 1.5, to="open"),
    cue(0, "cart", 2, what="well", to=[0.5, 0.5]),
    cue(0, "touch", 1.2, target="well.handle", approach=2.2),
    cue(1, "line", 1.5, who="Bo", text="Fais un vœu <3"),
    cue(1, "light", 1, lamp="key", level=0.5),
    cue(2, "camera", camera="handheld", aim="Ada"),
    cue(3, "camera", camera="house"),
    cue(2.5, "curtain", 1.5, to="closed"),
]


@pytest.fixture
def made(tmp_path):
    (folder := tmp_path / "ma pièce #1").mkdir()
    (folder / "wish.toml").write_text(book_text(CUES, HEAD, duration=4), encoding="utf-8")
    return folder, finish(play(read_book(folder / "wish.toml"), folder, Staging(), Filming()))


def open_accepted(folder, name="wish"):
    store = Store.beside(folder / f"{name}.blend")
    bpy.ops.wm.open_mainfile(filepath=str(store.blend(store.accepted())))
    return bpy.context.scene


def curtain_edge(scene, frame):
    """How far from the middle the left curtain's cloth ends, half way down."""
    scene.frame_set(frame)
    cloth = scene.objects["Theatre.Curtain.L"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return -max(vertex.co.x for vertex in cloth.data.vertices if 1 < vertex.co.z < 1.5)


@pytest.mark.slow
def test_a_book_becomes_a_film_of_its_accepted_version(made, tmp_path):
    """One test, because every step needs the same play, and parallel test processes would each make their own."""
    folder, report = made
    assert report.version == "v0001" and not [each for each in report.findings if each.status in ("refused", "warning")]
    _playback_was_measured(report)
    _the_scene_is_as_the_book_says(open_accepted(folder))
    _a_moved_target_or_cart_is_refused(open_accepted(folder), tmp_path)
    _a_wrong_film_is_refused(folder, report, tmp_path)
    _recording_resumes(folder)
    _a_variant_keeps_its_caches(folder)
    _the_next_play_on_this_stage_has_its_own_curtain(folder, tmp_path)


def _playback_was_measured(report):
    def reopened(check):
        return [each for each in report.findings if (each.check, each.stage) == (check, "reopened")]

    [touch] = reopened("touch")
    assert touch.measured < 1 and touch.details["depth_gap_mm"] == pytest.approx(80, abs=3)
    assert len(reopened("route")) == 3 and len(reopened("joint_gap")) == 20
    waist = reopened("gap_prediction")[0].details["joints"]["Ada.Waist"]
    assert waist["measured_mm"] > 1.5 and waist["predicted_mm"] == pytest.approx(waist["measured_mm"], abs=0.05)
    film = next(each.details for each in report.findings if each.check == "film")
    assert (film["frames"], film["seconds"], film["lufs"]) == (96, 4, pytest.approx(-18, abs=0.3))
    assert reopened("line")[0].measured == 23 / 24 and film["subtitles"] == 1  # until the cut to the hand-held camera
    subtitles = report.details["subtitles"].read_text(encoding="utf-8")
    assert subtitles == "1\n00:00:01,000 --> 00:00:02,500\nBo: Fais un vœu <3\n\n"


def _the_scene_is_as_the_book_says(scene):
    keyed = {each.name for each in scene.objects if each.name.startswith("Ada.") and list(fcurves(each))}
    assert keyed == {"Ada.Rod", "Ada.HandRod.R", "Ada.HandRod.L"}
    assert curtain_edge(scene, 1) < 0 and curtain_edge(scene, 52) > 1.5 and curtain_edge(scene, 96) < 0.6
    assert sorted(marker.frame for marker in scene.timeline_markers if marker.camera) == [1, 49, 73]
    scene.frame_set(40)
    assert [scene.objects[f"Theatre.Projector.{side}"].data.energy > 0 for side in ("left", "right")] == [False, True]
    assert scene.objects["Theatre.Slide.right.001"].data.body == "Bo: Fais un vœu <3"


def _a_moved_target_or_cart_is_refused(scene, tmp_path):
    scene.objects["well.Cart"].delta_location = (-0.3, 0, 0)
    findings = judge(finish(record(scene, ["play"], tmp_path / "recording")), Limits(), ["touch", "route"])
    refused = {(each.check, each.owner): each.measured for each in findings if each.status == "refused"}
    assert refused.keys() == {("touch", "Ada"), ("route", "Ada"), ("route", "scenery")}
    assert refused["touch", "Ada"] == pytest.approx(300, abs=1)


def _a_wrong_film_is_refused(folder, report, tmp_path):
    pictures = [str(path) for path in sorted(folder.glob("wish.frames/*/*.png")) for _ in range(6)]
    cut = {"pictures": pictures, "sound": str(folder / "wish.frames" / "sound.wav"), "rate": [24, 1]}

    def refused(film):
        gate = film_gate(cut, (64, 36), lufs=-23)
        step = Step("film", builtin="copy", inputs=(str(film),), outputs=("copy.mp4",), gates=(gate,))
        return finish(run(Pipeline(tmp_path, "film", (step,)), TOOLBOX)).refusals

    files = list(map(Path, pictures))
    jobs.encode(EncodeFilm(files[::-1][:80], Path(cut["sound"]), [64, 36], (24, 1), tmp_path / "backwards.mp4"))
    wrong = {each.unit for each in refused(tmp_path / "backwards.mp4")}
    assert wrong >= {"frames", "seconds", "sound_seconds", "picture_error_percent", "lufs"}
    (tmp_path / "cut.mp4").write_bytes(report.details["film"].read_bytes()[:20_000])
    with pytest.raises(BadInput, match="finds no pictures"):
        finish(jobs.decode(DecodeFilm(tmp_path / "cut.mp4", files, (24, 1))))


def _recording_resumes(folder):
    """A picture is lost, and the working file ruined: the film comes from the accepted version all the same."""
    working, picture = (folder / "wish.blend").read_bytes(), folder / "wish.frames" / "000001" / "000049.png"
    before = jobs._brightness(picture)
    picture.unlink()
    (folder / "wish.blend").write_text("not a scene")
    (folder / "wish.srt").write_text("corrected")
    report = finish(play(read_book(folder / "wish.toml"), folder, Staging(), Filming()))
    (folder / "wish.blend").write_bytes(working)
    assert [path.read_text() for path in folder.glob("wish.edited-*.srt")] == ["corrected"]
    steps = {step["name"]: step["status"] for step in report.details["steps"]}
    assert (report.version, steps["frames 1-91"], steps["sound"]) == ("v0001", "ran", "skipped")
    assert np.array_equal(jobs._brightness(picture), before) and before.std() > 0.05


def _a_variant_keeps_its_caches(folder):
    stagecheck.register()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(folder / "wish.blend"))
        bpy.context.scene.world = fog = bpy.data.worlds.new("Fog")
        if not fog.node_tree:
            fog.use_nodes = True
        scatter = fog.node_tree.nodes.new("ShaderNodeVolumeScatter")
        fog.node_tree.links.new(scatter.outputs[0], fog.node_tree.nodes["World Output"].inputs["Volume"])
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "fog.blend"))
    finally:
        stagecheck.unregister()
    report = stagecheck.commit(folder / "fog.blend")
    assert (report.version, report.details["baked"]) == ("v0001", [])


def _the_next_play_on_this_stage_has_its_own_curtain(folder, tmp_path):
    stage = Store.beside(folder / "wish.blend").blend("v0001")
    before = {path: sha256(path) for path in stage.parent.rglob("*.*")}
    cues = [cue(0, "curtain", 1, to="open"), cue(1.25, "curtain", 1, to="closed")]
    (tmp_path / "next.toml").write_text(book_text(cues, "cast.Cy.at = [0, 0]", duration=3))
    shutil.copyfile(folder / "fog.blend", tmp_path / "next.blend")  # someone's own file, in the way
    report = finish(play(read_book(tmp_path / "next.toml"), tmp_path, Staging(stage=stage), None))
    assert report.version == "v0001" and sha256(report.details["kept"]) == sha256(folder / "fog.blend")
    assert before == {path: sha256(path) for path in stage.parent.rglob("*.*")}
    scene = open_accepted(tmp_path, "next")
    assert curtain_edge(scene, 62) < 0.3  # when the first play's curtain was wide open
    assert "Cy.Body" in scene.objects and "Ada.Body" not in scene.objects and not scene.sequence_editor.strips
    _owners_of_cues_do_not_block_each_other(tmp_path, cues)


def _owners_of_cues_do_not_block_each_other(folder, cues):
    inbox = Inbox(folder / "next.blend")
    edits = {
        "Cy": cue(0, "turn", 0.1, who="Cy", to="left"),
        "camera": cue(1, "camera", camera="catwalk"),
        "stage": cue(1, "light", lamp="sky", level=0.2),
        "sound": cue(1, "camera", camera="close"),
    }
    for owner, edit in edits.items():
        (copy := folder / f"{owner}.toml").write_text(book_text([*cues, edit], "cast.Cy.at = [0, 0]", duration=3))
        inbox.submit(owner, copy, "v0001")
    assert finish(merge(folder / "next.blend", Options())).version == "v0002"
    answers = {owner: inbox.answer(owner) for owner in edits}
    assert {owner: answer.version for owner, answer in answers.items() if answer.version} == {
        "camera": "v0002",
        "stage": "v0002",
    }
    assert answers["Cy"].refusals[0].cause.startswith("Cy.toml:8: ") and answers["sound"].refusals[0].check == "remit"
    assert answers["Cy"].details["seconds"] < answers["camera"].details["seconds"]
    merged = read_book(Path(folder / "next.accepted.toml"))
    assert sorted(each.do for each in merged.cues) == ["camera", "curtain", "curtain", "light"]
