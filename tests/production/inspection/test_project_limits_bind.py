"""A project's limits and waivers bind `view`, `cameras` and `loudness` as they bind `validate`."""

import bpy
import pytest
from sounds import tone, write
from views import shot

pytestmark = pytest.mark.usefixtures("addon")
LIMITS = "[limits]\nsubject_size = 90\nloudness = -30\n"
WAIVERS = """
[[waiver]]
check = "subject_size"
subject = "Hero"
reason = "a wide shot"

[[waiver]]
check = "loudness"
subject = "Scene mix"
reason = "a temporary mix"
"""


@pytest.fixture
def run(scene, cli, tmp_path):
    """Runs a command on a shot that passes the default limits, in a project with this `stagecheck.toml`."""
    shot(scene, frames=24)
    scene.sequence_editor_create().strips.new_sound("Music", str(write(tmp_path / "music.wav", tone(-23, 1))), 1, 1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))

    def in_project(command, text):
        (tmp_path / "stagecheck.toml").write_text(text)
        return cli(command, tmp_path / "shot.blend")

    return in_project


@pytest.mark.parametrize(("command", "check", "limit"), [("view", "subject_size", 90), ("loudness", "loudness", -30)])
def test_a_projects_limit_refuses_and_its_waiver_excuses(run, command, check, limit):
    refused = run(command, LIMITS)
    assert [(each["check"], each["limit"]) for each in refused.findings(status="refused")] == [(check, limit)]
    assert (refused.exit_status, refused.report["limits"]["scene"][check]) == (1, limit)
    waived = run(command, LIMITS + WAIVERS)
    (warning,) = waived.findings(check=check, status="warning")
    assert waived.exit_status == 0 and "Waived: a " in warning["cause"]


def test_a_camera_is_a_poor_choice_by_the_projects_limit_unless_that_is_waived(run):
    (poor,) = run("cameras", LIMITS).findings(check="camera_choice")
    assert poor["status"] == "warning" and "(limit 90%)" in poor["cause"]
    waived = run("cameras", LIMITS + WAIVERS)
    assert [each["status"] for each in waived.findings()] == ["passed"]
    assert waived.report["limits"]["waivers"][0]["reason"] == "a wide shot"
