import json

import bpy
import pytest
from stages import new_scene, save

from stagecheck import Finding, Report
from stagecheck.core.limits import Limits, Waiver
from stagecheck.operators.last_report import last_report
from stagecheck.production.gate.strictness import strictly


def test_strict_run_refuses_every_warning_that_no_waiver_excuses():
    limits = Limits(waivers=(Waiver("pop", "Flag*", "It cracks in the wind"),))
    found = [("warning", "Skirt"), ("warning", "Flag"), ("refused", "Flag.001"), ("not_measured", "Cape")]
    report = strictly(Report(limits.waived(Finding("pop", *each) for each in found)), limits)
    assert [each.status for each in report.findings] == ["refused", "warning", "warning", "not_measured"]


def test_strict_operator_refuses_a_scene_with_no_camera(addon, tmp_path):
    new_scene(2).camera = None
    save(tmp_path / "shot.blend")
    with pytest.raises(RuntimeError):
        bpy.ops.stagecheck.commit(strict=True, quick=True)
    assert last_report().details["strict"] and not last_report().version


def test_job_template_hands_strict_and_quick_to_its_tasks(cli, tmp_path):
    new_scene(2)
    cli("commit", save(tmp_path / "shot.blend"), "--strict", "--quick", "--export-job", tmp_path / "job.json")
    (step,) = json.loads((tmp_path / "job.json").read_text())["steps"]
    assert {"--strict", "--quick"} <= {*step["script"]["actions"]["onRun"]["args"]}
