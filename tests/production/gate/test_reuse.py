"""A bake that is taken from the accepted version is the one that baking again would give."""

from dataclasses import replace

import bpy
import pytest
from stages import add, bake_by_hand, block, body, curtain, draw, joint, move, new_scene, played, puppet, save

import stagecheck
from stagecheck import finish
from stagecheck.cache_io import baking, bodies
from stagecheck.cache_io.fingerprint import fingerprints
from stagecheck.cache_io.provenance import keep_records, outcome_of, record_of
from stagecheck.scene.simulations import RIGID_WORLD as WORLD
from stagecheck.scene.simulations import simulations_of


def test_commit_bakes_only_what_changed_and_gets_what_the_long_way_gets(tmp_path):
    new_scene()
    move(puppet(), 0.2, 3, 20)
    draw(curtain("Left", y=1), 3, 12)
    draw(right := curtain("Right", y=2), 3, 12)
    stagecheck.commit(shot := save(tmp_path / "shot.blend"))

    draw(right, 8, 20)
    add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    short = stagecheck.commit(save(shot))
    long = stagecheck.commit(afresh := save(tmp_path / "afresh" / "shot.blend"))
    assert (short.details["reused"], long.details["reused"]) == ([WORLD, "Left"], [])
    assert [(each.check, each.subject, each.measured) for each in short.findings] == [
        (each.check, each.subject, each.measured) for each in long.findings
    ]
    for name in ("Left", "Right", "Figure"):
        versions = (stagecheck.Store.beside(shot).blend("v0002"), stagecheck.Store.beside(afresh).blend("v0001"))
        assert (played(name, versions[0]) == played(name, versions[1])).all()
    first, second = (
        sorted(tmp_path.glob(f"shot.versions/{name}/*/{b'Left'.hex().upper()}*")) for name in ("v0001", "v0002")
    )
    assert [path.stat().st_ino for path in first] == [path.stat().st_ino for path in second] != []


def pendulum(path):
    """Two links that swing from a rod, in a wind."""
    scene = new_scene()
    move(rod := body("Rod", (0, 0, 2), mass=None), 0.2, 3, 20)
    joint("Top", "POINT", rod, upper := body("Upper", (0, 0, 1.8)), (0, 0, 1.9))
    joint("Middle", "POINT", upper, lower := body("Lower", (0, 0, 1.6)), (0, 0, 1.7))
    bpy.ops.object.effector_add(type="WIND", rotation=(1.5, 0, 0))
    named("Wind").field.strength = 20
    rod.animation_data.nla_tracks.new()
    lower.show_only_shape_key, lower.rigid_body.collision_shape = True, "BOX"
    lower.shape_key_add()
    lower.shape_key_add().data[0].co.x = -0.3
    save(path)
    return scene


def named(name):
    return bpy.data.objects[name]


def world():
    return simulations_of(bpy.context.scene)[0]


def hide(name):
    named(name).hide_viewport = named(name).hide_render = True


def exclude(name):
    scene, group = bpy.context.scene, bpy.data.collections.new("Spare")
    scene.collection.children.link(group)
    group.objects.link(named(name))
    scene.collection.objects.unlink(named(name))
    bpy.context.view_layer.layer_collection.children["Spare"].exclude = True


def hide_collection(name):
    exclude(name)
    bpy.context.view_layer.layer_collection.children["Spare"].exclude = False
    bpy.data.collections["Spare"].hide_viewport = bpy.data.collections["Spare"].hide_render = True


def key_mass():
    for frame, named("Lower").rigid_body.mass in ((1, 1), (9, 5)):
        named("Lower").keyframe_insert("rigid_body.mass", frame=frame)


