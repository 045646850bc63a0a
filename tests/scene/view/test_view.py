import bpy
import pytest
from views import SETS, ball, box, camera, card, key, link, material, rendered_shares, shot

from stagecheck import declare_subject, finish, set_limit
from stagecheck.checks.catalogue import judge
from stagecheck.scene.recorder import record
from stagecheck.scene.settings.gate import limits_of

pytestmark = pytest.mark.usefixtures("addon")


@pytest.fixture
def check(scene, tmp_path):
    """Plays the scene, and returns the view's findings by check and subject."""

    def run():
        findings = judge(finish(record(scene, ["view"], tmp_path / "recording")), limits_of(scene))
        return {(finding.check, finding.subject): finding for finding in findings}

    return run


def refused(findings):
    return {name for name, finding in findings.items() if finding.status == "refused"}


def all_passed(findings):
    return {finding.status for finding in findings.values()} == {"passed"}


@pytest.mark.parametrize("dress", SETS)
def test_the_blocked_share_agrees_with_a_rendered_mask(scene, check, tmp_path, dress):
    hero = shot(scene)
    dress(scene)
    findings = check()
    blocked, fills = rendered_shares(scene, hero, tmp_path)
    assert 10 < blocked < 90
    assert findings["view_blocked", "Hero"].measured == pytest.approx(blocked, abs=3)
    assert findings["in_frame", "Hero"].details["fills"] == pytest.approx(fills, rel=0.03)


def test_a_clear_shot_in_a_room_under_a_dome_passes_and_leaves_the_scene_as_it_was(scene, check):
    shot(scene, frames=3)
    box("Room", (0, 0, 2), (9, 16, 4))
    ball("Sky", (0, 0, 0), 50)
    scene.frame_set(2)
    before = (scene.render.engine, scene.frame_current, scene.camera, scene.render.use_compositing)
    assert all_passed(check())
    assert (scene.render.engine, scene.frame_current, scene.camera, scene.render.use_compositing) == before


def test_a_passer_by_is_named_with_its_frames(scene, check):
    shot(scene, frames=21)
    key(box("Passer", (0, -2, 1), (1, 0.2, 2)), "location", {1: (-4, -2, 1), 21: (4, -2, 1)})
    findings = check()
    blocked = findings["view_blocked", "Hero"]
    assert refused(findings) == {("view_blocked", "Hero")}
    assert (blocked.frame, blocked.measured, blocked.details["blocker"]) == (11, 100, "Passer")
    assert "frames 10-12" in blocked.fix


def test_one_frame_of_render_visibility_is_enough_to_refuse(scene, check):
    shot(scene, frames=9)
    key(card("Flat", (0, -2, 1), 1, 2), "hide_render", {1: True, 6: False, 7: True})
    assert check()["view_blocked", "Hero"].frame == 6


def test_a_mesh_that_deforms_into_the_way_is_seen(scene, check):
    shot(scene, frames=5)
    curtain = card("Curtain", (2, -2, 1), 1, 2)
    curtain.shape_key_add()
    closed = curtain.shape_key_add()
    for point in closed.data:
        point.co.x -= 2
    key(closed, "value", {1: 0, 5: 1})
    assert check()["view_blocked", "Hero"].measured == 100


def test_a_material_that_fades_in_blocks_from_half_opacity(scene, check):
    shot(scene, frames=6)
    _, shader = material(card("Gauze", (0, -2, 1), 1, 2))
    key(shader.inputs["Alpha"], "default_value", {1: 0, 6: 1})
    assert "frames 4-6" in check()["view_blocked", "Hero"].fix


def test_markers_choose_the_camera_and_a_subject_can_be_limited_to_one(scene, check):
    shot(scene, frames=6)
    house, away = scene.camera, camera("Away", aim=(9, -6, 1))
    scene.timeline_markers.new("house", frame=2).camera = house
    scene.timeline_markers.new("away", frame=5).camera = away
    lost = check()["in_frame", "Hero"]
    assert (lost.status, lost.frame, lost.details["camera"]) == ("refused", 5, "Away")
    scene.stagecheck_view.subjects[0].camera = house
    assert all_passed(check())


