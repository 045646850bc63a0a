"""Move Character, as a script or the sidebar runs it."""

import json

import bpy
import numpy as np
import pytest
from footing.solving import vertices
from footing.walkers import FLAT, SLOPE, camera, save, terrain, walker

from stagecheck import BadInput
from stagecheck.operators.state import state
from stagecheck.production.footing.open_scene import adopt_layer
from stagecheck.production.footing.saved_settings import request_from


def test_a_move_can_be_reviewed_muted_undone_and_removed(addon, scene, tmp_path):
    walker(8, drive="ik")
    terrain(SLOPE)
    camera(location=(0, -7, 1.4), target=(0, 0, 0.9))
    save(tmp_path / "shot.blend")
    scene.objects["Walker"].location.x = -0.2  # not saved, and solved all the same
    before = vertices()
    bpy.ops.ed.undo_push()

    assert bpy.ops.stagecheck.solve("EXEC_DEFAULT", True, camera_right=1.2) == {"FINISHED"}

    moved = vertices()
    assert (moved - before)[:, 0, 0] == pytest.approx(1.2, abs=1e-4)
    bpy.ops.ed.undo()
    assert np.array_equal(vertices(), before)
    bpy.ops.ed.redo()
    assert np.array_equal(vertices(), moved)

    bpy.ops.stagecheck.review_move(by="Layout", note="Reads well.")
    assert json.loads((tmp_path / "shot.solves/0001/review.json").read_text())["reviews"][0]["accepted"]
    bpy.ops.stagecheck.mute_move()
    assert np.abs(vertices() - before).max() < 1e-5
    bpy.ops.stagecheck.mute_move()
    assert np.array_equal(vertices(), moved)
    bpy.ops.stagecheck.remove_move()
    assert np.abs(vertices() - before).max() < 1e-5
    assert not bpy.ops.stagecheck.remove_move.poll()

    bpy.context.scene.objects["Walker"].location.x = 0  # as if edited while the workers ran
    with pytest.raises(BadInput, match="does not play here as it did"):
        adopt_layer(bpy.context.scene, state.file.footing)


def test_a_refusal_raises_in_a_script_and_changes_nothing(addon, scene, tmp_path):
    rig = walker(3)
    terrain(FLAT)
    save(tmp_path / "shot.blend")
    action = rig.animation_data.action

    with pytest.raises(RuntimeError, match="Refused: There is no terrain under"):
        bpy.ops.stagecheck.solve(move=(9, 0, 0))

    assert (rig.animation_data.action, len(rig.animation_data.nla_tracks), len(bpy.data.actions)) == (action, 0, 1)


def test_read_rig_goes_by_the_sidebar(addon, scene, tmp_path):
    settings = scene.stagecheck_solve
    settings.rig, settings.terrain, settings.cuts = walker(12), terrain(FLAT, "Meadow"), "7"
    for rows in ("overrides", "overrides", "phases"):
        bpy.ops.stagecheck.solve_row(rows=rows)
    bpy.ops.stagecheck.solve_row(rows="overrides", remove=1)
    settings.overrides[0].name = settings.phases[0].foot = "foot.L"
    settings.phases[0].last = 4
    save(tmp_path / "shot.blend")

    bpy.ops.stagecheck.read_rig()

    assert (state.file.footing.details["support"], state.file.footing.details["cuts"]) == ({"foot.L": [[5, 12]]}, [7])
    scene.unit_settings.scale_length, settings.camera_right = 0.01, 150
    assert request_from(scene).camera_right == pytest.approx(1.5)
