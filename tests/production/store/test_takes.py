"""Takes, accepting a stored version, remarks, and the stable path's files."""

import os
import shutil
from pathlib import Path

import pytest
from crashes import each_interruption, is_sound, litter

import stagecheck
from stagecheck import Store, finish
from stagecheck.core.files import files_under, remove_tree
from stagecheck.core.progress import Progress
from stagecheck.production.gate.commit import conclude, propose
from stagecheck.production.gate.options import Options
from stagecheck.production.gate.sources import as_source
from stagecheck.production.store.stable_path import playing
from stagecheck.production.versions import accepting


@pytest.fixture
def store(shot, monkeypatch):
    def played(*_):
        yield Progress("Playing")
        return ()

    monkeypatch.setattr(accepting, "replayed", played)
    return Store.beside(shot)


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files_under(folder)}


def spoil(path):
    path.parent.chmod(0o755)
    path.chmod(0o644)
    path.unlink()
    path.write_bytes(b"spoilt")


@pytest.mark.windows
def test_take_leaves_the_accepted_version_until_it_is_accepted(cli, shot, store):
    stagecheck.commit(shot, "good")
    assert cli("commit", shot, "--take", "--author", "Zoë", "-m", "wild").report["version"] == "v0002"
    assert (store.head(), playing(store), store.history()) == ("v0001", "v0001", ["v0001"]) and is_sound(shot)
    take, _ = cli("log", shot).report["versions"]
    assert (take["take"], take["author"], take["parent"]) == (True, "Zoë", "v0001")
    assert cli("head", shot, "--recover").report["head"] == "v0001"

    assert cli("accept", shot, "2").report["accepted"] == store.head() == playing(store) == "v0002"
    assert is_sound(shot) and not litter(shot.parent)


def test_going_back_is_no_damage_and_the_next_commit_grows_from_there(cli, shot, store):
    for _ in range(3):
        stagecheck.commit(shot)
    stagecheck.accept(shot, "v0001")
    assert is_sound(shot) and stagecheck.verify(shot, playback=False).details["verified"] == store.stored()
    (store.folder / "HEAD").write_text("v0003")
    assert [each.subject for each in stagecheck.verify(shot, playback=False).refusals] == ["HEAD"]
    assert playing(store) == cli("head", shot, "--recover").report["head"] == "v0001"
    assert stagecheck.commit(shot).version == "v0004"
    assert store.history() == ["v0004", "v0001"] and is_sound(shot)


def test_store_of_takes_alone_has_no_accepted_version(cli, shot, store):
    stagecheck.commit(shot, take=True)
    assert store.head() is None and is_sound(shot) and not stagecheck.prune(shot, 1).details["pruned"]
    assert "one of its takes" in cli("link", shot).report["message"]
    stagecheck.accept(shot, "1")
    (store.folder / "HEAD").unlink()
    assert "--recover" in cli("head", shot).report["message"]


def test_damaged_version_is_not_accepted(cli, shot, store):
    stagecheck.commit(shot)
    spoil(store.blend(stagecheck.commit(shot, take=True).version))
    assert cli("accept", shot, "2").exit_status == 1 and store.head() == playing(store) == "v0001"


def test_damaged_choices_are_named_stop_no_commit_and_are_recovered(cli, shot, store):
    stagecheck.accept(shot, stagecheck.commit(shot).version)
    spoil(store.folder / "choices.json")
    assert "choices.json is damaged" in stagecheck.verify(shot, playback=False).refusals[0].cause
    assert stagecheck.commit(shot).version == cli("head", shot, "--recover").report["head"] == "v0002"
    assert is_sound(shot)


@pytest.mark.windows
@pytest.mark.parametrize(("ours", "theirs", "head"), [(False, True, "v0003"), (True, False, "v0002")])
def test_take_and_commit_that_race_are_both_stored(shot, store, ours, theirs, head):
    stagecheck.commit(shot)
    with store.staging() as staging:
        report = finish(propose(as_source(shot), staging, "v0001", "ours", Options(take=ours)))
        assert stagecheck.commit(shot, take=theirs).version == report.version
        assert conclude(store, staging, "v0001", report).version == store.report("v0003").version == "v0003"
    assert store.head() == head and store.manifest("v0003").message == "ours" and is_sound(shot)


