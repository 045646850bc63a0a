"""Stores as released versions of Stagecheck wrote them. Never change one: add a folder for each new format."""

import json
import shutil
from pathlib import Path

import pytest

import stagecheck
from stagecheck import Store
from stagecheck.production.manifest import MANIFEST_FORMAT

STORES = Path(__file__).parents[2] / "stores"


@pytest.mark.parametrize("number", range(1, MANIFEST_FORMAT + 1))
def test_store_of_each_format_verifies_plays_and_takes_a_commit(cli, shot, number):
    store = Store(Path(shutil.copytree(STORES / f"format-{number}" / "shot.versions", Store.beside(shot).folder)))
    assert json.loads((store.folder / "v0001" / "manifest.json").read_text())["format"] == number
    assert [each["message"] for each in cli("log", shot).report["versions"]] == ["A curtain is drawn"]
    assert store.report("v0001").status == "passed"

    outcome = cli("verify", shot)
    assert outcome.exit_status == 0
    assert outcome.findings(check="replay", status="passed") and outcome.findings(check="cache_state", status="passed")

    assert stagecheck.commit(shot).version == "v0002"
    assert not stagecheck.verify(shot, playback=False).refusals