def glass(thing):
    material(thing)[1].inputs["Transmission Weight"].default_value = 1


def fog(thing):
    tree, shader = material(thing)
    tree.links.new(tree.nodes.new("ShaderNodeVolumeScatter").outputs[0], tree.nodes["Material Output"].inputs["Volume"])
    tree.nodes.remove(shader)


def seen_from_behind_and_culled(thing):
    material(thing)
    thing.active_material.use_backface_culling = True
    thing.rotation_euler.z = 3.14


def in_a_hidden_collection(thing):
    hidden = bpy.data.collections.new("Hidden")
    bpy.context.scene.collection.children.link(hidden)
    bpy.context.scene.collection.objects.unlink(thing)
    hidden.objects.link(thing)
    hidden.hide_render = True


def invisible_to_the_camera(thing):
    thing.visible_camera = False


@pytest.mark.parametrize(
    "clear", [glass, fog, seen_from_behind_and_culled, in_a_hidden_collection, invisible_to_the_camera]
)
def test_what_the_render_sees_through_blocks_nothing(scene, check, clear):
    shot(scene)
    pane = card("Pane", (0, -2, 1), 1, 2)
    material(pane)
    pane.active_material.use_backface_culling = True
    assert refused(check()) == {("view_blocked", "Hero")}
    pane.data.materials.clear()
    clear(pane)
    assert all_passed(check())


def test_a_subject_that_is_cropped_small_clipped_hidden_or_deleted_is_refused(scene, check):
    hero = shot(scene)
    lens = scene.camera.data
    lens.shift_x = 0.53
    assert 20 < check()["in_frame", "Hero"].measured < 45
    lens.shift_x, lens.lens = 0, 2.5
    assert refused(check()) == {("subject_size", "Hero")}
    set_limit(scene, "subject_size", 2, "Hero")
    assert all_passed(check())
    lens.lens, lens.clip_end = 50, 5
    assert refused(check()) == {("in_frame", "Hero")}
    lens.clip_end, hero.hide_render, hero.children[0].hide_render = 100, True, True
    assert "Nothing of Hero renders" in check()["in_frame", "Hero"].cause
    bpy.data.objects.remove(hero)
    assert refused(check()) == {("in_frame", "Hero")}


def test_a_close_up_may_crop_its_subject(scene, check):
    shot(scene)
    scene.camera.data.lens = 300
    findings = check()
    assert findings["in_frame", "Hero"].details["outline_in_frame"] < 50
    assert all_passed(findings)


def test_a_collection_is_one_subject_and_is_due_only_on_its_frames(scene, check):
    scene.frame_end, pair = 4, bpy.data.collections.new("Pair")
    scene.collection.children.link(pair)
    key(box("Front", (0, 0, 1), collection=pair), "location", {2: (0, 0, 1), 3: (50, 0, 1)})
    box("Back", (0, 2, 0), collection=pair).parent = pair.objects["Front"]
    camera()
    declare_subject(scene, pair, range(1, 3))
    assert all_passed(check())
    scene.stagecheck_view.subjects[0].use_frames = False
    assert check()["in_frame", "Pair"].frame == 3


def test_something_on_the_lens_is_refused_though_the_subject_is_clear(scene, check):
    hero = shot(scene)
    hero.location.x = 1.5
    card("Thumb", (-0.035, -5.8, 1), 0.12, 0.2)
    findings = check()
    assert refused(findings) == {("view_blocked", "Camera")}
    assert findings["view_blocked", "Camera"].details == {"fault": "on_lens", "blocker": "Thumb"}


@pytest.mark.parametrize("has_subject", [True, False])
def test_a_close_thing_that_covers_less_than_the_limit_is_no_warning(scene, check, has_subject):
    shot(scene).location.x = 1.5
    if not has_subject:
        scene.stagecheck_view.subjects.clear()
    card("Tablecloth", (-0.035, -5.8, 1), 0.04, 0.2)
    finding = check()["view_blocked", "Camera"]
    assert finding.status == "passed" and 20 < finding.measured < finding.limit


