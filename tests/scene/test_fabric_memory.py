"""Figures that are recalled are those that measuring gives."""

import bpy
import garments
import numpy as np
import pytest
import stages

from stagecheck import finish
from stagecheck.checks.catalogue import judge, needed_tracks
from stagecheck.core.limits import Limits
from stagecheck.production.gate.jobs import record_exposed
from stagecheck.scene.fabric.contact import Contact

CHECKS = ["cloth_collision", "self_collision", "cloth_stretch"]


@pytest.fixture
def judged(tmp_path, monkeypatch):
    """A baked kick. Gives the findings and arrays of a run, and on how many frames it looked for crossings."""
    garment = garments.walker(frames=8)
    garment.skirt.modifiers["Cloth"].settings.quality = 2
    garments.kick(garment.rig, 13, frames=1)
    stages.save(tmp_path / "shot.blend")
    stages.bake_by_hand()
    searches, crossing, runs = [], Contact.crossing, iter(range(9))
    monkeypatch.setattr(Contact, "crossing", lambda *arguments: searches.append(1) or crossing(*arguments))

    def run(figures):
        searches.clear()
        work, tracks = tmp_path / str(next(runs)), needed_tracks(CHECKS)
        recording = finish(record_exposed(bpy.context.scene, tracks, work, "reopened", work, figures=figures))
        arrays = [np.array(recording.array("rendered_fabric", key)).tolist() for key in ("depth", "stretch")]
        return (judge(recording, Limits(), CHECKS), arrays), len(searches) // 2

    return run


def move_the_camera():
    bpy.context.scene.camera.location *= 3


def shift_the_body_late():
    stages.move(bpy.data.objects["Body"], 0.1, 14, 16, path="delta_location", index=0)


def exempt_the_gown():
    gown = bpy.data.objects["Gown"]
    gown.vertex_groups.new(name="stagecheck exempt").add(range(len(gown.data.vertices) // 2), 1, "REPLACE")


@pytest.mark.parametrize(
    ("edit", "saves"), [(move_the_camera, True), (shift_the_body_late, True), (exempt_the_gown, False)]
)
def test_an_edit_gets_the_findings_of_a_run_that_recalls_nothing(judged, tmp_path, edit, saves):
    before, everything = judged(tmp_path / "figures.json")
    edit()
    recalled, searched = judged(tmp_path / "figures.json")
    assert recalled == judged(None)[0] != before
    assert (searched < everything) == saves


def test_a_damaged_file_counts_as_none(judged, tmp_path):
    (tmp_path / "figures.json").write_text('{"format": 1, "figures": {"00": [1]}}')
    assert judged(tmp_path / "figures.json") == judged(None)
