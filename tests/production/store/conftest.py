"""One real proof, replayed without Blender, so that a test can commit hundreds of times."""

import shutil
from pathlib import Path

import pytest
import stages

from stagecheck import finish
from stagecheck.core.progress import Progress
from stagecheck.production.gate import commit as committing
from stagecheck.production.gate.options import DEFAULTS
from stagecheck.production.gate.prove import prove
from stagecheck.production.gate.sources import as_source


@pytest.fixture(scope="session")
def proven(tmp_path_factory):
    """A project folder with a three-frame shot, the candidate that the gate made of it, and its proof."""
    folder = tmp_path_factory.mktemp("proven")
    stages.new_scene(last=3)
    sheet = stages.curtain(cuts=2)
    shot = stages.save(folder / "project" / "shot.blend")
    stages.cache_of(sheet).use_disk_cache = True
    stages.bake_by_hand()
    stages.save(shot)
    proof = finish(prove(as_source(shot), folder / "candidate" / shot.name, folder / "work", DEFAULTS))
    assert not proof.report.refusals
    return folder, proof


@pytest.fixture
def shot(proven, tmp_path, monkeypatch):
    """A working file. Committing it does all that a commit does, but takes the gate's results from `proven`."""
    folder, proof = proven

    def replayed(source, candidate, work, *_, **__):
        yield Progress("Proving")
        (work / "logs").mkdir(exist_ok=True)
        shutil.copytree(folder / "candidate", candidate.parent, dirs_exist_ok=True, copy_function=shutil.copyfile)
        (candidate.parent / "shot.blend").rename(candidate)
        return proof

    monkeypatch.setattr(committing, "prove", replayed)
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    return Path(shutil.copytree(folder / "project", tmp_path / "project")) / "shot.blend"
