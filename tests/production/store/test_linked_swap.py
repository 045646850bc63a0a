"""A writer dies while it replaces a working file and a cache folder that are links."""

import itertools

import pytest
from crashes import interrupted, litter

from stagecheck.production.store.swap import replacement, swap_in


def write_over(shot):
    with replacement(shot) as new:
        new.write_text("new")
        (caches := new.with_name(f"blendcache_{new.stem}")).mkdir()
        (caches / "a_000001_00.bphys").write_text("new")
        swap_in(shot)


@pytest.mark.posix
@pytest.mark.parametrize("by", ["kill", "full disk"])
def test_what_the_links_lead_to_is_all_old_or_all_new(tmp_path, by):
    seen = set()
    for step in itertools.count():
        (frames := tmp_path / str(step) / "disk" / "frames").mkdir(parents=True)
        files = frames.with_name("real.blend"), frames / "a_000001_00.bphys"
        for file in files:
            file.write_text("old")
        (shot := tmp_path / str(step) / "shot.blend").symlink_to(files[0])
        (caches := shot.with_name("blendcache_shot")).symlink_to("disk/frames")
        if not interrupted(lambda shot=shot: write_over(shot), step, by):
            break
        with replacement(shot):
            pass
        seen.add(tuple(file.read_text() for file in files))
        assert shot.is_symlink() and caches.is_symlink() and not litter(shot.parent)
    assert seen == {("old", "old"), ("new", "new")}
