"""A studio chooses what each check's faults do, and names many subjects at once."""

from dataclasses import replace

import bpy
import pytest
from stages import body, joint, judged, move, new_scene, puppet, save

import stagecheck
from stagecheck.checks.joint_gap import GAP
from stagecheck.checks.limit_warnings import loosened, unknown_limits
from stagecheck.core.errors import BadInput
from stagecheck.core.findings import Finding
from stagecheck.core.limits import Limits, Waiver
from stagecheck.core.project_file import project_limits
from stagecheck.production.versions.diff import sentences
from stagecheck.scene.settings.gate import limits_in_force


@pytest.mark.parametrize(
    ("severity", "statuses"),
    [
        ("off", ["not_measured"] * 4),
        ("warning", ["warning", "warning", "passed", "not_measured"]),
        ("refused", ["refused", "refused", "passed", "not_measured"]),
    ],
)
def test_a_severity_grades_the_faults_of_its_own_check(severity, statuses):
    findings = [Finding("pop", status, "Skirt") for status in ("refused", "warning", "passed", "not_measured")]
    assert [each.status for each in Limits(severity={"pop": severity}).waived(findings)] == statuses
    assert [each.status for each in Limits(severity={"all": severity}).waived(findings, part_of="all")] == statuses
    assert Limits(severity={"jitter": severity}).waived(findings) == tuple(findings)


def test_a_warning_that_is_made_a_refusal_can_be_waived():
    limits = Limits(waivers=(Waiver("pop", "Sk*", "A cut"),), severity={"pop": "refused"})
    findings = limits.waived(limits.waived(Finding("pop", "warning", name) for name in ("Skirt", "Cape")))
    assert [each.status for each in findings] == ["warning", "refused"]


def test_a_mistyped_severity_is_named(addon, scene, tmp_path):
    (tmp_path / "stagecheck.toml").write_text('[severity]\njoint_gap = "error"')
    with pytest.raises(BadInput, match='"off", "warning" or "refused"'):
        project_limits(tmp_path / "shot.blend")
    with pytest.raises(BadInput, match="off, warning, refused"):
        stagecheck.set_severity(scene, "joint_gap", "error")
    (finding,) = unknown_limits(Limits(severity=dict.fromkeys(("jointgap", "clipping", "support", "finite"), "off")))
    assert finding.fix == "Did you mean joint_gap?"


def test_a_name_wins_over_patterns_and_a_later_pattern_over_an_earlier():
    values = {"Knee.L": 4, "Knee.?": 5, "*.R": 6, "Curtain [set.blend]": 7, "* [rig.blend]": 8}
    limits = Limits(subjects={name: {GAP.id: value} for name, value in values.items()})
    expected = {"Knee.L": 4, "Knee.M": 5, "Knee.R": 6, "Curtain [set.blend]": 7, "Curtain s": 3, "Hip [rig.blend]": 8}
    assert {name: limits.of(GAP, name) for name in expected} == expected
    assert Limits(subjects={"K*": {GAP.id: 9}}).over(limits).of(GAP, "Knee.R") == 9
    assert replace(limits, edition=1).of(GAP, "Knee.M") == 3


def test_collections_assemblies_and_names_with_stars_are_looked_up_in_the_scene(addon, tmp_path):
    scene = new_scene()
    ceiling = body("Ceiling", mass=None)
    ceiling.rigid_body.kinematic = False
    for name in ("Star*", "Starlet", "Lamp", "Bell"):
        joint(name, "POINT", ceiling, body(f"{name} Body"), (0, 0, 0))
    joint("Clapper", "POINT", scene.objects["Bell Body"], body("Tongue"), (0, 0, 0))
    (outer := bpy.data.collections.new("Set")).children.link(inner := bpy.data.collections.new("Lights"))
    scene.collection.children.link(outer)
    inner.objects.link(scene.objects["Lamp"])
    for subject, value in (("Star*", 4), ("collection:Set", 5), ("assembly:Tongue", 6)):
        stagecheck.set_limit(scene, GAP.id, value, subject)
    limits = Limits.from_json(limits_in_force(scene, tmp_path / "shot.blend").to_json())
    expected = {"Star*": 4, "Starlet": 3, "Lamp": 5, "Bell": 6, "Clapper": 6}
    assert {name: limits.of(GAP, name) for name in expected} == expected


def test_a_looser_group_is_pointed_out_once_and_so_is_a_subject_that_joins_it():
    findings = [Finding(GAP.id, "passed", name) for name in "ABC"]
    two = Limits(subjects={"collection:Rig": {GAP.id: 9}}, groups={"collection:Rig": ("A", "B")})
    three = replace(two, groups={"collection:Rig": ("A", "B", "C")})
    assert [each.subject for each in loosened(two, Limits(), "v1", findings)] == ["Joint Gap of collection:Rig"]
    assert [each.subject for each in loosened(three, two, "v1", findings)] == ["Joint Gap of C"]


def test_a_check_that_is_off_passes_nothing():
    new_scene()
    puppet()
    (finding,) = judged(GAP.id, Limits(severity={GAP.id: "off"})).values()
    assert (finding.status, finding.measured) == ("not_measured", None)


@pytest.mark.slow
def test_a_version_keeps_its_severities_and_patterns(addon, tmp_path):
    scene = new_scene(16)
    move(puppet(), 0.9, 4, 14)
    (project := tmp_path / "stagecheck.toml").write_text('subjects."H*".joint_gap = 5\nseverity.joint_gap = "warning"')
    shot = save(tmp_path / "shot.blend")
    first = stagecheck.commit(shot)
    assert {(each.status, each.limit) for each in first.findings if each.check == GAP.id} == {("warning", 5)}

    bpy.ops.stagecheck.set_severity(check=GAP.id, severity="off")
    assert scene.stagecheck.severities[0].severity == "off"
    stagecheck.set_severity(scene, "stale_bake", "off")
    second = stagecheck.commit(save(shot))
    off = [(each.check, each.status, each.stage) for each in second.findings if each.check in (GAP.id, "stale_bake")]
    assert {status for _, status, _ in off} == {"not_measured"} and ("stale_bake", "not_measured", "live") in off
    assert [each.subject for each in second.findings if each.check == "looser_limit"] == [
        "Severity of joint_gap",
        "Severity of stale_bake",
    ]
    assert sentences(stagecheck.diff(shot).details)["Limits"] == [
        "severity of joint_gap: warning to off",
        "severity of stale_bake: default to off",
    ]

    project.unlink()
    assert stagecheck.verify(shot, "v0001").status == stagecheck.verify(shot).status == "passed"
