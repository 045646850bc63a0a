"""Healthy scenes, built the way productions build them, commit; and their versions play what was baked."""

import shutil

import bpy
import cache_kinds as kinds
import numpy as np
import pytest
from stages import bake_by_hand, baked_curtain, cache_of, curtain, draw, hashes, move, new_scene, played, puppet, save

import stagecheck


def committed(shot):
    report = stagecheck.commit(shot)
    assert report.version, [each.cause for each in report.refusals]
    states = {each.subject: each.status for each in report.findings if each.check == "cache_state"}
    return states, stagecheck.Store.beside(shot).blend(report.version)


def into_collection(name, *objects):
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    for each in objects:
        bpy.context.scene.collection.objects.unlink(each)
        collection.objects.link(each)
    return collection


def hem_travel(name, path=None):
    return np.ptp(played(name, path)[:, 0, 0])


def library(path, baked):
    baked_curtain(path, 2, 9) if baked else (new_scene(), draw(curtain(), 2, 9))
    sheet = bpy.data.objects["Curtain"]
    into_collection("Drapes", sheet, sheet.modifiers["Hook"].object)
    save(path)
    new_scene()
    shot = save(path.parent.parent / "shot.blend")
    with bpy.data.libraries.load(str(path), link=True, relative=True) as (_, wanted):
        wanted.collections = ["Drapes"]
    return shot, wanted.collections[0]


@pytest.mark.parametrize("baked", [True, False])
def test_linked_instance_plays_its_librarys_bake_and_leaves_the_library_alone(tmp_path, baked):
    shot, drapes = library(tmp_path / "assets" / "set.blend", baked)
    instance = bpy.data.objects.new("Set", None)
    instance.instance_type, instance.instance_collection = "COLLECTION", drapes
    bpy.context.scene.collection.objects.link(instance)
    before = hashes(tmp_path / "assets")
    report = stagecheck.commit(save(shot))
    [state] = {each.status for each in report.findings if each.check == "cache_state"}
    assert state == ("passed" if baked else "not_measured")
    assert {each.check for each in report.refusals} == (set() if baked else {"render_jump"})
    assert hashes(tmp_path / "assets") == before
    if baked:
        assert hem_travel("Curtain", stagecheck.Store.beside(shot).blend(report.version)) > 0.3
        next(tmp_path.glob("assets/blendcache_set/*_000007_*")).unlink()
        assert stagecheck.validate(shot).refusals[0].frame == 7


def test_override_is_baked_into_the_version(tmp_path):
    shot, drapes = library(tmp_path / "assets" / "set.blend", baked=False)
    drapes.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer, do_fully_editable=True)
    before = hashes(tmp_path / "assets")
    states, accepted = committed(save(shot))
    assert states == {"Curtain": "passed"}
    assert hashes(tmp_path / "assets") == before
    assert len(list(accepted.parent.glob("blendcache_shot/*"))) == 24
    assert hem_travel("Curtain", accepted) > 0.3


def test_what_renders_is_baked_although_the_viewport_hides_it(tmp_path):
    scene = new_scene()
    sheets = {name: curtain(name, y) for y, name in enumerate(("Object", "Modifier", "Layer", "Unused"))}
    sheets["Object"].hide_viewport = True
    sheets["Modifier"].modifiers["Cloth"].show_viewport = False
    for name in ("Layer", "Unused"):
        into_collection(name, sheets[name])
    other = scene.view_layers.new("Background")
    for layer, name in ((bpy.context.view_layer, "Layer"), (bpy.context.view_layer, "Unused"), (other, "Unused")):
        layer.layer_collection.children[name].exclude = True
    second = bpy.data.scenes.new("Second")
    second.collection.objects.link(sheets["Unused"].copy())

    states, accepted = committed(save(tmp_path / "shot.blend"))
    assert states == {
        **dict.fromkeys(("Object", "Modifier", "Layer"), "passed"),
        **dict.fromkeys(("Unused", "Second/Unused.001"), "not_measured"),
    }
    bpy.ops.wm.open_mainfile(filepath=str(accepted))
    assert bpy.data.objects["Object"].hide_viewport
    assert bpy.context.view_layer.layer_collection.children["Layer"].exclude


