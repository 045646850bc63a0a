"""A second file that links the stable path plays the accepted version, in a Blender without the add-on."""

import bpy
import cache_kinds as kinds
import numpy as np
import pytest
import stages

import stagecheck
from stagecheck import Store, finish
from stagecheck.production.gate.options import DEFAULTS
from stagecheck.production.versions.ghost import ghost

JUMPS = (20, 5, 14, 23)  # only a bake survives them


def vertices(names, blend):
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    found = {}
    for frame in JUMPS:
        bpy.context.scene.frame_set(frame)
        for each in bpy.context.evaluated_depsgraph_get().object_instances:
            if each.object.name in names:
                found[each.object.name, frame] = [each.matrix_world @ one.co for one in each.object.data.vertices]
    assert len(found) == len(names) * len(JUMPS)
    return np.concatenate([found[key] for key in sorted(found)])


def lighting_shot(path, linked, how):
    scene = stages.new_scene()
    stages.save(path)
    with bpy.data.libraries.load(str(linked), link=True, relative=True) as (offered, taken):
        taken.objects, taken.scenes = (offered.objects, []) if how == "objects" else ([], offered.scenes)
    for each in taken.objects:
        scene.collection.objects.link(each)
    scene.background_set = next(iter(taken.scenes), None)
    return stages.save(path)


@pytest.mark.windows
def test_linked_curtain_follows_whichever_version_is_accepted(shot, tmp_path):
    store = Store.beside(shot)
    lighting = lighting_shot(tmp_path / "light" / "light.blend", stagecheck.link(shot).details["path"], "objects")
    wide, narrow = (vertices(["Curtain"], store.blend(version)) for version in ("v0001", "v0002"))
    assert np.abs(wide - narrow).max() > 0.3
    np.testing.assert_array_equal(vertices(["Curtain"], lighting), narrow)

    assert stagecheck.accept(shot, "v0001").details["accepted"] == "v0001"

    np.testing.assert_array_equal(vertices(["Curtain"], lighting), wide)
    assert all(each.status == "passed" for each in stagecheck.verify(shot, playback=False).findings)


@pytest.mark.slow
def test_linked_scene_plays_rigid_bodies_and_node_simulations_too(tmp_path):
    stages.new_scene()
    stages.save(shot := tmp_path / "fx" / "shot.blend")
    stages.body("Ball", (1, 0, 3))
    stages.draw(stages.curtain(cuts=3), 3, 20)
    names = ["Ball", "Curtain", kinds.node_simulation(tmp_path), kinds.soft_body(tmp_path)]
    version = stagecheck.commit(stages.save(shot)).version
    lighting = lighting_shot(tmp_path / "light.blend", stagecheck.link(shot).details["path"], "scene")

    np.testing.assert_array_equal(vertices(names, lighting), vertices(names, Store.beside(shot).blend(version)))
    assert not stagecheck.verify(shot, playback=False).refusals


def test_ghost_is_the_other_versions_curtain(two_versions, tmp_path):
    recorded = finish(ghost(two_versions, "v0001", [], tmp_path, DEFAULTS))
    points = np.concatenate([recorded.at(frame)[0] for frame in sorted(JUMPS)])
    np.testing.assert_allclose(points, vertices(["Curtain"], Store.beside(two_versions).blend("v0001")), atol=1e-6)
    assert recorded.at(99) is None and len(recorded.at(5)[1]) == 2 * len(bpy.data.objects["Curtain"].data.polygons)
