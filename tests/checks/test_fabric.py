"""Crossings and stretch in the meshes that render."""

from pathlib import Path

import bmesh
import bpy
import garments
import numpy as np
import pytest
import stages
from cache_kinds import essential, needs_dynamics, node_cloth

from stagecheck import finish
from stagecheck.checks.catalogue import all_checks, judge, needed_tracks
from stagecheck.core.limits import Limits
from stagecheck.production.gate.jobs import record_exposed

CHECKS = ["cloth_collision", "self_collision", "cloth_stretch"]


@pytest.fixture
def take(tmp_path):
    """Records the open scene. Returns a subject's finding and its faces, by check."""

    def judged(subject):
        objects = set(bpy.data.objects)
        recording = finish(record_exposed(bpy.context.scene, needed_tracks(CHECKS), tmp_path, "reopened", Path()))
        assert set(bpy.data.objects) == objects
        found = {each.check: each for each in judge(recording, Limits(), CHECKS) if each.subject == subject}
        return found, {each.id: each.faces(recording, found[each.id]) for each in all_checks(found)}

    return judged


def kicked():
    garment = garments.walker(frames=8)
    garment.skirt.modifiers["Cloth"].settings.quality = 2
    garments.kick(garment.rig, 13, frames=1)
    return garment


def pinned_sheet(name="Sheet", at=(0, 0, 1), cuts=12):
    """Cloth that goes wherever its object does."""
    sheet = stages.add(name, stages.mesh(bmesh.ops.create_grid, x_segments=cuts, y_segments=cuts, size=0.5), at)
    sheet.vertex_groups.new(name="Pins").add(range(len(sheet.data.vertices)), 1, "REPLACE")
    sheet.modifiers.new("Cloth", "CLOTH").settings.vertex_group_mass = "Pins"
    return sheet


def rising_post(top=0.97):
    """It rises by 60 mm, through a sheet at 1 m."""
    post = stages.block("Post", (0.01, 0.02, top - 0.15), 0.3)
    post.modifiers.new("Collision", "COLLISION")
    stages.move(post, 0.06, 1, 3, path="delta_location", index=2)
    return post


def exempt(owner):
    owner.vertex_groups.new(name="stagecheck exempt").add(range(len(owner.data.vertices)), 1, "REPLACE")


def test_a_sound_walk_passes(take):
    garments.walker(frames=12)
    found, _ = take("Skirt")
    assert {check: each.status for check, each in found.items()} == dict.fromkeys(CHECKS, "passed")


def test_a_kick_through_the_gown_is_refused_with_its_frames_and_faces(take):
    kicked()
    found, faces = take("Skirt")
    poke = found["cloth_collision"]
    assert (poke.status, poke.details["crosses"]) == ("refused", "Body")
    assert poke.details["bad_frames"][0][0] == 13
    assert poke.details["pixels"] > 5
    gown = stages.played("Gown")[poke.frame - bpy.context.scene.frame_start]
    corners = faces["cloth_collision"].triangles.reshape(-1, 1, 3)
    assert np.linalg.norm(corners - gown, axis=-1).min(axis=1).max() < 1e-5


def test_a_body_that_is_fuller_than_its_hidden_collider_is_refused(take):
    proxy = garments.walker(frames=8, swing=30, hem=0.25).body
    hero = stages.add("Hero", proxy.data.copy())
    hero.parent = hero.modifiers.new("Armature", "ARMATURE").object = proxy.parent
    proxy.hide_render = True
    assert take("Skirt")[0]["cloth_collision"].status == "passed"
    for vertex in hero.data.vertices:
        vertex.co.y *= 2 if vertex.co.z < 0.8 else 1
    poke = take("Skirt")[0]["cloth_collision"]
    assert (poke.status, poke.details["crosses"]) == ("refused", "Hero")


@pytest.mark.parametrize("case", ["seen", "instanced", "behind a wall", "out of frame", "hidden collider", "no camera"])
def test_only_what_the_camera_sees_is_refused(take, case):
    scene = stages.new_scene(3)
    sheet, post = pinned_sheet(), rising_post()
    scene.camera.location.z, post.hide_render = 2, case == "hidden collider"
    if case == "behind a wall":
        stages.block("Wall", (0, -3, 1), 2)
    if case in ("out of frame", "instanced"):
        scene.camera.location.x = 20
    if case == "instanced":
        copy = stages.add("Copy", at=(20, 0, 0))
        copy.instance_type, copy.instance_collection = "COLLECTION", bpy.data.collections.new("Asset")
        for each in (sheet, post):
            scene.collection.objects.unlink(each)
            copy.instance_collection.objects.link(each)
    if case == "no camera":
        scene.camera = None
    poke, is_seen = take("Sheet")[0]["cloth_collision"], case in ("seen", "instanced")
    assert (poke.status, poke.frame, poke.details["bad_frames"]) == ("refused" if is_seen else "warning", 3, [[3, 3]])
    assert poke.measured == pytest.approx(30, abs=0.01)
    assert poke.details["pixels"] == pytest.approx(is_seen * 0.03 * 1920 * 50 / 36 / 8, rel=0.03)


