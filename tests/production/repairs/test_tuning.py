"""Find the Fix. What it offers is judged again in plain Blender."""

import json

import bpy
import numpy as np
import pytest
import stages
from stages import hashes

import stagecheck
from stagecheck import BadInput, Finding, Report, cli
from stagecheck.core import solver_settings as paths
from stagecheck.operators.last_report import last_report
from stagecheck.operators.state import state
from stagecheck.production.repairs.candidates import candidates
from stagecheck.production.repairs.kinds import offers
from stagecheck.production.repairs.takes import objections


def self_repelling(path):
    """A small curtain whose self-collision distance is longer than its edges. It swells as soon as it plays."""
    stages.new_scene(8)
    sheet = stages.curtain(cuts=8)
    for vertex in sheet.data.vertices:
        vertex.co = vertex.co * 0.1
    collisions = sheet.modifiers["Cloth"].collision_settings
    collisions.use_self_collision, collisions.self_distance_min = True, 0.06
    return stages.save(path)


def self_distance():
    return bpy.data.objects["Curtain"].modifiers["Cloth"].collision_settings.self_distance_min


def longest_edge(path=None):
    """As a multiple of its length at rest."""
    points = stages.played("Curtain", path)
    ends = points[:, [edge.vertices[:] for edge in bpy.data.objects["Curtain"].data.edges]]
    return np.linalg.norm(ends[:, :, 0] - ends[:, :, 1], axis=-1).max() / 0.025


@pytest.mark.usefixtures("addon")
def test_the_button_changes_nothing_until_its_fix_is_applied_and_undo_takes_that_back(tmp_path):
    shot = self_repelling(tmp_path / "shot.blend")
    stages.cache_of(bpy.data.objects["Curtain"]).use_disk_cache = True
    stages.bake_by_hand()
    files = hashes(stages.save(shot).parent)
    bpy.ops.stagecheck.validate()
    bpy.ops.ed.undo_push(message="Before")

    assert bpy.ops.stagecheck.try_repair(kind="tune", check="cloth_stretch", subject="Curtain") == {"FINISHED"}
    trial = state.file.offer.trial
    assert [(each.path, each.after) for each in trial.settings] == [
        (paths.SELF_DISTANCE, pytest.approx(0.025 / 4, 0.02))
    ]
    assert (trial.before.status, trial.after.status) == ("warning", "passed")
    assert hashes(tmp_path) == files and self_distance() == pytest.approx(0.06) and longest_edge() > 1.5

    assert bpy.ops.stagecheck.apply_repair() == {"FINISHED"}
    bpy.ops.ed.undo_push(message="Apply Repair")
    assert self_distance() < 0.007 and longest_edge() < 1.5 and not bpy.context.scene.stagecheck.limits
    assert {each.status for each in last_report().findings} == {"passed"}
    bpy.ops.ed.undo()
    assert hashes(tmp_path) == files and self_distance() == pytest.approx(0.06) and longest_edge() > 1.5


@pytest.mark.slow
def test_the_command_writes_the_cheapest_take_that_holds_a_joint(tmp_path, capsys):
    """50 mm a frame opens the joint by 5 mm with 10 substeps, and by half that with 20. Iterations do not help."""
    stages.new_scene(12)
    stages.move(stages.puppet(), 0.2, 4, 8)
    shot, fixed = stages.save(tmp_path / "in" / "shot.blend"), tmp_path / "out" / "fixed.blend"
    files = hashes(shot.parent)
    capsys.readouterr()
    assert cli.main(["tune", str(shot), "-o", str(fixed), "--jobs", "2", "--json"]) == 0
    tuning = json.loads(capsys.readouterr().out)["tuning"]
    assert tuning["fix"] == "Rigid Body World: Substeps Per Frame from 10 to 20."
    assert [bool(each["objections"]) for each in tuning["takes"][:2]] == [True, False]
    assert [each["measured"] for each in tuning["faults"][0].values()] == pytest.approx([5, 2.5], abs=0.05)

    apart = (stages.played("Figure", fixed) - stages.played("Rod")).mean(axis=1) - (0, 0, 0.3)
    assert np.abs(apart).max() < 0.003 and bpy.context.scene.rigidbody_world.point_cache.is_baked
    assert hashes(shot.parent) == files


@pytest.mark.slow
def test_when_no_take_passes_it_says_so_and_writes_nothing(tmp_path, capsys):
    stages.new_scene(6)
    stages.curtain(cuts=3)
    (tmp_path / "stagecheck.toml").write_text("[limits]\ncloth_stretch = 0.0001\n")
    shot = stages.save(tmp_path / "shot.blend")
    files = hashes(tmp_path)
    assert cli.main(["tune", str(shot), "-o", str(shot)]) == 1
    said = " ".join(capsys.readouterr().out.split())
    assert "None of 7 takes passes" in said and said.endswith("Nothing was changed.")
    assert hashes(tmp_path) == files


def test_a_check_that_no_setting_can_cure_is_bad_input(tmp_path):
    with pytest.raises(BadInput, match="No setting is tried for missing_file"):
        stagecheck.tune(tmp_path / "shot.blend", checks=["missing_file"])


def test_a_take_passes_only_if_it_cures_the_fault_and_makes_nothing_graver():
    def report(**statuses):
        return Report(tuple(Finding(check, status, "Skirt") for check, status in statuses.items()))

    before = report(cloth_collision="refused", pop="warning", jitter="passed")

    def against(**statuses):
        return [each.check for each in objections(report(**statuses), before, before.refusals)]

    assert against(cloth_collision="passed", pop="warning") == []
    assert against(cloth_collision="warning") == against(cloth_collision="not_measured") == ["cloth_collision"]
    assert against(cloth_collision="passed", jitter="warning") == against(jitter="not_measured") == ["jitter"]
    assert against(cloth_collision="passed", pop="refused") == ["pop"]


@pytest.mark.parametrize("check", ["cloth_collision", "self_collision", "jitter"])
def test_candidates_grow_dearer_and_never_switch_collisions_off(check):
    values = dict(zip(paths.CLOTH, (5, 2, 0.015, False, 0.015), strict=True))
    changes = candidates(paths.Solver("Skirt", values, [], [], short_edge=0.02), [check])
    takes = [values | {each.path: each.after for each in change} for change in changes]
    costs = [(take[paths.QUALITY], take[paths.COLLISION_QUALITY]) for take in takes]
    assert costs == sorted(costs) and costs[0] >= (5, 2) and values not in takes
    assert {take[paths.SELF_COLLISION] for take in takes[:-1]} == {check == "self_collision"}
    assert all(take[paths.SELF_DISTANCE] < 0.01 for take in takes if take[paths.SELF_COLLISION])


def test_the_button_is_on_warnings_too():
    statuses = ("refused", "warning", "passed")
    assert [offers(Finding("cloth_collision", each, "Skirt"), ()) for each in statuses] == [["tune"], ["tune"], []]
