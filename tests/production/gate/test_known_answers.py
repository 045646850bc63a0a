"""The scenes of ../shared/scenes, against the verdicts and figures that were measured for them in plain Blender."""

import subprocess
import sys
from pathlib import Path

import pytest

import stagecheck

SCRIPTS = Path(__file__).parents[4] / "shared" / "scenes"

# scene: the checks that must refuse it, one figure (check, subject, mm, frame), and whether a repair saves it
ANSWERS = {
    "puppets": {
        "calm": ((), ("joint_gap", "Waist", 1.873, 25), None),
        "just_under": ((), ("joint_gap", "Waist", 2.981, 10), None),
        "just_over": (("joint_gap",), ("joint_gap", "Waist", 3.044, 10), False),
        "moving_start": (("held_frame", "joint_gap"), ("joint_gap", "Waist", 10.638, 2), True),
        "slider": ((), ("joint_gap", "Waist", 1.870, 25), None),
        "stale_bake": (("joint_gap",), ("joint_gap", "Waist", 900.113, 44), True),
    },
    "curtains": {
        "curtain_unbaked": ((), ("cloth_carrier", "Curtain", 0, None), None),
        "curtain_baked": ((), ("cloth_carrier", "Curtain", 0, None), None),
        "curtain_old_show": (("cloth_carrier",), ("cloth_carrier", "Curtain", 1000, 24), True),
        "curtain_renamed": (("cache_state",), ("cloth_carrier", "Curtain", 0, None), True),
        "curtain_missing_frame": (("cache_state",), ("cloth_carrier", "Curtain", 0.375, 36), True),
    },
}


@pytest.mark.skipif(not SCRIPTS.is_dir(), reason="the reference scenes in ../shared/scenes are not here")
@pytest.mark.parametrize("script", ANSWERS)
def test_reference_scenes_get_their_verdicts(script, tmp_path):
    subprocess.run([sys.executable, SCRIPTS / f"{script}.py", tmp_path], check=True, capture_output=True, timeout=120)
    for name, (refusing, (check, subject, mm, frame), is_repaired) in ANSWERS[script].items():
        report = stagecheck.validate(tmp_path / f"{name}.blend")
        assert {each.check for each in report.refusals} - {"stale_bake"} == set(refusing), name
        figure = next(each for each in report.findings if (each.check, each.subject) == (check, subject))
        assert figure.measured == pytest.approx(mm, abs=0.01), name
        assert frame in (None, figure.frame), name
        if refusing:
            repaired = stagecheck.validate(tmp_path / f"{name}.blend", repair=True)
            assert (repaired.status == "passed") == is_repaired, name
