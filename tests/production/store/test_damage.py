"""What `verify` says of a damaged store, and the way back."""

import json
import random
from contextlib import contextmanager
from dataclasses import replace

import pytest

import stagecheck
from stagecheck import Store
from stagecheck.core.files import files_under, remove_tree
from stagecheck.core.shell_words import command_line


@pytest.fixture
def store(shot):
    for take in range(3):
        stagecheck.commit(shot, f"take {take}")
    return Store.beside(shot)


def named(shot, status="refused"):
    return {each.subject for each in stagecheck.verify(shot, playback=False).findings if each.status == status}


def status_of(name):
    return "refused" if name.endswith(("HEAD", "manifest.json", ".blend", ".bphys")) else "warning"


@contextmanager
def flipped(path, offset, bit):
    content = bytearray(original := path.read_bytes())
    content[offset] ^= 1 << bit
    path.chmod(0o644)
    path.write_bytes(content)
    yield
    path.write_bytes(original)


def test_a_flipped_bit_in_any_file_is_named(shot, store):
    chance = random.Random(9)
    for name in (name for name in files_under(store.folder) if (store.folder / name).stat().st_size):
        size = (store.folder / name).stat().st_size
        for offset in (0, chance.randrange(size), size - 1):
            with flipped(store.folder / name, offset, chance.randrange(8)):
                assert name in named(shot, status_of(name))
    assert not named(shot)


def test_every_flipped_bit_of_head_is_named(shot, store):
    for offset in range(len("v0003\n")):
        for bit in range(8):
            with flipped(store.folder / "HEAD", offset, bit):
                assert named(shot) == {"HEAD"}


def test_every_flipped_byte_of_a_manifest_is_noticed(store):
    path, chance = store.folder / "v0003" / "manifest.json", random.Random(9)
    for offset in range(path.stat().st_size):
        with flipped(path, offset, chance.randrange(8)), pytest.raises(stagecheck.BadInput, match="--recover"):
            store.manifest("v0003")


def test_any_missing_file_is_named(shot, store, tmp_path):
    for name in files_under(store.folder):
        (store.folder / name).parent.chmod(0o755)
        (store.folder / name).rename(tmp_path / "away")
        assert name in named(shot, status_of(name))
        (tmp_path / "away").rename(store.folder / name)


def test_a_missing_version_and_a_stray_file_are_pointed_out(shot, store):
    remove_tree(store.folder / "v0002")
    (store.folder / "v0003" / "render.png").touch()
    assert named(shot, "warning") == {"v0002", "v0003/render.png"}


def head_holding(content):
    return lambda folder: (folder / "HEAD").write_bytes(content)


def manifest_holding(content):
    def spoil(folder):
        (folder / "v0003" / "manifest.json").unlink()
        (folder / "v0003" / "manifest.json").write_bytes(content(folder))

    return spoil


DAMAGE = {
    "empty head": (head_holding(b""), "v0003"),
    "head of noise": (head_holding(bytes(range(255, 0, -1))), "v0003"),
    "head that leads outside": (head_holding(b"../v0003"), "v0003"),
    "head of no version": (head_holding(b"v0009\n"), "v0003"),
    "no head": (lambda folder: (folder / "HEAD").unlink(), "v0003"),
    "head is a folder": (lambda folder: ((folder / "HEAD").unlink(), (folder / "HEAD").mkdir()), "v0003"),
    "no manifest": (lambda folder: (folder / "v0003" / "manifest.json").unlink(), "v0002"),
    "empty manifest": (manifest_holding(lambda folder: b""), "v0002"),
    "manifest is a list": (manifest_holding(lambda folder: b"[]"), "v0002"),
    "another's manifest": (manifest_holding(lambda folder: (folder / "v0001/manifest.json").read_bytes()), "v0002"),
}


@pytest.mark.parametrize(("spoil", "newest_sound"), DAMAGE.values(), ids=DAMAGE)
def test_damaged_record_stops_a_commit_and_the_way_back_works(cli, shot, store, spoil, newest_sound):
    spoil(store.folder)
    for command in ("commit", "head"):
        outcome = cli(command, shot)
        assert outcome.exit_status == 2
        assert f"`{command_line('stagecheck', 'head', shot, '--recover')}`" in outcome.report["message"]
    assert cli("verify", shot, "--files-only").exit_status == 1

    assert cli("head", shot, "--recover").report["head"] == newest_sound
    assert not named(shot) and not named(shot, "warning")
    assert (store.folder / "v0003.damaged" / "shot.blend").exists() == (newest_sound == "v0002")
    assert stagecheck.commit(shot).version == "v0004"
    assert store.manifest("v0004").parent == newest_sound


def test_log_shows_the_sound_versions_beside_a_damaged_one(cli, shot, store):
    (store.folder / "v0002" / "manifest.json").unlink()
    outcome = cli("log", shot)
    assert [each["message"] for each in outcome.report["versions"]] == ["take 2", None, "take 0"]
    assert outcome.findings(subject="v0002/manifest.json", status="warning")


def test_store_with_no_sound_version_starts_anew(cli, shot, store):
    store.blend("v0001").chmod(0o644)
    store.blend("v0001").write_bytes(b"")  # the versions share this file
    assert cli("head", shot, "--recover").report["set_aside"] == ["v0001", "v0002", "v0003"]
    assert stagecheck.commit(shot).version == "v0004" and not named(shot)


def test_damage_is_not_handed_on_to_the_next_version(shot, store):
    with flipped(store.blend("v0003"), 100, 0):
        assert not stagecheck.verify(shot, stagecheck.commit(shot).version, playback=False).refusals


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_head_can_be_written_by_hand(store, encoding):
    (store.folder / "HEAD").write_bytes('"v0003" \r\n'.encode(encoding))
    assert store.head() == "v0003"


def test_manifest_cannot_lead_outside_its_version(store):
    record = store.manifest("v0003")
    manifest_holding(lambda _: replace(record, files={**record.files, "../HEAD": ""}).dumps().encode())(store.folder)
    with pytest.raises(stagecheck.BadInput, match="outside its version"):
        store.manifest("v0003")


def test_version_of_a_newer_stagecheck_is_not_taken_for_damage(cli, shot, store, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr("stagecheck.production.store.manifest.MANIFEST_FORMAT", 99)
        stagecheck.commit(shot)
    assert json.loads((store.folder / "v0004" / "manifest.json").read_text())["format"] == 99
    assert "update Stagecheck" in cli("head", shot, "--recover").report["message"]
    assert store.head() == "v0004"
