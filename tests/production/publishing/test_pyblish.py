"""The real pyblish-base finds the validator, runs it, and runs its repair."""

import bpy
import pyblish.api
import pyblish.plugin
import pyblish.util
import pytest
import stages

import stagecheck


def publish(file=None):
    """The validator's result."""
    context = pyblish.api.Context()
    context.data.update({"currentFile": str(file)} if file else {})
    pyblish.util.publish(context, pyblish.api.discover(paths=[stagecheck.pyblish_plugins()]))
    (result,) = context.data["results"]
    return context, result


def repair(context, result):
    (action,) = result["plugin"].actions
    return pyblish.plugin.process(result["plugin"], context, action=action.id)


def test_an_open_scene_is_refused_repaired_and_then_passes(addon, tmp_path):
    stages.new_scene(8)
    rod = stages.puppet()
    shot = stages.save(tmp_path / "shot.blend")
    saved = shot.read_bytes()
    stages.move(rod, 0.07, 1, 8)  # unsaved: it moves while the joint forms

    context, result = publish(shot)
    assert not result["success"] and "held_frame: " in str(result["error"])
    assert context.data["stagecheckReport"].status == "refused"
    assert repair(context, result)["success"]
    assert bpy.context.scene.rigidbody_world.point_cache.frame_start == 0
    assert publish()[1]["success"]
    assert shot.read_bytes() == saved and not list(tmp_path.glob("*.versions"))


@pytest.mark.slow
def test_a_saved_file_with_a_lost_frame_is_baked_again(tmp_path):
    shot = stages.baked_curtain(tmp_path / "shot.blend")
    stages.new_scene()
    (lost,) = tmp_path.glob("blendcache_shot/*_000018_*")
    lost.unlink()

    context, result = publish(shot)
    assert "cache_state: " in str(result["error"])
    assert repair(context, result)["success"]
    assert lost.exists() and publish(shot)[1]["success"]


def test_a_refusal_with_no_repair_says_what_to_do(scene):
    context, result = publish()
    assert "never been saved" in str(result["error"])
    assert "nothing to repair" in str(repair(context, result)["error"])
    finding = stagecheck.Finding("joint_gap", "refused", "Hip", cause="Hip opens.", fix="Slow its rod.")
    context.data["stagecheckReport"] = stagecheck.Report((finding,))
    assert str(repair(context, result)["error"]).endswith("joint_gap: Hip opens. Slow its rod.")


def test_another_programs_scene_is_left_alone(tmp_path):
    context, result = publish(tmp_path / "shot.ma")
    assert result["success"] and "stagecheckReport" not in context.data
