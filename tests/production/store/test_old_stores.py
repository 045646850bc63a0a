"""Stores as released versions of Stagecheck wrote them. Never change one: add a folder for each new format."""

import json
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from stages import body, new_scene, played, save

import stagecheck
from stagecheck import Store
from stagecheck.cache_io import bodies
from stagecheck.production.store.manifest import MANIFEST_FORMAT
from stagecheck.scene.simulations import simulations_of

STORES = Path(__file__).parents[2] / "stores"


@pytest.mark.parametrize("number", range(1, MANIFEST_FORMAT + 1))
@pytest.mark.windows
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


@pytest.mark.parametrize("number", range(1, bodies.BODIES_FORMAT + 1))
def test_rigid_bodies_of_each_format_load(tmp_path, number):
    """The sample is a ball that falls for 12 frames. Here there is no gravity, so only the file can make it fall."""
    new_scene(12).use_gravity = False
    body("Ball")
    save(tmp_path / "shot.blend")
    scene = bpy.context.scene
    assert bodies.load(scene, simulations_of(scene)[0], STORES / f"rigid_bodies-{number}.zst")
    np.testing.assert_allclose(played("Ball").mean(axis=1)[:, 2], -9.81 / 2 * (np.arange(12) / 24) ** 2, atol=0.01)