def test_remarks_change_no_file_and_a_pin_outlasts_a_prune(cli, shot, store, monkeypatch):
    monkeypatch.setenv("STAGECHECK_AUTHOR", "Lighting")
    for take in (False, False, False, True):
        stagecheck.commit(shot, take=take)
    before = contents(store.folder / "v0001")
    for command, text in (("note", "hem pops, 服"), ("approve", ""), ("pin", "in the trailer")):
        assert cli(command, shot, "1", "-m", text).exit_status == 0
    assert cli("note", shot, "1").exit_status == cli("pin", shot, "9").exit_status == 2
    remarks = cli("log", shot).report["versions"][-1]["remarks"]
    assert [(each["kind"], each["author"], each["text"]) for each in remarks] == [
        ("note", "Lighting", "hem pops, 服"),
        ("approval", "Lighting", ""),
        ("pin", "Lighting", "in the trailer"),
    ]
    assert stagecheck.prune(shot, 1).details["kept"] == ["v0001", "v0003", "v0004"]
    assert contents(store.folder / "v0001") == before
    stagecheck.pin(shot, "1", remove=True)
    assert is_sound(shot) and stagecheck.prune(shot, 1).details["pruned"] == ["v0001"]


def test_damaged_remarks_are_named_and_their_version_is_not_pruned(cli, shot, store):
    stagecheck.pin(shot, stagecheck.commit(shot).version)
    stagecheck.commit(shot)
    spoil(store.folder / "notes" / "v0001.json")
    assert cli("log", shot).findings(subject="notes/v0001.json", status="warning") and not is_sound(shot)
    assert cli("prune", shot, "--keep", "1").exit_status == 2 and len(store.stored()) == 2


def test_approval_of_a_deleted_take_passes_to_no_other(shot, store):
    stagecheck.approve(shot, stagecheck.commit(shot, take=True).version)
    remove_tree(store.folder / "v0001")
    assert stagecheck.commit(shot).version == "v0002"


@pytest.mark.windows
@pytest.mark.parametrize("has_links", [True, False])
def test_released_store_gains_the_stable_path_and_it_mends(cli, shot, store, has_links, monkeypatch):
    def no_links(*_):
        raise OSError("This disk has no hard links")

    if not has_links:
        monkeypatch.setattr(os, "link", no_links)
    shutil.copytree(Path(__file__).parents[2] / "stores/format-1/shot.versions", store.folder)
    before = contents(store.folder / "v0001")
    path = Path(cli("link", shot).report["path"])
    assert path == store.folder / "accepted" / "shot.blend"
    assert not any(each.is_symlink() for each in store.folder.rglob("*"))
    assert cli("bake", shot, "-o", path).exit_status == 2
    remove_tree(path.with_name("blendcache_shot"))
    assert not is_sound(shot) and not stagecheck.link(shot).refusals and is_sound(shot)
    assert contents(path.parent).items() <= before.items() == contents(store.folder / "v0001").items()


def test_stable_path_that_is_held_open_is_a_warning_until_it_is_let_go(shot, store, monkeypatch):
    def as_on_windows(path, target, rename=Path.rename):
        if path.name == "accepted":
            raise PermissionError("It is being used by another process")
        return rename(path, target)

    stagecheck.commit(shot)
    with monkeypatch.context() as held:
        held.setattr(Path, "rename", as_on_windows)
        report = stagecheck.commit(shot)
        assert report.version == "v0002" and "still plays v0001" in report.findings[-1].cause and not is_sound(shot)
    assert is_sound(shot) and playing(store) == "v0002" and not litter(shot.parent)


@pytest.mark.slow
@pytest.mark.posix
def test_accept_killed_at_every_step(shot, store):
    heads = set()
    for _ in range(2):
        stagecheck.commit(shot)
    for _ in each_interruption(shot, lambda: stagecheck.accept(shot, "1"), "kill", at_least=20):
        heads.add(head := store.head())
        assert is_sound(shot) and playing(store) == head
        stagecheck.commit(shot, take=True)
        assert store.head() == head and is_sound(shot) and not litter(shot.parent)
    assert heads == {"v0001", "v0002"}
