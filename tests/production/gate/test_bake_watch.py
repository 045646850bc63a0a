"""Cloth is judged while it bakes, and a long bake says what it will take."""

from contextlib import closing

import bpy
import garments
import pytest
import stages
from resumes import Bench

from stagecheck.cache_io import forecast
from stagecheck.core.errors import StagecheckError
from stagecheck.production.gate import bake_watch


def told(shot, **switches):
    """Each finding by its check and status, with the frame that was being baked when it came."""
    found = {}
    for progress in Bench(shot.parent).steps(shot, **switches):
        for finding in progress.findings:
            found[finding.check, finding.status] = finding, bpy.context.scene.frame_current
    return found


@pytest.fixture(autouse=True)
def _every_frame_at_once(monkeypatch):
    """Small scenes bake so quickly that their frames would be judged in batches."""
    monkeypatch.setattr(bake_watch, "_BATCH_SECONDS", 0)
    monkeypatch.setattr(bake_watch, "_CROSSING_SHARE", 1e9)


def torn(path):
    stages.new_scene(40)
    stages.move(stages.curtain().modifiers["Hook"].object, 1000, 10, 11, "scale")
    return stages.save(path)


def test_fault_shows_on_its_own_frame(tmp_path):
    found = told(torn(tmp_path / "shot.blend"))
    assert [(each.frame, now) for each, now in found.values()] == [(11, 11)] * 2
    assert found.keys() == {("cloth_stretch", "warning"), ("cloth_stretch", "refused")}


def test_leg_through_a_skirt_shows_before_the_bake_ends(tmp_path):
    finding, now = told(garments.kicked(tmp_path / "skirt.blend"))["cloth_collision", "warning"]
    assert finding.frame == now < bpy.context.scene.frame_end and finding.measured > finding.limit


def test_sound_cloth_raises_nothing(tmp_path):
    stages.new_scene(24)
    stages.draw(stages.curtain(), 3, 24, 0.2)
    assert told(stages.save(tmp_path / "shot.blend"), is_strict=True) == {}


def test_long_bake_says_its_time_and_disk_and_stops_if_that_cannot_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(forecast, "_SAMPLE_SECONDS", 0)
    monkeypatch.setattr(forecast, "_LONG_SECONDS", 0)
    stages.new_scene(24)
    stages.curtain()
    shot = stages.save(tmp_path / "shot.blend")
    with closing(Bench(tmp_path).steps(shot)) as steps:
        assert next(each.label for each in steps if "frame 5" in each.label).endswith(" s and 1 MB to go)")

    monkeypatch.setattr("stagecheck.core.reserves.free_disk_mb", lambda folder: 0.001)
    with pytest.raises(StagecheckError, match="free"):
        told(shot)
