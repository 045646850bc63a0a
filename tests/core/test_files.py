import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from stagecheck import BadInput
from stagecheck.core import files
from stagecheck.core.locks import is_held, locked

pytestmark = pytest.mark.windows


@pytest.mark.parametrize("count", [3, 300])
def test_every_file_is_flushed_but_those_shared_with_a_flushed_folder(tmp_path, monkeypatch, count):
    old, new = tmp_path / "old" / "cache", tmp_path / "new" / "cache"
    for folder in (old, new):
        folder.mkdir(parents=True)
        for number in range(count):
            (folder / f"{number}.bphys").write_text("the same")
    (old / "shared").touch()
    (new / "shared").hardlink_to(old / "shared")
    (new / "linked elsewhere").hardlink_to(old / "0.bphys")
    monkeypatch.setattr(files, "flush", (flushed := []).append)

    files.flush_tree(new.parent, old.parent)
    assert set(flushed[:-2]) == set(new.iterdir()) - {new / "shared"}
    assert set(flushed[-2:]) == {new, new.parent}


@pytest.mark.posix
def test_macos_is_asked_to_empty_the_drives_own_cache_before_a_file_takes_its_name(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr("fcntl.F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr("fcntl.fcntl", lambda _, request: asked.append((request, (tmp_path / "HEAD").exists())))
    files.write_atomically(tmp_path / "HEAD", "v0001")
    assert asked == [(51, False), (51, True)]


def test_a_folder_that_denies_writing_is_refused_at_the_first_denial(tmp_path, monkeypatch):
    tries = []

    def denied(path, *_, **__):
        tries.append(path)
        assert len(tries) < 5
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "open", denied)
    with pytest.raises(BadInput, match="cannot be written: Access is denied"):
        files.make_folder(tmp_path)


def test_contended_lock_is_held_by_one_at_a_time_and_denied_to_none(tmp_path):
    def count_up(_):
        for _ in range(40):
            with locked(tmp_path / "lock"):
                (tmp_path / "count").write_text(str(int((tmp_path / "count").read_text()) + 1))
            is_held(tmp_path / "lock")

    (tmp_path / "count").write_text("0")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count_up, range(8)))
    assert (tmp_path / "count").read_text() == "320"