EDITS = {
    "mass": lambda: setattr(named("Lower").rigid_body, "mass", 3),
    "keyed mass": key_mass,
    "damping": lambda: setattr(named("Lower").rigid_body, "linear_damping", 0.9),
    "place": lambda: setattr(named("Lower"), "location", (0.05, 0, 1.6)),
    "scale": lambda: setattr(named("Lower"), "scale", (3, 1, 1)),
    "mesh": lambda: setattr(named("Upper").data.vertices[0], "co", (-0.3, 0, 0)),
    "keys": lambda: move(named("Rod"), 0.2, 3, 12),
    "parent": lambda: setattr(named("Rod"), "parent", add("Carrier", at=(0, 0.1, 0))),
    "pivot": lambda: setattr(named("Middle"), "location", (0.02, 0, 1.7)),
    "joint type": lambda: setattr(named("Middle").rigid_body_constraint, "type", "FIXED"),
    "joint switched off": lambda: setattr(named("Middle").rigid_body_constraint, "enabled", False),
    "new body": lambda: body("Post", (0.2, 0, 1.6), mass=None),
    "substeps": lambda: setattr(world().settings, "substeps_per_frame", 30),
    "speed": lambda: setattr(world().settings, "time_scale", 0.5),
    "field weight": lambda: setattr(world().settings.effector_weights, "wind", 0.2),
    "cache start": lambda: setattr(world().cache, "frame_start", 5),
    "gravity": lambda: setattr(bpy.context.scene, "gravity", (1, 0, -9)),
    "frame rate": lambda: setattr(bpy.context.scene.render, "fps", 30),
    "wind": lambda: setattr(named("Wind").field, "strength", 5),
    "wind hidden": lambda: hide("Wind"),
    "wind excluded": lambda: exclude("Wind"),
    "wind's collection hidden": lambda: hide_collection("Wind"),
    "solo track": lambda: setattr(named("Rod").animation_data.nla_tracks[0], "is_solo", True),
    "pinned shape key": lambda: setattr(named("Lower"), "active_shape_key_index", 1),
}


@pytest.mark.parametrize("edit", EDITS)
def test_edit_that_moves_the_bodies_changes_their_fingerprint(tmp_path, edit):
    def baked():
        scene = bpy.context.scene
        inputs = fingerprints(scene, [world()])[WORLD].inputs
        finish(baking.bake(scene, [world()]))
        return inputs, played("Lower")

    pendulum(tmp_path / "shot.blend")
    inputs, poses = baked()
    pendulum(tmp_path / "shot.blend")
    EDITS[edit]()
    new_inputs, new_poses = baked()
    assert (new_poses != poses).any() and new_inputs != inputs


@pytest.mark.parametrize("edit", [hide, exclude])
def test_cloth_is_baked_again_when_its_collider_leaves_the_show(tmp_path, edit):
    new_scene()
    curtain()
    block("Ball", (0, -0.5, 0.5), 0.4).modifiers.new("Collision", "COLLISION")
    move(named("Ball"), 0.7, 3, 20, "delta_location", index=1)
    stagecheck.commit(shot := save(tmp_path / "shot.blend"))
    edit("Ball")
    assert stagecheck.commit(save(shot)).details["baked"] == ["Curtain"]
    before, after = (played("Curtain", stagecheck.Store.beside(shot).blend(name)) for name in ("v0001", "v0002"))
    assert abs(after - before).max() > 0.05


def test_loaded_bodies_play_their_bake_and_leave_no_trace(tmp_path):
    pendulum(tmp_path / "shot.blend")
    bake_by_hand()
    poses = played("Lower")
    bodies.write(world(), kept := tmp_path / "kept")
    assert (played("Lower") == poses).all()

    assert bodies.load(pendulum(tmp_path / "shot.blend"), world(), kept)
    assert (played("Lower") == poses).all()
    cache = world().cache
    assert (cache.is_baked, cache.is_outdated, cache.use_disk_cache, cache.name) == (True, False, False, "")
    assert {path.name for path in tmp_path.iterdir()} == {"shot.blend", "kept"}


@pytest.mark.parametrize(("start", "stretch", "reused"), [(0, 1, True), (5, 1, True), (1, 2, True), (-10, 1, False)])
def test_second_commit_plays_the_bodies_of_the_first(tmp_path, start, stretch, reused):
    scene = new_scene()
    body("Ball", (0, 0, 9))
    world().cache.frame_start, scene.render.frame_map_new = start, 100 * stretch
    shot = save(tmp_path / "shot.blend")
    assert [stagecheck.commit(shot).details["reused"] for _ in range(2)] == [[], [WORLD] * reused]
    first, second = (played("Ball", stagecheck.Store.beside(shot).blend(name)) for name in ("v0001", "v0002"))
    assert (first == second).all() and first[0, 0, 2] - first[-1, 0, 2] > 0.5


def reorder(path):
    members = world().settings.collection.objects
    members.unlink(named("Upper"))
    members.link(named("Upper"))


def flip(path):
    content = bytearray(path.read_bytes())
    content[-40] ^= 1
    path.write_bytes(content)


SPOILERS = {
    "another order": reorder,
    "a flipped bit": flip,
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-50]),
    "empty": lambda path: path.write_bytes(b""),
    "missing": lambda path: path.unlink(),
}


@pytest.mark.parametrize("spoiler", SPOILERS)
def test_bodies_are_not_loaded_from_a_file_that_does_not_fit(tmp_path, spoiler):
    pendulum(tmp_path / "shot.blend")
    bake_by_hand()
    bodies.write(world(), kept := tmp_path / "kept")
    scene = pendulum(tmp_path / "shot.blend")
    SPOILERS[spoiler](kept)
    assert not bodies.load(scene, world(), kept)


