"""Playing a book again loses nothing: not the working file, and not what owners have merged."""

import json
import shutil

import bpy
import pytest
from books import book_text, cue

import stagecheck
from stagecheck import finish
from stagecheck.core.files import sha256
from stagecheck.production.gate.options import Options
from stagecheck.production.proposals.inbox import Inbox
from stagecheck.production.store.store import Store
from stagecheck.theatre.book.reading import read_book
from stagecheck.theatre.last_run import last_run, record_path
from stagecheck.theatre.play import Staging, play
from stagecheck.theatre.proposals import merge

HEAD = 'stage.backdrop = "art/sky.png"'
CUT = cue(0.1, "camera", camera="catwalk")
OTHER_CUT = cue(0.2, "camera", camera="close")
DIM = cue(0.1, "light", lamp="sky", level=0.2)


class Project:
    def __init__(self, folder):
        self.folder, self.book, self.scene = folder, folder / "wish.toml", folder / "out" / "wish.blend"
        self.accepted = self.scene.with_suffix(".accepted.toml")

    def playing(self, *cues, head=HEAD, **staging):
        self.book.write_text(book_text(cues, head, duration=0.25))
        return play(read_book(self.book), self.scene.parent, Staging(**staging), None)

    def play(self, *cues, **keys):
        return finish(self.playing(*cues, **keys))

    def accepted_cues(self):
        return sorted(each.do for each in read_book(self.accepted).cues)


@pytest.fixture(scope="module")
def merged(tmp_path_factory):
    """v0001 is the book, which has no cues. v0002 has the camera's proposal."""
    project = Project(tmp_path_factory.mktemp("play"))
    (project.folder / "art").mkdir()
    bpy.data.images.new("Sky", 16, 16, alpha=True).save(filepath=str(project.folder / "art" / "sky.png"))
    assert project.play().version == "v0001"
    (copy := project.folder / "camera.toml").write_text(book_text([CUT], HEAD, duration=0.25))
    Inbox(project.scene).submit("camera", copy, "v0001")
    assert finish(merge(project.scene, Options())).version == "v0002"
    return project


@pytest.fixture
def project(merged, tmp_path):
    return Project(shutil.copytree(merged.folder, tmp_path / "moved"))


def as_first_released(project):
    record = json.loads(record_path(project.scene).read_text())
    keys = ("format", "fingerprint", "version", "stage", "working")
    record_path(project.scene).write_text(json.dumps({key: record[key] for key in keys} | {"book": str(project.book)}))


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.slow
def test_the_same_book_keeps_merged_cues_and_the_accepted_book_finds_its_files(project, is_old):
    if is_old:
        as_first_released(project)
    assert read_book(project.accepted).stage.backdrop == project.folder / "art" / "sky.png"
    report = project.play()
    assert (report.version, report.details["unchanged"], project.accepted_cues()) == ("v0002", True, ["camera"])
    assert project.play(head=f"{HEAD}\nfilm.samples = 2").version == "v0002"


@pytest.mark.slow
def test_the_accepted_book_plays_and_so_does_its_own_accepted_book(project, cli, tmp_path):
    assert cli("play", project.accepted, "-o", tmp_path / "again", "--no-film").exit_status == 0
    assert cli("play", tmp_path / "again" / "wish.accepted.accepted.toml", "--check").exit_status == 0


@pytest.mark.slow
def test_a_book_that_clashes_with_merged_cues_is_refused_until_it_has_them(project):
    [clash] = project.play(OTHER_CUT).refusals
    assert (clash.check, clash.subject, Store.beside(project.scene).head()) == ("conflict", "camera", "v0002")
    assert project.play(CUT, OTHER_CUT).version == "v0003" and project.accepted_cues() == ["camera", "camera"]


@pytest.mark.slow
def test_without_its_record_a_play_does_not_undo_a_merge(project):
    record_path(project.scene).unlink()
    assert "v0002" in project.play().refusals[0].cause


def test_work_that_no_book_holds_is_undone_only_on_request(project):
    assert stagecheck.commit(project.scene, "By hand").version == "v0003"
    assert project.play().version == "v0003"
    assert 'v0003 ("By hand")' in project.play(DIM).refusals[0].cause
    assert project.play(DIM, afresh=True).version == "v0004" and project.accepted_cues() == ["light"]


@pytest.mark.slow
def test_a_play_that_dies_leaves_a_working_file_and_the_next_finishes_its_work(project, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(project.scene))
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.name = "Sea"
    bpy.context.object.modifiers.new("Waves", "NODES").bake_directory = "//blendcache_wish/sea"
    bpy.ops.wm.save_mainfile()
    store, edited, died = Store.beside(project.scene), project.scene.read_bytes(), None
    for _ in project.playing(DIM):
        assert project.scene.exists()
        if not died and store.head() == "v0003":  # a copy of the disk is what a kill would leave
            died = Project(shutil.copytree(project.folder, tmp_path / "died"))
    assert project.accepted_cues() == ["camera", "light"] and died.scene.read_bytes() == edited
    report = died.play(DIM)
    assert report.version == "v0003" and died.scene.read_bytes() != edited
    assert last_run(died.scene)["working"] == sha256(died.scene)
    bpy.ops.wm.open_mainfile(filepath=str(kept := report.details["kept"]))
    assert bpy.data.objects["Sea"].modifiers["Waves"].bake_directory == f"//blendcache_{kept.stem}/sea"


def test_no_play_film_or_cast_is_written_into_a_version(project, cli):
    version = project.scene.with_suffix(".versions") / "v0001"
    before = sorted(version.rglob("*"))
    for words in (
        ("play", project.book, "-o", version, "--no-film"),
        ("film", project.scene, "-o", version / "films" / "wish.mp4"),
        ("cast", project.folder / "art" / "sky.png", "-o", version),
    ):
        outcome = cli(*words)
        assert outcome.exit_status == 2 and "version" in outcome.report["message"].replace(str(version), "")
    assert sorted(version.rglob("*")) == before
