"""The layer can be muted and removed, and the animator's own animation is never edited."""

import bpy
import numpy as np
import pytest
from footing.solving import solve, vertices
from footing.walkers import BUMPS, FLAT, SLOPE, save, terrain, walker

from stagecheck import BadInput
from stagecheck.scene.compat import fcurves, slot_fcurves
from stagecheck.scene.footing.layer import layer_tracks, remove_layer


def keys(action):
    curves = slot_fcurves(action, action.slots[0])
    return [(curve.data_path, curve.array_index, [key.co[:] for key in curve.keyframe_points]) for curve in curves]


def plain(rig):
    pass


def posed_without_keys(rig):
    rig.pose.bones["root"].location = (-0.3, 0.2, 0)


def cycling_past_its_keys(rig):
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = -10, 40
    for curve in fcurves(rig):
        curve.extrapolation = "CONSTANT"
        curve.modifiers.new("CYCLES").mode_after = "MIRROR"
        curve.modifiers[0].mode_before = "MIRROR"


def already_layered(rig):
    animation = rig.animation_data
    animation.nla_tracks.new().strips.new("Walk", 1, animation.action)
    animation.action = None
    for frame in (5, 20):
        rig.pose.bones["root"].location.x = -frame / 100
        rig.pose.bones["root"].keyframe_insert("location", frame=frame)
    animation.action_blend_type, animation.action_influence = "ADD", 0.5


@pytest.mark.parametrize("drive", ["fk", "empties"])
@pytest.mark.parametrize("habit", [plain, posed_without_keys, cycling_past_its_keys, already_layered])
def test_muting_or_removing_the_layer_gives_the_source_back(scene, habit, drive):
    rig = walker(drive=drive)
    habit(rig)
    terrain(FLAT)
    action, tracks, actions = rig.animation_data.action, len(rig.animation_data.nla_tracks), set(bpy.data.actions)
    before, authored = vertices(), keys(action)

    assert solve().status == "passed"
    assert np.abs(vertices() - before - (1, 0, 0)).max() < 2e-4
    for track in layer_tracks(rig):
        track.mute = True
    assert np.abs(vertices() - before).max() < 1e-5
    for track in layer_tracks(rig):
        track.mute = False
    vertices()
    remove_layer(rig)

    assert np.abs(vertices() - before).max() < 1e-5
    assert (rig.animation_data.action, len(rig.animation_data.nla_tracks)) == (action, tracks)
    assert (keys(action), set(bpy.data.actions)) == (authored, actions)


def test_solving_again_replaces_the_layer(scene):
    rig = walker(6)
    terrain(SLOPE)
    before = vertices()

    solve((1, 0, 0))
    solve((1.5, 0, 0))

    assert len(layer_tracks(rig)) == 1
    assert (vertices() - before)[:, 0, 0] == pytest.approx(1.5, abs=1e-4)


def test_a_linked_character_needs_an_override_and_then_takes_the_layer(scene, tmp_path):
    rig = walker(drive="ik")
    cast = bpy.data.collections.new("Cast")
    for each in (rig, *rig.children):
        cast.objects.link(each)
    cast.use_fake_user = True
    library = save(tmp_path / "cast.blend")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.frame_end = 24
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Cast"]
    scene.collection.children.link(wanted.collections[0])
    terrain(BUMPS)
    with pytest.raises(BadInput, match="Make a library override"):
        solve()
    wanted.collections[0].override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    if wanted.collections[0] in list(scene.collection.children):
        scene.collection.children.unlink(wanted.collections[0])

    assert solve().status == "passed"

    moved = vertices()
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path / "shot.blend")))
    assert np.abs(vertices() - moved).max() < 1e-5
