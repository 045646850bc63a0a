import math

import pytest

from stagecheck import BadInput, Finding
from stagecheck.checks.joint_gap import GAP
from stagecheck.checks.limit_warnings import unknown_limits
from stagecheck.core.limits import Limits, Waiver
from stagecheck.core.project_file import project_limits

PROJECT = """\
format = 1
[limits]
joint_gap = 2
[subjects."Épaule.L"]
joint_gap = 4.5
[[waiver]]
check = "joint_gap"
subject = "Tail"
reason = "Off screen"
up_to = 5
scene = "seq1/*.blend"
"""


def project(folder, content, name="stagecheck.toml"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / "seq1" / "shot.blend"


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (PROJECT, "stagecheck.toml"),
        (PROJECT.replace("\n", "\r\n").encode("utf-8-sig"), "Stagecheck.TOML"),
        (PROJECT.encode("utf-16"), "stagecheck.toml"),
    ],
)
def test_a_project_file_binds_the_scenes_below_it(tmp_path, content, name):
    limits = project_limits(project(tmp_path, content, name))
    assert (limits.of(GAP, "Waist"), limits.of(GAP, "Épaule.L")) == (2, 4.5)
    assert limits.waivers == (Waiver("joint_gap", "Tail", "Off screen", 5),)
    assert not project_limits(tmp_path / "seq2" / "shot.blend").waivers


def test_the_nearest_project_file_wins(tmp_path):
    shot = project(tmp_path, PROJECT)
    shot.parent.mkdir()
    project(shot.parent, "limits.joint_gap = 1")
    assert project_limits(shot) == Limits({"joint_gap": 1})


def test_a_limit_in_decibels_may_be_negative(tmp_path):
    assert project_limits(project(tmp_path, "limits.true_peak = -1")).scene == {"true_peak": -1}


def test_the_narrowest_value_wins_and_the_scene_over_the_project():
    in_project = Limits({"joint_gap": 2}, {"Knee": {"joint_gap": 4}, "Hip": {"joint_gap": 4}})
    limits = Limits({"joint_gap": 1}, {"Hip": {"joint_gap": 5}}).over(in_project)
    assert [limits.of(GAP, name) for name in ("Neck", "Knee", "Hip")] == [1, 4, 5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[limit]\njoint_gap = 2", "Did you mean limits?"),
        ('limits.joint_gap = "2 mm"', "no quotes and no unit"),
        ("limits.joint_gap = nan", "Write a number"),
        ("limits.joint_gap = true", "Write a number"),
        ("limits.joint_gap = 2,5", "line 1"),
        ("[subjects.Elbow.L]\njoint_gap = 2", "in quotes"),
        ('[[waiver]]\ncheck = "joint_gap"\nsubject = "Tail"', "needs a reason"),
        ('[[waiver]]\ncheck = "joint_gap"\nsubject = "Tail"\nreason = " "', "needs a reason"),
        ('[waiver]\ncheck = "joint_gap"', "two brackets"),
        ("format = 2", "has format 2"),
        ("# é".encode("cp1252"), "not UTF-8"),
        pytest.param("#" * 1_000_001, "larger than 1 MB", id="huge"),
    ],
)
def test_a_faulty_project_file_is_named_with_its_fault(tmp_path, content, message):
    with pytest.raises(BadInput) as raised:
        project_limits(project(tmp_path, content))
    assert message in str(raised.value) and str(tmp_path / "stagecheck.toml") in str(raised.value)


def test_a_mistyped_limit_is_pointed_out():
    (finding,) = unknown_limits(Limits({"joint_gap": 1, "jointgap": 1}))
    assert (finding.status, finding.subject, finding.fix) == ("warning", "jointgap", "Did you mean joint_gap?")


@pytest.mark.parametrize(
    ("subject", "measured", "status"),
    [("Tail", 5.0, "warning"), ("Tail", 5.001, "refused"), ("Tail", math.nan, "refused"), ("Hip", 4.0, "refused")],
)
def test_a_waiver_excuses_only_its_subject_up_to_its_figure(subject, measured, status):
    limits = Limits(waivers=(Waiver("joint_gap", "Tail", "Off screen", up_to=5),))
    (finding,) = limits.waived([Finding("joint_gap", "refused", subject, 1, measured, 3.0, "mm")])
    assert (finding.status, finding.limit) == (status, 3.0)
    assert ("Off screen" in finding.cause) == (status == "warning")


def test_every_mistake_comes_with_its_line_even_where_lines_end_in_cr(tmp_path):
    with pytest.raises(BadInput, match=r"toml:3: joint_gap is '2'.*\n.*toml:7: unknown key \"chek\""):
        project_limits(project(tmp_path, PROJECT.replace("= 2", '= "2"').replace("check", "chek").replace("\n", "\r")))


def test_a_name_keeps_its_accents_as_they_were_typed(tmp_path):
    name = "E\N{COMBINING ACUTE ACCENT}paule"
    assert project_limits(project(tmp_path, f'subjects."{name}".joint_gap = 4')).of(GAP, name) == 4
