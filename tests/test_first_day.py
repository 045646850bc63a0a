"""What an artist does first, from end to end. On Windows every one of these needs a worker that starts."""

import json
import os
import subprocess
import sys

import bpy
import numpy as np
import pytest
import stages
from books import ADA, book_text, cue

from stagecheck import Store

pytestmark = [pytest.mark.windows, pytest.mark.skipif(os.name != "nt", reason="Other tests tell this story on Linux")]


def test_shot_is_committed_restored_and_packed_to_another_drive(addon, cli, tmp_path, other_drive):
    shot = stages.baked_curtain(tmp_path / "Zoë's shots" / "shot.blend")
    expected = stages.played("Curtain", shot)
    assert np.ptp(expected[:, 0, 0]) > 0.1
    assert bpy.ops.stagecheck.commit(message="First") == {"FINISHED"}
    assert Store.beside(shot).head() == "v0001"

    stages.new_scene()
    stages.save(shot)
    assert cli("restore", shot, "v0001").exit_status == 0
    assert np.array_equal(stages.played("Curtain", shot), expected)

    assert cli("pack", shot, "-o", other_drive / "pack").exit_status == 0
    assert np.array_equal(stages.played("Curtain", other_drive / "pack" / "shot.blend"), expected)


def test_play_is_staged_and_accepted(tmp_path):
    cues = [cue(0, "music", 3, tune="waltz"), cue(0, "curtain", 1.5, to="open"), cue(0.5, "walk", 2, to=[-1.2, 0])]
    (book := tmp_path / "walk.toml").write_text(book_text(cues, ADA, duration=3), encoding="utf-8")
    command = [sys.executable, "-m", "stagecheck", "play", book, "-o", tmp_path / "out", "--no-film", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["version"] == Store.beside(tmp_path / "out" / "walk.blend").head() == "v0001"
