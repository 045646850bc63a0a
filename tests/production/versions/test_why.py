"""A diff names the settings and keys that differ, and nothing else."""

import bpy
import cache_kinds as kinds
import garments
import pytest
from stages import add, block, cache_of, move, new_scene, puppet

from stagecheck.production.versions.settings import describe
from stagecheck.production.versions.why import changes, in_words


def named(name):
    return bpy.data.objects[name]


def said(edit):
    before = describe(bpy.context.scene)
    edit()
    bpy.context.view_layer.update()
    return in_words(changes(before, describe(bpy.context.scene)))


def test_cloth_settings_and_a_kick_are_named_as_the_interface_names_them(tmp_path):
    garments.kicked(tmp_path / "skirt.blend")
    cloth, rig = named("Skirt").modifiers["Cloth"], next(each for each in bpy.data.objects if each.pose)
    cloth.settings.quality, cloth.collision_settings.use_self_collision = 5, False

    def edit():
        cloth.settings.quality, cloth.collision_settings.use_self_collision = 8, True
        rig.pose.bones[0].keyframe_insert("scale", index=2, frame=7)

    assert said(edit) == [
        f"{rig.name}: keys of {rig.pose.bones[0].name} Z scale added on frame 7",
        "Skirt: quality 5 to 8; self-collision off to on",
    ]


def swap_modifiers():
    named("Crate").modifiers.move(0, 1)


EDITS = {
    "Scene: gravity (0, 0, -9.81) to (0, 0, -1.62)": lambda: setattr(bpy.context.scene.gravity, "z", -1.62),
    "Crate: euler rotation (0°, 0°, 0°) to (0°, 0°, 57.2958°)": lambda: setattr(named("Crate").rotation_euler, "z", 1),
    "Crate: modifier Thick added": lambda: named("Crate").modifiers.new("Thick", "SOLIDIFY"),
    "Crate: Smooth render levels 2 to 3": lambda: setattr(named("Crate").modifiers["Smooth"], "render_levels", 3),
    "Crate: order of modifiers Smooth, Edge to Edge, Smooth": swap_modifiers,
    "Crate: mesh or weights changed": lambda: setattr(named("Crate").data.vertices[0].co, "x", 5),
    "Crate: driver of X scale added": lambda: named("Crate").driver_add("scale", 0),
    "Lamp: added": lambda: add("Lamp"),
    "Sparks: Sparks number 40 to 50": lambda: setattr(named("Sparks").particle_systems[0].settings, "count", 50),
    "Jelly: cache end 24 to 30": lambda: setattr(named("Jelly").modifiers[0].point_cache, "frame_end", 30),
    "Rod: keys of X location changed on frames 2-24": lambda: move(named("Rod"), 0.2, 1, 24),
}


def stage():
    new_scene()
    move(puppet(), 0.4, 1, 24)
    crate = block("Crate")
    crate.modifiers.new("Smooth", "SUBSURF"), crate.modifiers.new("Edge", "BEVEL")
    for build in (kinds.particles, kinds.soft_body, kinds.node_simulation, kinds.hair, kinds.dynamic_paint):
        build(None)


@pytest.mark.parametrize("sentence", EDITS)
def test_one_edit_is_one_sentence(sentence):
    stage()
    assert said(EDITS[sentence]) == [sentence]


def test_input_of_a_node_modifier_is_named():
    stage()
    modifier = named("Snail").modifiers[0]
    socket = modifier.node_group.interface.new_socket("Pace", socket_type="NodeSocketFloat")

    def edit():
        if bpy.app.version >= (5, 2):
            kinds.node_input(modifier, "Pace").value = 2.5
        else:
            modifier[socket.identifier] = 2.5

    assert said(edit) == ["Snail: Creep Pace 0 to 2.5"]


def test_playing_selecting_and_where_a_cache_lies_are_no_changes(tmp_path):
    garments.kicked(tmp_path / "skirt.blend")

    def edit():
        cache_of(named("Skirt")).use_disk_cache = True
        named("Skirt").select_set(not named("Skirt").select_get())
        bpy.context.scene.frame_set(bpy.context.scene.frame_current + 5)

    assert said(edit) == []
