"""A solve is held to the limits and waivers of its project and its scene, and to the code that it names."""

import bpy
import pytest
from footing.solving import refused, solve
from footing.walkers import FLAT, box, camera, save, terrain, walker

import stagecheck
from stagecheck import BadInput, Failure
from stagecheck.checks.catalogue import all_limits
from stagecheck.checks.footing.limits import LIMITS
from stagecheck.core.limits import Limits, Waiver
from stagecheck.production.footing.protocol import method_sha256
from stagecheck.production.footing.saved_settings import request_from

PROJECT = """
[limits]
support = 7
placement = 3
foot_slide = 4
replay = 0.3

[subjects."foot.L"]
support = 6
foot_slide = 5

[[waiver]]
check = "occlusion"
subject = "head"
reason = "She hides"
"""


def test_the_request_wins_over_the_scene_and_that_over_the_project(addon, scene, tmp_path):
    walker(4)
    terrain(FLAT)
    camera()
    box("Wall", (0.6, -3, 0), (2, -2.9, 3))
    stagecheck.set_limit(scene, "placement", 1.5)
    stagecheck.waive(scene, "occlusion", "body", "Behind the wall")
    (tmp_path / "stagecheck.toml").write_text(PROJECT)
    scene.stagecheck_solve.limits.foot_slide = 1
    save(tmp_path / "shot.blend")
    given = request_from(scene).limits

    report = stagecheck.solve(bpy.data.filepath, tmp_path / "out" / "moved.blend", move=(1, 0, 0), limits=given)

    assert given == {"foot_slide": 1} and report.status == "passed"
    saved = {(each.check, each.subject): each for each in report.findings if each.stage == "reopened"}
    assert [saved["support", foot].limit for foot in ("foot.L", "foot.R")] == [6, 7]
    assert [saved["foot_slide", foot].limit for foot in ("foot.L", "foot.R")] == [1, 1]
    assert (saved["placement", "Walker"].limit, saved["replay", "Walker"].limit) == (1.5, 0.3)
    waived = [saved["occlusion", region] for region in ("head", "body")]
    assert [(each.status, each.details["waiver"]) for each in waived] == [
        ("warning", "She hides"),
        ("warning", "Behind the wall"),
    ]
    assert len(report.details["limits"]["waivers"]) == 2


def test_one_subject_is_refused_by_its_own_limit(scene):
    rig = walker(4)
    terrain(FLAT)
    for name in ("Lamp", "Crate"):
        aim = box(name, (0, 2, 0), (0.1, 2.1, 1), location=(0, 3, 0)).constraints.new("TRACK_TO")
        aim.target, aim.subtarget = rig, "head"

    report = solve(in_force=Limits({"bystander": 2000}, {"Lamp": {"bystander": 1}}))

    assert [(each.check, each.subject) for each in report.refusals] == [("bystander", "Lamp")]


def test_no_waiver_excuses_a_missing_answer_and_no_limit_may_leave_no_room(scene):
    walker(3)
    terrain(FLAT)
    waivers = tuple(Waiver("support", foot, "She floats") for foot in ("foot.L", "foot.R"))

    assert refused(solve((9, 0, 0), in_force=Limits(waivers=waivers))) == {"support"}
    with pytest.raises(BadInput, match="correction_speed is 0"):
        solve(in_force=Limits({"correction_speed": 0}))


def test_the_solver_and_the_gate_share_one_replay_limit():
    assert any(limit is all_limits()["replay"] for limit in LIMITS)


def test_the_method_hash_follows_the_code_and_never_hashes_nothing(tmp_path):
    hashes = {method_sha256()}
    for layer in ("checks", "solvers"):
        with pytest.raises(Failure, match=f"{layer}.footing has none of the solver's code"):
            method_sha256(tmp_path)
        (tmp_path / layer / "footing").mkdir(parents=True)
        (tmp_path / layer / "footing" / "rules.py").write_text("first")
    for layer in ("checks", "solvers"):
        hashes.add(method_sha256(tmp_path))
        (tmp_path / layer / "footing" / "rules.py").write_text("second")
    assert len({*hashes, method_sha256(tmp_path)}) == 4