@pytest.mark.parametrize("has_subject", [True, False])
def test_a_camera_that_flies_through_a_head_is_refused(scene, check, has_subject):
    shot(scene, frames=40)
    if not has_subject:
        scene.stagecheck_view.subjects.clear()
    key(ball("Stranger", (0, 0, 0), 0.3), "location", {16: (9, -6, 1), 17: (0, -6, 1), 18: (-9, -6, 1)})
    inside = check()["view_blocked", "Camera"]
    assert (inside.status, inside.frame, inside.details) == ("refused", 17, {"fault": "inside", "blocker": "Stranger"})


def test_with_no_subject_a_wall_that_fills_the_view_is_a_warning(scene, check):
    shot(scene)
    scene.stagecheck_view.subjects.clear()
    box("Room", (0, 0, 1), (9, 16, 4))
    assert check() == {}
    box("Wall", (0, -3, 1), (8, 0.2, 4))
    (finding,) = check().values()
    assert (finding.status, finding.details) == ("warning", {"fault": "filled", "blocker": "Wall"})


@pytest.mark.parametrize(("frames", "left_out"), [(5, 0), (30, 24), (300, 293)])
def test_with_no_subject_frames_that_were_not_looked_at_are_not_passed(scene, check, frames, left_out):
    camera()
    scene.frame_end = frames
    box("Die", (0, -5.85, 1), (0.01, 0.01, 0.01))
    (finding,) = check().values()
    assert finding.status == ("not_measured" if left_out else "passed")
    assert not left_out or f"{left_out} of {frames} frames" in finding.cause


def test_an_empty_dome_and_a_macro_shot_are_not_refused(scene, check):
    camera()
    ball("Sky", (0, 0, 0), 50)
    assert not refused(check())
    die = box("Die", (0, -5.85, 1), (0.05, 0.05, 0.05))
    assert not refused(check())
    box("Table", (0, -5.85, 0.97), (1, 1, 0.01))
    declare_subject(scene, die)
    assert all_passed(check())


def test_what_cannot_be_measured_is_not_passed(scene, check):
    assert check() == {}
    shot(scene)
    bpy.ops.object.grease_pencil_add(type="MONKEY")
    assert check()["view_blocked", "Hair, points and strokes"].status == "not_measured"
    scene.camera.data.type = "PANO"
    assert {finding.status for finding in check().values()} == {"not_measured"}
    bpy.data.objects.remove(scene.camera)
    assert "no camera" in check()["in_frame", "Hero"].cause


def test_a_blocker_in_edit_mode_is_seen(scene, check):
    shot(scene)
    bpy.context.view_layer.objects.active = ball("Rock", (0, -3, 1), 0.7)
    bpy.ops.object.mode_set(mode="EDIT")
    assert check()["view_blocked", "Hero"].details["blocker"] == "Rock"


@pytest.mark.parametrize("has_subject", [True, False])
def test_degenerate_objects_hide_nothing_and_break_nothing(scene, check, has_subject):
    shot(scene)
    if not has_subject:
        scene.stagecheck_view.subjects.clear()
    box("Shrunk", (0, -5.9, 1)).scale = (0, 0, 0)
    box("Torn", (0, -2, 1)).data.vertices.foreach_set("co", [float("nan")] * 24)
    link("Hollow", bpy.data.meshes.new("Hollow"))
    assert all_passed(check())


def test_particles_and_a_flattened_box_block(scene, check):
    shot(scene)
    box("Flattened", (0.3, -2, 1), (0.3, 1, 3)).scale.y = 0
    emitter = card("Emitter", (-0.3, -2, 1), 0.3, 2)
    emitter.show_instancer_for_render = False
    leaves = emitter.modifiers.new("Leaves", "PARTICLE_SYSTEM").particle_system.settings
    leaves.type, leaves.render_type, leaves.count, leaves.display_percentage = "HAIR", "OBJECT", 60, 0
    leaves.instance_object = ball("Leaf", (0, 0, -9), 0.3)
    assert set(check()["view_blocked", "Hero"].details["blockers"]) == {"Flattened", "Emitter"}
