"""Losses that leave most of a cache in place, and files that no render needs."""

import shutil
import time

import bmesh
import bpy
import pytest
from stages import add, bake_by_hand, block, judged, mesh, new_scene, played, save

from stagecheck import finish
from stagecheck.cache_io.baking import bake
from stagecheck.scene.simulations import simulations_of


def state(subject):
    return judged("cache_state")[subject]


def test_particle_frame_lost_after_the_first_particle_has_died(tmp_path):
    new_scene(40)
    emitter = block("Sparks")
    system = emitter.modifiers.new("Sparks", "PARTICLE_SYSTEM").particle_system
    system.settings.count, system.settings.frame_end, system.settings.lifetime = 3, 30, 4
    save(tmp_path / "shot.blend")
    system.point_cache.use_disk_cache = True
    bake_by_hand()
    assert state("Sparks").status == "passed"  # although on many frames none is alive
    next(tmp_path.glob("blendcache_shot/*_000022_*")).unlink()
    assert (state("Sparks").status, state("Sparks").frame) == ("refused", 22)


def test_emitter_that_starts_after_the_show_counts_once_the_show_reaches_it():
    scene = new_scene(10)
    for name, start in (("Early", 2), ("Late", 15)):
        settings = block(name).modifiers.new("Sparks", "PARTICLE_SYSTEM").particle_system.settings
        settings.count, settings.frame_start, settings.frame_end = 3, start, start + 2
    bake_by_hand()
    assert {name: each.status for name, each in judged("cache_state").items()} == {"Early": "passed"}
    scene.frame_end = 20
    assert state("Early").status in ("warning", "refused")
    assert state("Late").status in ("warning", "refused")


def test_emitters_that_start_apart_are_baked_whole(tmp_path):
    scene = new_scene(16)
    for name, start in (("First", 3), ("Second", 6)):
        settings = block(name).modifiers.new("Sparks", "PARTICLE_SYSTEM").particle_system.settings
        settings.count, settings.frame_start, settings.frame_end, settings.lifetime = 20, start, start + 4, 4
    scene.frame_set(1)
    save(tmp_path / "shot.blend")
    finish(bake(scene, simulations_of(scene)))
    assert {each.status for each in judged("cache_state").values()} == {"passed"}


def test_alembic_sequence_that_starts_late_or_ends_early_warns_and_one_that_skips_is_refused(tmp_path):
    new_scene(8)
    add("Flag", mesh(bmesh.ops.create_grid, x_segments=4, y_segments=4, size=1)).modifiers.new("Wave", "WAVE")
    for frame in range(3, 9):
        path = str(tmp_path / f"take2_flag.{frame:03d}.abc")
        bpy.ops.wm.alembic_export(filepath=path, start=frame, end=frame, as_background_job=False)
    scene = new_scene(8)
    bpy.ops.wm.alembic_import(filepath=path, is_sequence=True, set_frame_range=False, as_background_job=False)
    save(tmp_path / "shot.blend")
    assert (state("Flag").status, state("Flag").details["frames"]) == ("warning", 6)
    scene.frame_start = 3
    assert (state("Flag").status, state("Flag").details["frames"]) == ("passed", 6)
    scene.frame_end = 12
    assert (state("Flag").status, state("Flag").frame) == ("warning", 8)
    (tmp_path / "take2_flag.005.abc").unlink()
    assert (state("Flag").status, state("Flag").frame) == ("refused", 5)


@pytest.fixture
def ocean(tmp_path):
    """A saved shot with a baked ocean. Its bake is a job, which only a window marks as done: here a byte does."""
    new_scene(3)
    waves = block("Sea").modifiers.new("Ocean", "OCEAN")
    waves.resolution = waves.viewport_resolution = 6
    waves.frame_end, waves.filepath, waves.spray_layer_name = 3, "//waves", "before the flag"
    shot = tmp_path / "shot.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(shot), compress=False)
    bpy.ops.object.ocean_bake(modifier="Ocean")
    deadline = time.monotonic() + 60
    while not (tmp_path / "waves" / "disp_0003.exr").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    new_scene()  # waits for the job
    content = bytearray(shot.read_bytes())
    content[content.index(b"before the flag") + 68] = 1
    shot.write_bytes(content)
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    assert bpy.data.objects["Sea"].modifiers["Ocean"].is_cached
    return shot


def test_ocean_frame_that_is_cut_or_lost(ocean):
    assert state("Sea").status == "passed"
    frame = ocean.parent / "waves" / "disp_0002.exr"
    whole = frame.read_bytes()
    for length in (0, 20, len(whole) // 2, len(whole) - 1):
        frame.write_bytes(whole[:length])
        assert (state("Sea").status, state("Sea").frame) == ("refused", 2)
    frame.unlink()
    assert "frame 2 is missing" in state("Sea").cause


def test_ocean_goes_into_the_version(cli, ocean):
    waves = played("Sea")
    assert cli("commit", ocean).exit_status == 0
    shutil.rmtree(ocean.parent / "waves")
    assert (played("Sea", cli("head", ocean).report["path"]) == waves).all()


def test_lost_reference_picture_is_refused_only_once_a_render_needs_it(tmp_path):
    scene = new_scene(2)
    picture = bpy.data.images.new("Sketch", 1, 1)
    picture.source, picture.filepath = "FILE", "//sketch.png"
    guide = add("Guide")
    guide.empty_display_type, guide.data = "IMAGE", picture
    scene.camera.data.background_images.new().image = picture
    save(tmp_path / "shot.blend")
    assert judged("missing_file")["Sketch"].status == "warning"

    bumps = block("Wall").modifiers.new("Bumps", "DISPLACE")
    bumps.texture = bpy.data.textures.new("Bumps", "IMAGE")
    bumps.texture.image = picture
    assert judged("missing_file")["Sketch"].status == "refused"
