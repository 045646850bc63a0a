import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import pytest
from stages import block, hashes, new_scene, save


@pytest.fixture
def shot(tmp_path):
    new_scene()
    block("Table")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), compress=False)
    return tmp_path / "shot.blend"


def assert_one_line(outcome, exit_status, words):
    assert (outcome.exit_status, outcome.report["status"]) == (exit_status, "error")
    assert words in outcome.report["message"]
    assert "\n" not in outcome.report["message"]
    assert "Traceback" not in outcome.stderr


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: b"", "is empty"),
        (lambda data: b"a shopping list", "not a .blend"),
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: b"\x28\xb5\x2f\xfd" + data[:9], "truncated"),
        (lambda data: re.sub(rb"v(0?)\d{3}", rb"v\g<1>909", data, count=1), "saved by Blender 9.9"),
    ],
)
def test_unreadable_scene_is_bad_input(cli, shot, spoil, words):
    shot.write_bytes(spoil(shot.read_bytes()))
    before = hashes(shot.parent)
    assert_one_line(cli("commit", shot), 2, words)
    assert hashes(shot.parent) == before


@pytest.mark.parametrize("command", ["commit", "validate", "log"])
def test_missing_scene_is_bad_input(cli, tmp_path, command):
    assert_one_line(cli(command, tmp_path / "nothing.blend"), 2, "does not exist")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["head", "verify"])
def test_scene_without_versions_has_no_head(cli, shot, command):
    assert_one_line(cli(command, shot), 2, "no accepted version")


def test_wrong_arguments_still_answer_in_json(cli, shot):
    assert_one_line(cli("hold", shot), 2, "-o")
    assert_one_line(cli("bake", shot, "-o", shot.with_suffix(".txt")), 2, "ends in .blend")


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions")
def test_read_only_folder_is_bad_input(shot):
    # Root writes anywhere, so the command gives up root once Python has imported it.
    script = (
        "import os, sys, zstandard, stagecheck.cli.many, stagecheck.production.gate.commit\n"
        "from stagecheck.cli import main\n"
        "main(['log', sys.argv[1]]); os.getuid() or os.setuid(65534); sys.exit(main(['commit', sys.argv[1]]))"
    )
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "shot.blend")
        copy.write_bytes(shot.read_bytes())
        Path(folder).chmod(0o555)
        done = subprocess.run([sys.executable, "-c", script, copy], capture_output=True, text=True, timeout=60)
        assert list(Path(folder).iterdir()) == [copy]
    assert done.returncode == 2, done.stderr
    assert "cannot be written" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("script", "flags", "words"),
    [("import os; os.abort()", (), "died of signal 6"), ("while True: pass", ("--timeout", 4), "time limit")],
)
def test_crashed_or_hung_worker_is_a_failure_that_loses_nothing(cli, shot, script, flags, words):
    text = bpy.data.texts.new("trouble.py")
    text.write(script)
    text.use_module = True
    before = hashes(save(shot).parent)
    assert_one_line(cli("commit", shot, "--scripts", *flags), 3, words)
    assert hashes(shot.parent) == before
