"""A bake starts from the first frame whose inputs differ, and equals a whole bake to the last bit.

`Bench.bake` makes that comparison every time.
"""

import bpy
import cache_kinds
import pytest
import resumes
import stages
from resumes import Bench, curve_of, gust, windy_curtain
from stages import swing

import stagecheck
from stagecheck.cache_io.resuming import OVERLAP
from stagecheck.cli import terminal
from stagecheck.production.gate.open_scene import bake_open_scene
from stagecheck.production.gate.options import Options
from stagecheck.scene.simulations import simulations_of


def named(name):
    return bpy.data.objects[name]


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.mark.parametrize("seed", [1, 2, 5, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (3, 4, 6, 7))])
def test_random_edits_give_the_frames_of_a_whole_bake(tmp_path, seed):
    outcomes = resumes.edit_at_random(tmp_path, seed, rounds=6)
    assert any(kept for _, kept in outcomes), outcomes


def test_handle_that_reaches_back_is_felt_from_the_key_before(bench, tmp_path):
    bench.bake(shot := windy_curtain(tmp_path / "shot.blend"))
    before, key = curve_of("Ball", "location").keyframe_points[2:4]
    first_moved = int(before.co.x) + 1
    key.handle_left_type, key.handle_left = "FREE", (key.co.x - 30, 1)
    assert bench.bake(stages.save(shot)) == {"Curtain": first_moved - 1 - OVERLAP}


@pytest.mark.parametrize("first", [1, -4, 1001])
def test_longer_show_costs_only_its_new_frames(bench, tmp_path, first):
    bench.bake(shot := windy_curtain(tmp_path / "shot.blend", first, frames=16))
    bpy.context.scene.frame_end = stages.cache_of(named("Curtain")).frame_end = first + 20
    assert bench.bake(stages.save(shot)) == {"Curtain": first + 15 - OVERLAP}


@pytest.mark.parametrize("cloth", resumes.CLOTHS)
def test_cloth_of_every_sort_resumes(bench, tmp_path, cloth):
    stages.new_scene(20)
    resumes.CLOTHS[cloth]()
    bench.bake(shot := stages.save(tmp_path / "shot.blend"))
    gust(15)
    assert set(bench.bake(stages.save(shot)).values()) == {15 - OVERLAP}


def test_cloth_that_hangs_from_rigid_bodies_resumes_where_they_part(bench, tmp_path):
    stages.new_scene(20)
    stages.move(stages.puppet(), 0.2, 3, 20)
    stages.curtain(y=1).modifiers["Hook"].object.parent = named("Figure")
    bench.bake(shot := stages.save(tmp_path / "shot.blend"))
    swing(named("Rod"), "location", {15: 0, 20: 0.1}, 1)
    assert bench.bake(stages.save(shot))["Curtain"] in (15 - OVERLAP, 16 - OVERLAP)


def test_collider_from_an_imported_cache_is_read_on_every_frame(bench, tmp_path):
    def export(late_push):
        stages.new_scene(20)
        ball = stages.block("Ball", (0, -0.3, 0.5), 0.4)
        ball.shape_key_add()
        for point in (pushed := ball.shape_key_add()).data:
            point.co.y += 0.4
        for frame in range(1, 21):
            swing(pushed, "value", {frame: frame / 40 + late_push * (frame > 15)})
        bpy.ops.wm.alembic_export(filepath=str(tmp_path / "ball.abc"), as_background_job=False)

    export(0)
    stages.new_scene(20)
    bpy.ops.wm.alembic_import(filepath=str(tmp_path / "ball.abc"), as_background_job=False, set_frame_range=False)
    named("Ball").modifiers.new("Collision", "COLLISION")
    stages.curtain()
    bench.bake(shot := stages.save(tmp_path / "shot.blend"))
    export(0.05)
    assert bench.bake(shot) == {"Curtain": 15 - OVERLAP}


def shrink_and_let_go():
    """Blender leaves the springs as short as they last were, and stores that nowhere."""
    swing(named("Curtain").modifiers["Cloth"].settings, "shrink_min", {2: 0, 5: 0.2, 8: 0})


def blow_with_particles():
    settings = named(cache_kinds.particles(None)).particle_systems[0].settings
    settings.force_field_1.type = "WIND"


def hide_part_of_an_opaque_collider():
    (wall := stages.block("Wall", (0, 0.3, 0.5), 0.4)).modifiers.new("Finer", "MULTIRES")
    wall.modifiers.new("Collision", "COLLISION")
    wall.modifiers.new("Mask", "MASK")


def stretch_time():
    bpy.context.scene.render.frame_map_new = 200


@pytest.mark.parametrize(
    "set_up", [shrink_and_let_go, blow_with_particles, hide_part_of_an_opaque_collider, stretch_time]
)
def test_what_cannot_be_seen_or_stored_means_a_whole_bake(bench, tmp_path, set_up):
    stages.new_scene(20)
    stages.curtain()
    set_up()
    bench.bake(shot := stages.save(tmp_path / "shot.blend"))
    gust(17)
    assert bench.bake(stages.save(shot)) == {}


@pytest.mark.parametrize("body", ["soft body that collides", "soft body that meets itself"])
def test_soft_body_is_baked_whole(bench, tmp_path, body):
    """From some stored frames it goes another way: see `benchmarks/resume_kinds.py`."""
    stages.new_scene(20)
    resumes.SOFT_BODIES[body]()
    bench.bake(shot := stages.save(tmp_path / "shot.blend"))
    gust(17)
    assert bench.bake(stages.save(shot)) == {}


@pytest.mark.parametrize(
    "spoil", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-1] + b"x")]
)
def test_spoilt_frame_is_never_taken(bench, tmp_path, spoil):
    bench.bake(shot := windy_curtain(tmp_path / "shot.blend", frames=16))
    spoil(sorted(bench.earlier[0].folder.iterdir())[4])
    gust(14)
    assert bench.bake(stages.save(shot)) == {}


def test_commit_takes_frames_from_the_accepted_version_and_says_so(tmp_path):
    stages.new_scene(20)
    for y, name in enumerate(("Left", "Right")):
        stages.draw(stages.curtain(name, y), 3, 20, 0.1)
    stagecheck.commit(shot := stages.save(tmp_path / "shot.blend"))
    gust(15)
    report = stagecheck.commit(stages.save(shot))
    assert report.details["kept"] == {name: {"first": 1, "last": 12, "origin": "v0001"} for name in ("Left", "Right")}
    assert "Kept frames 1-12 of Left from v0001" in terminal.describe(report)
    bpy.ops.wm.open_mainfile(filepath=str(stagecheck.Store.beside(shot).blend("v0002")))
    assert resumes.files_of(simulations_of(bpy.context.scene)) == resumes.whole_bake(shot, tmp_path / "whole")


@pytest.mark.slow
def test_bake_button_takes_frames_from_the_working_cache(addon, tmp_path, monkeypatch):
    monkeypatch.setenv("STAGECHECK_CACHE_MB", "0")
    shot = windy_curtain(tmp_path / "shot.blend", first=-4, frames=24)
    bpy.ops.stagecheck.bake()
    gust(15)
    report = stagecheck.finish(bake_open_scene(Options()))
    assert report.details["kept"] == {"Curtain": {"first": -4, "last": 12, "origin": "the working cache"}}
    files = resumes.files_of(simulations_of(bpy.context.scene))
    assert files == resumes.whole_bake(stages.save(shot), tmp_path / "whole")
