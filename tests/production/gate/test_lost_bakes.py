"""After a refusal, a cancel or a kill, the next bake carries on from the frames that were done."""

import os
import random
from contextlib import closing

import bpy
import pytest
import resumes
import stages
from crashes import command, is_sound, kill, litter, until
from resumes import Bench, gust, windy_curtain

import stagecheck
from stagecheck.cache_io.resuming import OVERLAP
from stagecheck.cache_io.save_as import save_as
from stagecheck.cli import terminal
from stagecheck.scene.simulations import simulations_of


def cancelled(bench, shot, frame):
    """Returns the journal."""
    with closing(bench.steps(shot)) as steps:
        next(each for each in steps if f"frame {frame}" in each.label)
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    return next(bench.shelf.folder.glob("*.frames"), None)


@pytest.mark.windows
def test_cancelled_bake_is_carried_on(tmp_path):
    """Not the windy curtain: Wine 8 crashes in a lock of the C library when plain Blender opens that one."""
    stages.new_scene(20)
    stages.draw(stages.curtain(), 2, 20)
    cancelled(bench := Bench(tmp_path, most_mb=9), shot := stages.save(tmp_path / "shot.blend"), 14)
    assert bench.bake(shot) == {"Curtain": 14 - OVERLAP}


def test_journal_gives_only_the_frames_before_an_edit(tmp_path):
    cancelled(bench := Bench(tmp_path, most_mb=9), shot := windy_curtain(tmp_path / "shot.blend", frames=20), 18)
    gust(10)
    assert bench.bake(stages.save(shot)) == {"Curtain": 10 - OVERLAP}


@pytest.mark.parametrize("seed", range(4))
def test_torn_or_spoilt_journal_gives_only_the_frames_before_the_damage(tmp_path, seed):
    bench, shot, chance = Bench(tmp_path, 9), windy_curtain(tmp_path / "shot.blend", frames=20), random.Random(seed)
    content = bytearray((journal := cancelled(bench, shot, 18)).read_bytes())
    content[place := chance.randrange(len(content) // 2, len(content))] ^= 1
    journal.write_bytes(content[:place] if seed % 2 else content)
    assert 4 <= bench.bake(shot)["Curtain"] <= 18 * place / len(content) - OVERLAP + 1


def test_journals_stay_within_their_bound_and_the_oldest_goes(tmp_path):
    bench = Bench(tmp_path, most_mb=0.02)
    first = cancelled(bench, shot := windy_curtain(tmp_path / "shot.blend", frames=20), 8)
    bpy.data.objects["Curtain"].modifiers["Cloth"].settings.mass = 0.4
    second = cancelled(bench, stages.save(shot), 19)
    assert not first.exists() and 10_000 < second.stat().st_size <= 20_000
    assert bench.bake(shot)["Curtain"] < 19 - OVERLAP


def test_refused_bake_is_carried_on_and_its_disk_is_given_back(tmp_path, monkeypatch):
    monkeypatch.setenv("STAGECHECK_CACHE", str(tmp_path / "cache"))
    stages.new_scene(20)
    stages.draw(stages.curtain(), 3, 20, 0.1)
    (limits := tmp_path / "stagecheck.toml").write_text("[limits]\ncloth_explosion = 0.0001")
    refusal = stagecheck.commit(shot := stages.save(tmp_path / "shot.blend"))
    waiting = [*tmp_path.glob("*.versions/last-refused/**/*.*"), *tmp_path.glob("cache/frames/*.frames")]
    assert refusal.details["kept_mb"] == pytest.approx(sum(each.stat().st_size for each in waiting) / 1e6, abs=0.06)
    assert "The bake is kept for the next commit" in terminal.describe(refusal)

    limits.unlink()
    gust(15)
    report = stagecheck.commit(stages.save(shot))
    assert report.details["kept"] == {"Curtain": {"first": 1, "last": 12, "origin": "the last refused commit"}}
    assert report.version and not any(each.exists() for each in waiting)


def test_bad_bound_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("STAGECHECK_CACHE_MB", "5 GB")
    with pytest.raises(stagecheck.BadInput, match="whole number of megabytes"):
        stagecheck.validate(windy_curtain(tmp_path / "shot.blend"))


@pytest.mark.slow
@pytest.mark.posix
def test_kills_of_a_resumed_bake_harm_no_version_and_leave_no_wrong_frame(tmp_path, monkeypatch):
    """Each kill comes a random time after the journal has grown, so all of them fall in the resumed bake."""
    monkeypatch.setenv("STAGECHECK_CACHE", str(cache := tmp_path / "cache"))
    stages.new_scene(120)
    stages.draw(sheet := stages.curtain(cuts=12), 3, 120, 0.1)
    sheet.modifiers["Cloth"].settings.quality = 40
    store = stagecheck.Store.beside(shot := stages.save(tmp_path / "project" / "shot.blend"))
    assert stagecheck.commit(shot).version == "v0001"
    before, chance = stages.hashes(store.folder / "v0001"), random.Random(17)
    gust(20)
    stages.save(shot)

    def journalled():
        return sum(each.stat().st_size for each in cache.glob("frames/*.frames"))

    frame_size = next(store.folder.glob("v0001/blendcache*/*10_00.bphys")).stat().st_size
    for victim in (0, 1, 0, 1, 0):
        wanted = max(journalled(), 20 * frame_size) + chance.uniform(1, 10) * frame_size
        with command("commit", shot, temporary=tmp_path / "tmp") as process:
            until(lambda wanted=wanted: journalled() > wanted, "the journal does not grow")
            kill(process, victim)
        assert stages.hashes(store.folder / "v0001") == before and is_sound(shot)

    kept = stagecheck.commit(shot).details["kept"]["Curtain"]
    assert kept["origin"] == "an earlier run" and kept["last"] > 20 and not litter(shot.parent)
    bpy.ops.wm.open_mainfile(filepath=str(store.blend("v0002")))
    assert resumes.files_of(simulations_of(bpy.context.scene)) == resumes.whole_bake(shot, tmp_path / "whole")


@pytest.mark.windows
def test_a_scratch_copy_shares_its_frames_but_not_on_windows(tmp_path):
    stages.baked_curtain(tmp_path / "shot.blend")
    save_as(tmp_path / "scratch" / "shot.blend", linking=True)
    assert {each.stat().st_nlink for each in (tmp_path / "scratch").rglob("*.bphys")} == {1 if os.name == "nt" else 2}
