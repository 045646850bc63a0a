"""Faults that people have reported in public, each rebuilt small: first seen in plain Blender, then judged."""

import shutil

import bmesh
import bpy
import numpy as np
import pytest
from stages import (
    add,
    bake_by_hand,
    baked_curtain,
    block,
    body,
    cache_of,
    curtain,
    draw,
    hashes,
    judged,
    mesh,
    move,
    new_scene,
    played,
    puppet,
    save,
)

from stagecheck.cache_io.kinds.rigid_body import pose_before_forming


def shown(name, frame):
    """(vertices, 3) after a jump to this frame, which is all that a farm's machine does."""
    bpy.context.scene.frame_set(frame)
    evaluated = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices])


def reopen(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))


def accepted(cli, shot, *flags):
    outcome = cli("commit", shot, *flags)
    assert outcome.exit_status == 0, outcome.report
    return cli("head", shot).report["path"]


def test_scene_sent_without_its_cache_folder(tmp_path):
    """https://github.com/indyjo/bitwrk/issues/151: a farm's workers got the .blend, and none of its .bphys files."""
    at_home = played("Curtain", baked_curtain(tmp_path / "home" / "shot.blend"))
    assert judged("cache_state")["Curtain"].status == "passed"

    assert abs(played("Curtain", shutil.copy(bpy.data.filepath, tmp_path)) - at_home).max() > 0.1
    assert cache_of(bpy.data.objects["Curtain"]).is_baked
    finding = judged("cache_state")["Curtain"]
    assert (finding.status, finding.measured) == ("refused", 24)


def test_fluid_whose_bake_stayed_on_another_machine(cli, tmp_path):
    """https://github.com/LogicReinc/LogicReinc.BlendFarm/issues/58: baked water was absent on the render nodes."""
    new_scene(6)
    fluid = block("Pool", size=2).modifiers.new("Fluid", "FLUID")
    fluid.show_viewport = False  # evaluating a liquid would abort the bpy module, so it is on only in the file
    fluid.fluid_type = "DOMAIN"
    domain = fluid.domain_settings
    domain.domain_type, domain.cache_type, domain.cache_frame_end = "LIQUID", "ALL", 6
    domain.cache_directory, domain.has_cache_baked_data = str(tmp_path / "elsewhere"), True
    bpy.app.handlers.save_pre.append(lambda *_: setattr(fluid, "show_viewport", True))
    bpy.app.handlers.save_post.append(lambda *_: setattr(fluid, "show_viewport", False))
    shot = save(tmp_path / "shot.blend")
    new_scene()
    shutil.rmtree(tmp_path / "elsewhere", ignore_errors=True)

    [finding] = cli("commit", shot).findings(status="refused")
    assert (finding["check"], finding["subject"], finding["measured"]) == ("cache_state", "Pool", 6)

    assert cli("view", shot).exit_status == 0  # it renders, which evaluates the domain anew
    assert cli("hold", shot, "-o", tmp_path / "copy.blend").exit_status == 0
    with bpy.data.libraries.load(str(tmp_path / "copy.blend")) as (_, appended):
        appended.objects = ["Pool"]
    assert appended.objects[0].modifiers["Fluid"].show_viewport
    new_scene()


def test_linked_cloth_whose_frames_lie_beside_the_shot(cli, tmp_path):
    """https://github.com/jamesyonan/brenda/issues/34: opening a shot erased the frames of its linked cloth."""
    new_scene()
    sheet = curtain()
    draw(sheet, 4, 20)
    library = save(tmp_path / "library.blend")
    cache_of(sheet).use_disk_cache, cache_of(sheet).use_library_path = True, False
    save(library)
    scene = new_scene()
    with bpy.data.libraries.load(str(library), link=True) as (held, linked):
        linked.objects = [name for name in held.objects if "Curtain" in name]
    for each in linked.objects:
        scene.collection.objects.link(each)
    shot = save(tmp_path / "shot.blend")
    bake_by_hand()
    save(shot)
    before = hashes(tmp_path)
    assert sum(path.parent.name == "blendcache_shot" for path in before) == 24

    [finding] = cli("validate", shot).findings(check="cache_state", stage="live")
    assert finding["status"] == "not_measured"
    assert "library" in finding["cause"]
    assert hashes(tmp_path) == before


