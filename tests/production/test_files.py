import pytest

from stagecheck.production import files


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
