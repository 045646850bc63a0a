"""Replay and finite see every point, and a sample is never called passed."""

import math
from contextlib import contextmanager
from dataclasses import replace

import bmesh
import bpy
import cache_kinds as kinds
import pytest
from stages import add, block, judged, mesh, move, new_scene

from stagecheck import finish
from stagecheck.checks import geometry, replay
from stagecheck.checks.trace import Trace
from stagecheck.core.limits import Limits
from stagecheck.scene.recorder import record


@pytest.fixture
def recorded(tmp_path_factory):
    return lambda: finish(record(bpy.context.scene, replay.TRACKS, tmp_path_factory.mktemp("recording")))


def sheet():
    """A grid with a raised corner, so that its other vertices can rise inside its box."""
    grid = add("Sheet", mesh(bmesh.ops.create_grid, x_segments=9, y_segments=9, size=1))
    grid.data.vertices[0].co.z = 1
    grid.scale = (2, 2, 2)
    return grid


def dent(grid, frame, metres):
    """One inner vertex rises, on one frame."""
    grid.shape_key_add(name="Basis")
    key = grid.shape_key_add(name="Dent")
    key.data[45].co.z = metres
    for at, key.value in ((frame - 1, 0), (frame, 1), (frame + 1, 0)):
        key.keyframe_insert("value", frame=at)


@contextmanager
def handling(handler):
    bpy.app.handlers.frame_change_pre.append(handler)
    try:
        yield
    finally:
        bpy.app.handlers.frame_change_pre.remove(handler)


def verdicts(found, recording):
    return {each.subject: each for each in replay.findings_of([found], recording, Limits())}


@pytest.mark.parametrize(("metres", "status"), [(0.01, "refused"), (1e-5, "passed")])
def test_one_vertex_inside_the_box_on_one_frame_is_measured(recorded, metres, status):
    new_scene(8)
    move(grid := sheet(), 1, 1, 8)
    before = recorded()
    dent(grid, 5, metres)
    finding = verdicts(replay.differences(before, after := recorded()), after)["Sheet"]
    assert (finding.status, finding.frame, finding.measured) == (status, 5, pytest.approx(2000 * metres, rel=0.01))


def test_handler_that_dents_a_plain_mesh_for_a_while_is_seen(recorded):
    new_scene(8)
    grid = sheet()
    with handling(lambda scene, *_: setattr(grid.data.vertices[45].co, "z", 0.1 * (scene.frame_current == 4))):
        scripted = recorded()
    assert replay.differences(scripted, recorded())["Sheet"] == replay.Difference(pytest.approx(200), 4)


def test_reading_only_what_blender_evaluates_anew_changes_no_hash(recorded):
    new_scene(6)
    dent(sheet(), 3, 0.1)
    block("Waving").modifiers.new("Wave", "WAVE")
    move(cutter := block("Cutter"), 0.1, 1, 6)
    block("Cut").modifiers.new("Boolean", "BOOLEAN").object = cutter
    add("Twin", cutter.data).modifiers.new("Bevel", "BEVEL")
    add("Plain twin", cutter.data)
    bpy.ops.object.text_add()
    with handling(lambda *_: None):
        everything = recorded()
    assert geometry.shape_hashes(recorded()) == geometry.shape_hashes(everything)
    assert geometry.reshaped(everything) == {"Sheet", "Waving", "Cut"}


def test_object_in_edit_mode_has_its_points_and_is_no_difference(recorded):
    new_scene(3)
    sheet().modifiers.new("Wave", "WAVE").show_in_editmode = False
    bpy.context.object.modifiers["Wave"].height = 0.1
    before = recorded()
    bpy.ops.object.mode_set(mode="EDIT")
    editing = recorded()
    assert next(geometry.entries(editing))["count"].tolist() == [100]
    assert not list(replay._shape_differences(before, editing, ()))


def test_every_particle_and_every_key_of_hair_is_recorded(recorded, tmp_path):
    new_scene(3)
    bpy.data.objects[kinds.hair(tmp_path)].particle_systems[0].settings.count = 600
    sparks = bpy.data.objects[kinds.particles(tmp_path)].particle_systems[0].settings
    sparks.count, sparks.frame_end = 3000, 1
    recording = recorded()
    shapes = [each for each in geometry.shapes_of(recording) if each.kind == geometry.CACHE]
    *_, last = geometry.followed(recording, shapes)
    assert [each.count for each in last] == [600 * 6, 3000]


def test_points_that_were_not_kept_are_not_passed(recorded, monkeypatch):
    monkeypatch.setattr(geometry, "_MOST_BYTES", 0)
    new_scene(8)
    move(grid := sheet(), 1, 1, 8)
    before = recorded()
    assert verdicts(replay.differences(before, recorded()), before)["Sheet"].status == "passed"
    dent(grid, 5, 0.01)
    assert verdicts(replay.differences(before, recorded()), before)["Sheet"].status == "not_measured"


def test_trace_passes_by_its_hashes_and_never_by_its_sample(recorded, tmp_path):
    new_scene(8)
    move(grid := sheet(), 1, 1, 8)
    Trace.of(recorded()).save(tmp_path / "trace.npz")
    kept = Trace.load(tmp_path / "trace.npz")

    def status(trace):
        return verdicts(trace.differences(Trace.of(now := recorded())), now)["Sheet"].status

    assert (status(kept), status(replace(kept, hashes={}))) == ("passed", "not_measured")
    dent(grid, 5, 0.01)
    assert status(kept) == "not_measured"
    grid.location.y = 0.001
    assert status(kept) == "refused"


def test_one_vertex_that_is_no_number_is_refused_but_not_in_a_version_accepted_earlier():
    new_scene(3)
    sheet().data.vertices[45].co.z = math.nan
    assert judged("finite")["Sheet"].status == "refused"
    assert "Sheet" not in judged("finite", Limits(edition=1))
