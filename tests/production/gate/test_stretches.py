"""A bake is checked in stretches, side by side. The first wrong frame is named, and the repair starts there."""

import bpy
import pytest
import resumes
import stages

import stagecheck
from stagecheck.cache_io.resuming import OVERLAP
from stagecheck.scene.simulations import simulations_of


def staleness(report):
    return next(each for each in report.findings if each.check == "stale_bake")


def test_late_edit_is_named_by_its_first_frame_and_repaired_from_there(tmp_path):
    shot = stages.baked_curtain(tmp_path / "shot.blend")
    resumes.gust(15)
    found = staleness(stagecheck.validate(stages.save(shot)))
    assert (found.status, found.details["first_wrong_frame"]) == ("refused", 16)
    assert "It is wrong from frame 16" in found.cause

    report = stagecheck.commit(shot, repair=True)
    assert report.details["kept"]["Curtain"]["last"] == 15 - OVERLAP
    bpy.ops.wm.open_mainfile(filepath=str(stagecheck.Store.beside(shot).blend(report.version)))
    assert resumes.files_of(simulations_of(bpy.context.scene)) == resumes.whole_bake(shot, tmp_path / "whole")


@pytest.mark.slow
def test_second_stretch_is_checked_in_another_process(tmp_path, monkeypatch):
    monkeypatch.setenv("STAGECHECK_THREADS", "2")
    report = stagecheck.commit(shot := resumes.wide_curtain(tmp_path / "shot.blend"))
    assert (staleness(report).status, staleness(report).measured) == ("passed", 0)
    assert list(tmp_path.glob("*.versions/v0001/logs/stretch-*"))

    frames = sorted(tmp_path.glob("blendcache_shot/*"))
    frames[99].write_bytes(frames[60].read_bytes())
    found = staleness(stagecheck.validate(shot))
    assert (found.status, found.details["first_wrong_frame"]) == ("refused", 100)