@pytest.mark.parametrize("case", ["at rest", "cloth", "collider"])
def test_authored_and_exempt_crossings_do_not_count(take, case):
    stages.new_scene(3).frame_start = 2
    sheet, post = pinned_sheet(), rising_post(1.02 if case == "at rest" else 0.99)
    if case != "at rest":
        exempt(sheet if case == "cloth" else post)
    finding = take("Sheet")[0]["cloth_collision"]
    assert (finding.status, finding.measured) == ("passed", 0)
    assert "except where" in finding.cause


def test_a_group_on_the_simulated_mesh_exempts_its_follower(take):
    exempt(kicked().skirt)
    assert take("Skirt")[0]["cloth_collision"].status == "passed"


def test_two_cloths_that_cross_warn(take):
    stages.new_scene(3)
    pinned_sheet()
    upright = pinned_sheet("Upright", (0.01, 0.02, 0.45))
    upright.rotation_euler.x, upright.scale.x = np.pi / 2, 0.5
    stages.move(upright, 0.15, 1, 3, path="delta_location", index=2)
    found, faces = take("Upright")
    assert (found["self_collision"].status, found["self_collision"].details["crosses"]) == ("warning", "Sheet")
    assert found["self_collision"].measured == pytest.approx(100, abs=0.1)
    assert faces["self_collision"].triangles[..., 2].min() > 0.9


def test_a_wide_skirt_without_self_collision_warns(take):
    cloth = garments.walker(frames=24, around=32, down=10, gown=0, hem=0.95).skirt.modifiers["Cloth"].settings
    cloth.bending_stiffness, cloth.shear_stiffness, cloth.mass, cloth.bending_damping = 0.001, 0.5, 0.3, 0.01
    fold = take("Skirt")[0]["self_collision"]
    assert (fold.status, fold.details["crosses"]) == ("warning", "Skirt")


def test_one_stretched_corner_among_thousands_of_edges_is_found_and_is_hottest(take):
    stages.new_scene(3)
    sheet = pinned_sheet(cuts=40)
    hook = sheet.modifiers.new("Hook", "HOOK")
    sheet.modifiers.move(1, 0)
    bpy.context.view_layer.update()
    hook.object = stages.add("Finger")
    hook.vertex_indices_set([777])
    stages.move(hook.object, 0.025 * 3**0.5, 1, 3, index=2)
    found, faces = take("Sheet")
    assert (found["cloth_stretch"].status, found["cloth_stretch"].details["bad_frames"]) == ("warning", [[3, 3]])
    assert found["cloth_stretch"].measured == pytest.approx(100, abs=0.1)
    assert faces["cloth_stretch"].heat.max() == pytest.approx(2, abs=0.01)
    assert np.median(faces["cloth_stretch"].heat) < 0.01


def test_a_follower_that_leaves_a_vertex_behind_stretches(take):
    hook = garments.walker(frames=8).gown.modifiers.new("Hook", "HOOK")
    hook.object = stages.add("Nail")
    hook.vertex_indices_set([600])
    assert take("Skirt")[0]["cloth_stretch"].status == "warning"


def test_a_soft_body_that_sinks_into_its_collider_is_refused(take):
    stages.new_scene(3).camera.location.z = 2
    jelly = stages.block("Jelly", (0, 0, 1.03))
    jelly.modifiers.new("Soft Body", "SOFT_BODY").settings.goal_default = 1
    rising_post()
    poke = take("Jelly")[0]["cloth_collision"]
    assert (poke.status, poke.limit) == ("refused", 20)


def test_crossings_of_cloth_that_has_blown_up_are_not_measured(take):
    stages.new_scene(3)
    sheet = pinned_sheet()
    for frame, scale in ((1, 1), (3, 7)):
        sheet.scale = (scale,) * 3
        sheet.keyframe_insert("scale", frame=frame)
    assert take("Sheet")[0]["self_collision"].status == "not_measured"


@needs_dynamics
def test_node_cloth_is_judged_like_any_other(take):
    stages.new_scene(8)
    found, _ = take(node_cloth())
    assert {check: each.status for check, each in found.items()} == dict.fromkeys(CHECKS[1:], "passed")

    stages.new_scene(8)
    ram = stages.block("Ram", (0.05, 2.3, 1.95), 0.4)
    essential(ram, "Collider")
    (effectors := bpy.data.collections.new("Effectors")).objects.link(ram)
    stages.move(ram, -0.25, 1, 3, path="delta_location", index=1)
    assert take(node_cloth(Effectors_Collection=effectors))[0]["cloth_collision"].status == "refused"