def test_shot_made_longer_than_its_cache():
    """https://github.com/12funkeys/rigid_bodys_gen/issues/3: swinging hair stopped dead where the shot used to end."""
    scene = new_scene(12)
    body("Lock")
    scene.frame_end = 20
    bake_by_hand()
    heights = played("Lock")[:, 0, 2]
    assert heights[10] > heights[11] == heights[19]
    finding = judged("cache_state")["Rigid Body World"]
    assert (finding.status, finding.frame) == ("warning", 12)


def test_bodies_that_play_their_old_settings(cli, tmp_path):
    """https://github.com/MMD-Blender/blender_mmd_tools/issues/232: new rigid-body settings changed nothing."""
    new_scene()
    skirt = body("Skirt")
    bake_by_hand()
    old = played("Skirt")
    skirt.rigid_body.linear_damping = 0.9
    shot = save(tmp_path / "shot.blend")
    assert np.array_equal(played("Skirt", shot), old)

    [finding] = cli("commit", shot).findings(status="refused")
    assert (finding["check"], finding["subject"]) == ("stale_bake", "Rigid Body World")
    assert played("Skirt", accepted(cli, shot, "--repair"))[-1, 0, 2] > old[-1, 0, 2] + 1


def test_pose_changed_after_baking():
    """https://github.com/sugiany/blender_mmd_tools/issues/38: a skirt stayed where the figure had been."""
    new_scene()
    rod = puppet()
    bake_by_hand()
    assert judged("joint_gap")["Hip"].status == "passed"
    move(rod, 0.2, 4, 20)
    assert (played("Rod") - played("Figure"))[-1, 0, 0] == pytest.approx(0.2, abs=0.001)
    finding = judged("joint_gap")["Hip"]
    assert (finding.status, finding.measured) == ("refused", pytest.approx(200, abs=1))


def test_playback_that_begins_in_the_middle(cli, tmp_path):
    """https://github.com/powroupi/blender_mmd_tools/issues/102: unbaked bodies froze unless played from the start."""
    new_scene()
    body("Lock")
    shot = save(tmp_path / "shot.blend")
    in_order = played("Lock")[17]
    reopen(shot)
    assert abs(shown("Lock", 18) - in_order).max() > 1

    reopen(accepted(cli, shot))
    assert shown("Lock", 18) == pytest.approx(in_order, abs=1e-5)


def test_joints_built_in_the_middle_of_a_movement():
    """https://github.com/powroupi/blender_mmd_tools/issues/49: bodies joined to moving bones came out askew."""
    scene = new_scene()
    move(puppet(), 0.46, 1, 24)
    pose_before_forming(scene, 2)  # as happens by itself on an idle machine
    for frame in range(2, 25):
        scene.frame_set(frame)
    assert (played("Rod") - played("Figure"))[-1, 0, 0] > 0.015
    finding = judged("held_frame")["Rod"]
    assert (finding.status, finding.measured) == ("refused", pytest.approx(20, abs=0.01))


def test_bake_that_stopped_after_a_few_frames():
    """https://github.com/rlguy/Blender-FLIP-Fluids/issues/409: Blender's bake ended early, and gave no error."""
    scene = new_scene()
    body("Stone")
    cache = scene.rigidbody_world.point_cache
    for frame in range(1, 6):
        scene.frame_set(frame)
    with bpy.context.temp_override(point_cache=cache):
        bpy.ops.ptcache.bake_from_cache()
    assert cache.is_baked
    [finding] = judged("cache_state").values()
    assert (finding.status, finding.frame, finding.measured) == ("refused", 6, 19)


