import shutil

import bpy
import numpy as np
import stages

from stagecheck import Store
from stagecheck.production.versions.restoring import restore


def test_restore_brings_back_the_caches_and_keeps_what_was_there(shot, cli):
    store = Store.beside(shot)
    stored, narrow = stages.hashes(store.folder), stages.played("Curtain", shot)
    wide = stages.played("Curtain", store.blend("v0001"))
    assert np.abs(wide - narrow).max() > 0.3

    outcome = cli("restore", shot, "1")

    assert (outcome.exit_status, outcome.report["restored"]) == (0, "v0001")
    assert {each["check"] for each in outcome.findings(status="warning")} <= {"absolute_path", "loudness"}
    assert np.array_equal(stages.played("Curtain", outcome.report["backup"]), narrow)
    assert np.array_equal(stages.played("Curtain", shot), wide)
    assert bpy.data.images["wood.png", None].filepath == "//maps/wood.png"
    assert stages.hashes(store.folder) == stored
    frames = list((shot.parent / "blendcache_shot").iterdir())
    assert all(file.stat().st_nlink == 1 and file.stat().st_mode & 0o200 for file in (shot, *frames))


def test_a_lost_working_file_comes_back_though_a_texture_is_gone(shot, cli):
    shot.unlink()
    shutil.rmtree(shot.parent / "blendcache_shot")
    (shot.parent / "maps" / "wood.png").unlink()

    outcome = cli("restore", shot)

    assert (outcome.exit_status, outcome.report["restored"], outcome.report["backup"]) == (0, "v0002", None)
    assert outcome.findings(check="missing_file", status="warning")
    assert np.array_equal(stages.played("Curtain", shot), stages.played("Curtain", Store.beside(shot).blend("v0002")))


def test_a_damaged_version_is_not_restored(shot, cli):
    frame = sorted((shot.parent / "shot.versions/v0001/blendcache_shot").iterdir())[-1]
    frame.unlink()
    before = stages.hashes(shot.parent)

    outcome = cli("restore", shot, "v0001")

    assert outcome.exit_status == 1
    assert frame.name in outcome.findings(status="refused")[0]["cause"]
    assert stages.hashes(shot.parent) == before


def test_a_cancelled_restore_changes_nothing(shot):
    before = stages.hashes(shot.parent)
    steps = restore(shot, "v0001")
    next(progress for progress in steps if progress.fraction >= 0.4)
    assert stages.hashes(shot.parent) != before
    steps.close()
    assert stages.hashes(shot.parent) == before


def test_an_unknown_version_is_bad_input(two_versions, cli):
    outcome = cli("restore", two_versions, "../v0001")
    assert outcome.exit_status == 2
    assert "It has: v0001, v0002" in outcome.report["message"]
