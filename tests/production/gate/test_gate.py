import json

import bpy
import numpy as np
import pytest
from stages import bake_by_hand, baked_curtain, block, curtain, draw, hashes, move, new_scene, played, puppet, save

import stagecheck
from stagecheck.core.processes import cores
from stagecheck.production.gate import rewrite


def two_curtains_and_a_puppet(path):
    new_scene()
    move(puppet(), 0.2, 3, 20)
    draw(curtain("Left", y=1), 3, 12)
    right = curtain("Right", y=2)
    right.modifiers["Hook"].object.parent = bpy.data.objects["Figure"]
    return save(path)


def test_commit_bakes_side_by_side_what_blender_bakes_in_one_go(cli, tmp_path):
    shot = two_curtains_and_a_puppet(tmp_path / "shot.blend")
    bake_by_hand()
    by_hand = {name: played(name) for name in ("Left", "Right", "Figure")}

    outcome = cli("commit", shot, "-m", "First")
    assert (outcome.exit_status, outcome.report["version"]) == (0, "v0001")
    assert outcome.report["found"]["cloths"] == {"Left": ["hook Left Traveller"], "Right": ["hook Right Traveller"]}
    assert {each["stage"] for each in outcome.findings(check="joint_gap")} == {"live", "reopened"}
    version = tmp_path / "shot.versions" / "v0001"
    assert (version / "logs" / "bake-1.log").exists() == (cores() > 1)
    assert len(list(version.glob("blendcache_shot/*.bphys"))) == 48
    for name, vertices in by_hand.items():
        np.testing.assert_allclose(played(name, version / "shot.blend"), vertices, atol=1e-6)

    assert cli("head", shot).report["path"] == str(version / "shot.blend")
    assert [each["message"] for each in cli("log", shot).report["versions"]] == ["First"]
    assert cli("verify", shot).exit_status == 0


def test_scene_with_nothing_to_simulate_commits_and_says_what_was_checked(tmp_path):
    new_scene()
    block("Table")
    report = stagecheck.commit(save(tmp_path / "still life.blend"))
    assert (report.status, report.version) == ("passed", "v0001")
    assert report.details["found"]["caches"] == {}
    assert {"finite", "replay"} <= {finding.check for finding in report.findings}


def test_validate_writes_nothing(cli, tmp_path):
    shot = baked_curtain(tmp_path / "shot.blend")
    before = hashes(tmp_path)
    outcome = cli("validate", shot)
    assert (outcome.exit_status, outcome.report["version"]) == (0, None)
    assert outcome.findings(check="replay", subject="Curtain", status="passed")
    assert hashes(tmp_path) == before
    assert not (tmp_path / "shot.versions").exists()


def test_limits_come_from_the_scene_and_a_looser_one_is_pointed_out(addon, tmp_path):
    scene = new_scene()
    move(puppet(), 0.2, 4, 14)
    stagecheck.set_limit(scene, "joint_gap", 2.5)
    stagecheck.commit(shot := save(tmp_path / "shot.blend"))
    manifest = json.loads((tmp_path / "shot.versions/v0001/manifest.json").read_text())
    assert manifest["limits"]["scene"]["joint_gap"] == 2.5

    stagecheck.set_limit(scene, "joint_gap", 2.7, subject="Hip")
    [looser] = (each for each in stagecheck.validate(save(shot)).findings if each.check == "looser_limit")
    assert (looser.status, looser.measured, looser.limit) == ("warning", 2.7, 2.5)


def test_hold_under_another_name_keeps_the_curtain_and_redoes_the_rigid_bake(cli, tmp_path):
    shot = baked_curtain(tmp_path / "shot.blend")
    move(puppet(), 0.4, 1, 24)
    bake_by_hand()
    fabric, before = played("Curtain", save(shot)), hashes(tmp_path)

    held = tmp_path / "elsewhere" / "held.blend"
    assert cli("hold", shot, "-o", held).exit_status == 0
    assert before.items() <= hashes(tmp_path).items()
    assert {path.name for path in held.parent.iterdir()} == {"held.blend", "blendcache_held"}
    np.testing.assert_array_equal(played("Curtain", held), fabric)
    assert bpy.context.scene.rigidbody_world.point_cache.is_baked
    assert abs(played("Figure") - played("Rod"))[..., 0].max() < 0.003


def test_cancelled_bake_leaves_the_old_cache_and_a_finished_one_replaces_it(cli, tmp_path):
    wanted = played("Curtain", baked_curtain(tmp_path / "wanted" / "shot.blend", 2, 9))
    shot = baked_curtain(tmp_path / "work" / "shot.blend", 12, 22)
    draw(bpy.data.objects["Curtain"], 2, 9)
    before = hashes(save(shot).parent)

    steps = rewrite.bake(shot, shot)
    assert any(progress.label == "Judging" for progress in steps)
    steps.close()
    assert hashes(shot.parent) == before

    assert cli("bake", shot, "-o", shot).exit_status == 0
    np.testing.assert_allclose(played("Curtain", shot), wanted, atol=1e-6)


def test_studio_check_joins_the_gate(tmp_path):
    def no_cubes(recording, limits):
        for name in recording.facts("objects")["names"]:
            yield stagecheck.Finding("naming", "refused" if name == "Cube" else "passed", name)

    new_scene()
    block("Cube")
    stagecheck.register_check(check := stagecheck.Check("naming", "Naming", ("objects",), no_cubes))
    try:
        report = stagecheck.validate(save(tmp_path / "shot.blend"))
    finally:
        stagecheck.unregister_check(check)
    assert [(each.check, each.subject) for each in report.refusals] == [("naming", "Cube")]


@pytest.mark.parametrize("allowed", [False, True])
def test_scripts_in_a_file_run_only_when_allowed(tmp_path, allowed):
    new_scene()
    text = bpy.data.texts.new("note.py")
    text.write(f"open({str(tmp_path / 'ran')!r}, 'w')")
    text.use_module = True
    stagecheck.validate(save(tmp_path / "shot.blend"), scripts=allowed)
    assert (tmp_path / "ran").exists() == allowed