def test_external_compressed_and_several_caches_on_one_object(tmp_path):
    baked_curtain(tmp_path / "source" / "shot.blend", 2, 9)
    new_scene()
    shot = save(tmp_path / "shot.blend")
    draw(sheet := curtain(), 2, 9)
    cache = cache_of(sheet)
    cache.name, cache.use_external, cache.index = b"Curtain".hex().upper(), True, 0
    cache.filepath = "//source/blendcache_shot"
    jelly = bpy.data.objects[kinds.soft_body(tmp_path)]
    jelly.modifiers.new("Sparks", "PARTICLE_SYSTEM").particle_system.point_cache.use_disk_cache = True
    if hasattr(cache, "compression"):  # Blender 5 always compresses
        jelly.particle_systems[0].point_cache.compression, jelly.modifiers[0].point_cache.compression = "LIGHT", "HEAVY"
    jelly.particle_systems[0].settings.frame_end = 10

    states, accepted = committed(save(shot))
    assert states == dict.fromkeys(("Curtain", "Jelly", "Jelly/Sparks"), "passed")
    shutil.rmtree(tmp_path / "source")
    assert hem_travel("Curtain", accepted) > 0.3


@pytest.mark.parametrize(("cache_start", "show_start", "stretch"), [(-10, 1, 1), (500_000, 500_010, 1), (1, 1, 2)])
def test_pre_roll_late_starts_and_time_stretching(tmp_path, cache_start, show_start, stretch):
    scene = new_scene(show_start + 23)
    scene.frame_start = show_start
    move(puppet(), 0.1, show_start + 3, show_start + 11)
    sheet = curtain(y=1)
    for cache in (cache_of(sheet), scene.rigidbody_world.point_cache):
        cache.frame_start = cache_start
    if stretch == 1:
        draw(sheet, show_start + 2, show_start + 9)
    else:
        bpy.data.objects.remove(bpy.data.objects["Hip"])
    scene.render.frame_map_new = 100 * stretch
    report = stagecheck.commit(save(tmp_path / "shot.blend"))
    assert {each.status for each in report.findings if each.check == "cache_state"} == {"passed"}
    # A farm misreads rigid bodies that start before frame 0, as tests/checks/test_render.py shows in plain Blender.
    assert [(each.check, each.subject) for each in report.refusals] == [("render_jump", "Figure")] * (cache_start < 0)


def test_pre_roll_that_blender_loses_on_reopening_is_kept(tmp_path):
    new_scene()
    shot = save(tmp_path / "shot.blend")
    draw(sheet := curtain(), 2, 9)
    cache_of(sheet).frame_start, cache_of(sheet).use_disk_cache = -10, True
    bake_by_hand()
    wanted = played("Curtain")
    assert hem_travel("Curtain", save(shot)) == 0

    report = stagecheck.commit(shot, repair=True)
    assert (report.version, report.details["repairs"]) == ("v0001", [])
    stagecheck.bake(stagecheck.Store.beside(shot).blend("v0001"), again := tmp_path / "again.blend")
    np.testing.assert_allclose(played("Curtain", again), wanted, atol=1e-6)


@pytest.mark.parametrize("name", ["幕 één.v2", "n" * 63])
def test_odd_names_in_a_linked_folder_commit_and_verify_after_a_move(tmp_path, name):
    new_scene()
    draw(sheet := curtain(), 2, 9)
    sheet.name = name
    kinds.mesh_cache(project := save(tmp_path / "real" / "x.blend").parent)
    bpy.data.objects["Take"].modifiers[0].filepath = "//.\\take.pc2"
    save(project / "x.blend").rename(project / "Scène 1.2 幕.BLEND")
    (tmp_path / "link").symlink_to(project)

    states, _ = committed(tmp_path / "link" / "Scène 1.2 幕.BLEND")
    assert states == {name: "passed", "Take": "passed"}
    moved = project.rename(tmp_path / "moved")
    assert stagecheck.verify(moved / "Scène 1.2 幕.BLEND").status == "passed"


def test_renamed_object_loses_its_frames_and_is_refused(tmp_path):
    shot = baked_curtain(tmp_path / "shot.blend")
    bpy.data.objects["Curtain"].name = "Tabs"
    assert [(each.check, each.subject) for each in stagecheck.validate(save(shot)).refusals] == [
        ("cache_state", "Tabs")
    ]
