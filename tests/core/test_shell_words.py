"""A suggested command can be pasted into a terminal, whatever its files are called."""

import json
import subprocess
import sys

import pytest

from stagecheck.core.shell_words import command_line, quoted_for_windows


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_the_shell_hands_over_the_very_words(tmp_path):
    words = ["take $1.blend", "it's `late`.blend", '"so" & more; *', "Théâtre\\", "~", ""]
    echo = "import json, sys; print(json.dumps(sys.argv[1:]))"
    line = command_line(sys.executable, "-c", echo, tmp_path, *words)
    assert json.loads(subprocess.check_output(["sh", "-c", line])) == [str(tmp_path), *words]


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\Théâtre\shot.blend", r"C:\Théâtre\shot.blend"),
        ("--recover", "--recover"),
        (r"C:\My Shots\Tom & Jo's (2).blend", '"C:\\My Shots\\Tom & Jo\'s (2).blend"'),
        ("C:\\My Shots\\", '"C:\\My Shots\\\\"'),
        ("take $1.blend", "'take $1.blend'"),
        ("Jo's `take.blend", "'Jo''s `take.blend'"),
    ],
)
def test_quoting_on_windows(word, quoted):
    assert quoted_for_windows(word) == quoted
