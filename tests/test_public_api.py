"""All that a release offered to programs is still there. Lines join `released_api.txt`, and never leave it."""

import subprocess
import sys
from pathlib import Path

import public_api
import pytest

import stagecheck

RELEASED = set(Path(__file__).with_name("released_api.txt").read_text(encoding="utf-8").splitlines())


def test_released_names_parameters_flags_properties_and_ids_are_all_there(addon):
    now = set(public_api.lines())
    assert not {line for line in RELEASED - now if " requires " not in line}
    assert not {line for line in now - RELEASED if " requires " in line and line.split()[0] in RELEASED}


def test_the_terminal_is_there_after_a_plain_import():
    script = "import sys, stagecheck; sys.exit(stagecheck.cli.main(['--version']))"
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, timeout=60, check=True)
    assert stagecheck.__version__ in done.stdout


@pytest.mark.parametrize("path", ["theatre/book/book.schema.json", "theatre/plays/hello.toml"])
def test_published_files_keep_their_places(path):
    assert Path(stagecheck.__file__).parent.joinpath(path).is_file()