def test_damaged_bodies_are_baked_again_and_sound_ones_take_no_new_disk(tmp_path):
    pendulum(shot := tmp_path / "shot.blend")
    reused = [stagecheck.commit(shot).details["reused"] for _ in range(2)]
    first, second = sorted(tmp_path.glob("shot.versions/*/rigid_bodies.zst"))
    assert reused == [[], [WORLD]] and first.samefile(second)

    second.chmod(0o644)
    flip(second)
    assert stagecheck.commit(shot).details["baked"] == [WORLD]
    store = stagecheck.Store.beside(shot)
    assert (played("Lower", store.blend("v0003")) == played("Lower", store.blend("v0001"))).all()


def drive_speed():
    control = add("Control")
    move(control, 0.5, 1, 12)
    driver = bpy.context.scene.driver_add("rigidbody_world.time_scale").driver
    driver.expression = "1 - var"
    target = driver.variables.new().targets[0]
    target.id, target.data_path = control, "location[0]"
    return lambda: move(control, 0.9, 1, 12)


def put_gravity_in_a_strip():
    scene = bpy.context.scene
    for frame, scene.gravity[2] in ((5, 0), (6, -9.8)):
        scene.keyframe_insert("gravity", index=2, frame=frame)
    strip = scene.animation_data.nla_tracks.new().strips.new("Gravity", 5, scene.animation_data.action)
    scene.animation_data.action = None
    return lambda: setattr(strip, "frame_start_ui", 15)


def shelter_from_the_wind():
    bpy.ops.object.effector_add(type="WIND", location=(0, 3, 8), rotation=(1.57, 0, 0))
    named("Wind").field.strength, named("Wind").field.use_absorption = 200, True
    (wall := block("Wall", (30, 1.5, 7), 1)).scale = (10, 0.1, 20)
    wall.modifiers.new("Collision", "COLLISION")
    wall.collision.absorption = 1
    return lambda: setattr(wall, "location", (0, 1.5, 7))


@pytest.mark.parametrize("set_up", [drive_speed, put_gravity_in_a_strip, shelter_from_the_wind])
def test_bodies_are_baked_again_when_something_acts_on_them_from_afar(tmp_path, set_up):
    scene = new_scene()
    body("Ball", (0, 0, 9))
    edit = set_up()
    stagecheck.commit(shot := save(tmp_path / "shot.blend"))
    edit()
    scene.frame_set(1)
    assert stagecheck.commit(save(shot)).details["baked"] == [WORLD]
    before, after = (played("Ball", stagecheck.Store.beside(shot).blend(name)) for name in ("v0001", "v0002"))
    assert abs(after - before).max() > 0.5


def test_cloth_is_reused_only_with_the_bodies_that_it_hangs_from(tmp_path):
    pendulum(shot := tmp_path / "shot.blend")
    named("Wind").field.strength = 0
    curtain(y=1).modifiers["Hook"].object.parent = named("Lower")
    assert [stagecheck.commit(save(shot)).details["reused"] for _ in range(2)] == [[], [WORLD, "Curtain"]]
    reorder(shot)
    report = stagecheck.commit(save(shot))
    assert (report.version, report.details["baked"]) == ("v0003", [WORLD, "Curtain"])


def test_bake_whose_bodies_change_places_no_longer_has_its_outcome(tmp_path):
    scene = pendulum(tmp_path / "shot.blend")
    bake_by_hand()
    before = outcome_of(scene, world())
    reorder(tmp_path)
    assert outcome_of(scene, world()) != before


def test_record_without_the_order_of_its_bodies_still_vouches_for_them(tmp_path):
    scene = pendulum(shot := tmp_path / "shot.blend")
    bake_by_hand()
    record = record_of(scene, world(), fingerprints(scene, [world()])[WORLD], scripts=False)
    keep_records(scene, {WORLD: replace(record, outcome=record.outcome.split()[0])})
    named("Lower").rigid_body.mass = 30
    stale = [each for each in stagecheck.validate(save(shot)).refusals if each.check == "stale_bake"]
    assert "Changed since it was baked: body Lower." in stale[0].cause


def test_repair_that_reuses_the_bodies_does_not_list_them_as_baked(cli, tmp_path):
    new_scene()
    move(puppet(), 0.2, 1, 20)
    first, second = (cli("commit", save(tmp_path / "shot.blend"), "--repair").report for _ in range(2))
    assert [(each["baked"], each["reused"]) for each in (first, second)] == [([WORLD], []), ([], [WORLD])]
