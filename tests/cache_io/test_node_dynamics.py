"""Blender 5.2's Cloth Dynamics and Hair Dynamics."""

import shutil

import bpy
import cache_kinds as kinds
import numpy as np
import pytest
from stages import judged, new_scene, save

import stagecheck
from stagecheck.scene.simulations import caches_of

pytestmark = kinds.needs_dynamics
BOTH = ("Drape", "Locks")


def dressed():
    """Saved on a machine whose Blender lies elsewhere."""
    new_scene(8)
    kinds.node_cloth()
    kinds.node_hair()
    for library in bpy.data.libraries:
        library.filepath = f"/opt/another blender/{library.name}"


def points():
    scene, rows = bpy.context.scene, []
    for frame in range(1, scene.frame_end + 1):
        scene.frame_set(frame)
        rows.append(np.vstack([each.points(bpy.context.evaluated_depsgraph_get()) for each in caches_of(scene)]))
    return np.array(rows)


def statuses(report, check):
    return [{each.status for each in report.findings if (each.check, each.subject) == (check, name)} for name in BOTH]


def stir():
    """It changes only the solver's own input, so that a bake alone still plays the old take."""
    for cache in caches_of(bpy.context.scene):
        kinds.node_input(cache.modifier, "Gravity").value = False
        kinds.node_input(cache.modifier, "Bendiness").value = 0.9
        cache.owner.update_tag()


def test_cloth_and_hair_are_told_from_other_node_simulations():
    dressed()
    kinds.node_simulation(None)
    assert [each.node_dynamics for each in caches_of(bpy.context.scene)] == ["fabric", "strands", None]


def test_packed_assets_need_no_library_but_linked_ones_do(tmp_path):
    dressed()
    save(tmp_path / "shot.blend")
    assert not [name for name in judged("missing_file") if "nodes" in name]

    library = shutil.copy(kinds.dynamics_library(), tmp_path / "dynamics.blend")
    for name, pack in (("Collider", True), ("Hair Dynamics", False)):
        with bpy.data.libraries.load(str(library), link=True, pack=pack) as (_, taken):
            taken.node_groups = [name]
    bpy.data.objects["Locks"].modifiers[0].node_group = taken.node_groups[0]
    library.unlink()
    assert judged("missing_file")["dynamics.blend"].status == "refused"


def test_they_are_baked_carried_and_compared(tmp_path):
    dressed()
    wanted = points()
    report = stagecheck.commit(save(tmp_path / "project" / "shot.blend"))
    assert [each.cause for each in report.findings if each.status in ("warning", "refused")] == []
    assert statuses(report, "cache_state") == statuses(report, "replay") == [{"passed"}] * 2

    alone = shutil.copytree(tmp_path / "project" / "shot.versions" / "v0001", tmp_path / "far")
    shutil.rmtree(tmp_path / "project")
    bpy.ops.wm.open_mainfile(filepath=str(alone / "shot.blend"))
    stir()
    np.testing.assert_allclose(points(), wanted, atol=1e-5)
    assert statuses(stagecheck.validate(save(alone / "shot.blend")), "stale_bake") == [{"refused"}] * 2


@pytest.mark.slow
def test_their_packed_bakes_are_simulated_again(tmp_path):
    dressed()
    shot = save(tmp_path / "shot.blend")
    for name in BOTH:
        kinds.bake_nodes(name=name)
    assert statuses(stagecheck.validate(save(shot)), "stale_bake") == [{"passed"}] * 2
    stir()
    assert statuses(stagecheck.validate(save(shot)), "stale_bake") == [{"refused"}] * 2