def test_time_stretched_to_twice_the_frames(cli, tmp_path):
    """https://github.com/MMD-Blender/blender_mmd_tools/issues/36: bodies flickered with Time Stretching at 100:200."""
    scene = new_scene(12)
    body("Lock")
    plain = played("Lock")[:, 0, 2]
    scene.render.frame_map_new, scene.frame_start, scene.frame_end = 200, 2, 24
    scene.rigidbody_world.point_cache.frame_step = 1  # outdates the frames just played
    shot = save(tmp_path / "shot.blend")

    stretched = played("Lock", accepted(cli, shot))[:, 0, 2]
    assert stretched[::2] == pytest.approx(plain, abs=1e-4)
    assert (np.diff(stretched) <= 0).all()


def test_painted_waves_appended_to_another_file(tmp_path):
    """https://github.com/DLR-RM/BlenderProc/issues/251: baked Dynamic Paint waves were gone in another file."""
    new_scene(12)
    sea = add("Sea", mesh(bmesh.ops.create_grid, x_segments=12, y_segments=12, size=1))
    sea.modifiers.new("Canvas", "DYNAMIC_PAINT")
    bpy.ops.dpaint.type_toggle(type="CANVAS")
    surface = sea.modifiers["Canvas"].canvas_settings.canvas_surfaces[0]
    surface.surface_type, surface.frame_end = "WAVE", 12
    boat = block("Boat", (0, 0, 0.1), size=0.5)
    boat.modifiers.new("Brush", "DYNAMIC_PAINT").ui_type = "BRUSH"
    bpy.ops.dpaint.type_toggle(type="BRUSH")
    move(boat, 0.5, 1, 12)
    source = save(tmp_path / "sea.blend")
    bake_by_hand()
    save(source)
    assert np.ptp(shown("Sea", 10)[:, 2]) > 0.01
    assert judged("cache_state")["Sea"].status == "passed"

    scene = new_scene(12)
    save(tmp_path / "shot.blend")
    with bpy.data.libraries.load(str(source)) as (_, appended):
        appended.objects = ["Sea"]
    scene.collection.objects.link(appended.objects[0])
    assert np.ptp(shown("Sea", 10)[:, 2]) == 0
    assert judged("cache_state")["Sea"].status == "refused"


def test_alembic_modifier_that_names_no_object_of_its_file(tmp_path):
    """https://github.com/ynput/ayon-blender/pull/52: an update left the cache modifier's object path empty."""
    new_scene(6)
    add("Flag", mesh(bmesh.ops.create_grid, x_segments=4, y_segments=4, size=1)).modifiers.new("Wave", "WAVE")
    bpy.ops.wm.alembic_export(filepath=str(tmp_path / "flag.abc"), as_background_job=False)
    new_scene(6)
    bpy.ops.wm.alembic_import(filepath=str(tmp_path / "flag.abc"), as_background_job=False)
    shot = save(tmp_path / "shot.blend")
    assert np.ptp(played("Flag"), axis=0).max() > 0.01
    assert judged("cache_state")["Flag"].status == "passed"

    for path in ("", "/Banner/Mesh"):
        bpy.data.objects["Flag"].modifiers[0].object_path = path
        assert np.ptp(played("Flag", save(shot)), axis=0).max() == 0
        assert judged("cache_state")["Flag"].status == "refused"


def test_free_all_bakes_takes_the_cloth_too(cli, tmp_path):
    """https://github.com/u3dreal/molecular-plus/issues/30: freeing the particles' bake freed the cloth's as well."""
    shot = baked_curtain(tmp_path / "shot.blend")
    baked = played("Curtain")[17]
    bpy.ops.ptcache.free_bake_all()
    assert "is not baked" in judged("cache_state")["Curtain"].cause

    reopen(accepted(cli, save(shot)))
    assert cache_of(bpy.data.objects["Curtain"]).is_baked
    assert shown("Curtain", 18) == pytest.approx(baked, abs=1e-5)
