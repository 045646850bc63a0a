"""A number that Python cannot print or calculate with is a mistake in the file, whichever file that is."""

import pytest

from stagecheck import BadInput
from stagecheck.core.project_file import project_limits
from stagecheck.production.proposals.remits import Remits
from stagecheck.production.runner.pipeline_file import load
from stagecheck.theatre.book.reading import read_book
from stagecheck.theatre.puppets.profile import read_profile

READERS = {
    "stagecheck.toml": ("limits.joint_gap = {}", lambda path: project_limits(path.with_name("shot.blend"))),
    "shot.owners.toml": ("owners.Ann = {}", lambda path: Remits.beside(path.with_name("shot.blend"))),
    "pipeline.toml": ('step = [{{ name = "a", time_limit = {} }}]', load),
    "book.toml": ("act = [{{ duration = {} }}]", read_book),
    "puppet.toml": ("height = {}", read_profile),
}


@pytest.mark.parametrize("number", ["9" * 5000, "0x" + "F" * 5000, "-" + "9" * 400], ids=["long", "hex", "no float"])
@pytest.mark.parametrize("name", READERS)
def test_a_long_number_is_bad_input(name, number, tmp_path):
    line, read = READERS[name]
    (tmp_path / name).write_text(f"format = 1\n{line.format(number)}\n# the end\n")
    with pytest.raises(BadInput, match=rf"{name}.*more than 300 digits \(at line 2\)"):
        read(tmp_path / name)
