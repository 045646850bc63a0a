import json
import subprocess
import sys

import numpy as np
import pytest
from stages import played


@pytest.mark.windows
def test_demo_is_refused_repaired_and_plays_without_the_add_on(tmp_path):
    (tmp_path / "demo.blend").write_text("someone's own file")
    command = [sys.executable, "-m", "stagecheck", "demo", tmp_path, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert (report["refusal"]["status"], report["status"], report["version"]) == ("refused", "passed", "v0001")
    assert (tmp_path / "demo.blend").read_text() == "someone's own file"

    lag_mm = 1000 * abs((played("Torso", report["path"]) - played("Rod")).mean(axis=1)[:, 0]).max()
    [waist] = (each for each in report["findings"] if (each["subject"], each["stage"]) == ("Waist", "reopened"))
    assert np.isclose(lag_mm, waist["measured"], atol=0.2)
    assert np.ptp(played("Curtain")[:, 0, 0]) > 0.5
