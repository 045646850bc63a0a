import json
import shutil
from pathlib import Path

import bpy
import numpy as np
import stages

import stagecheck
from stagecheck import Store
from stagecheck.core.files import sha256


def test_a_pack_plays_elsewhere_with_the_studio_gone(shot, cli, tmp_path):
    expected = stages.played("Curtain", Store.beside(shot).blend("v0001"))
    before = stages.hashes(tmp_path / "studio")

    outcome = cli("pack", shot, "-o", tmp_path / "pack", "--version", "v0001")

    assert outcome.exit_status == 0
    assert outcome.findings(check="replay", subject="Curtain", status="passed")
    assert stages.hashes(tmp_path / "studio") == before
    assert {entry.name for entry in tmp_path.iterdir()} == {"studio", "pack"}
    shutil.rmtree(tmp_path / "studio")
    farm = Path(shutil.move(tmp_path / "pack", tmp_path / "farm" / "job 1"))
    assert np.array_equal(stages.played("Curtain", farm / "shot.blend"), expected)
    assert not any(bpy.data.objects[name].is_missing for name in ("Table", "Vase"))
    paths = [Path(path).resolve() for path in bpy.utils.blend_paths(absolute=True)]
    assert sorted(path.name for path in paths if path.is_file() and path.is_relative_to(farm)) == [
        *("bell.wav", "flame.001.png", "set.blend", "vase.blend", "wood.png", "wood.png")
    ]
    assert len(list(farm.rglob("flame.*.png"))) == 3
    files = json.loads((farm / "pack.json").read_text())["files"]
    assert "shot.blend" in files and all(sha256(farm / name) == digest for name, digest in files.items())


def test_a_pack_brings_a_cache_that_lies_in_an_external_folder(tmp_path):
    shot = stages.baked_curtain(tmp_path / "studio" / "shot.blend")
    cache = stages.cache_of(bpy.data.objects["Curtain"])
    cache.name = "drape"
    (shot.parent / "blendcache_shot").rename(tmp_path / "sims")
    cache.filepath, cache.use_external = str(tmp_path / "sims"), True
    expected = stages.played("Curtain", stages.save(shot))
    assert expected[-1, 0, 0] > expected[0, 0, 0] + 0.01
    assert stagecheck.commit(shot).version

    assert stagecheck.pack(shot, tmp_path / "pack").status == "passed"

    shutil.rmtree(tmp_path / "sims")
    shutil.rmtree(tmp_path / "studio")
    assert np.array_equal(stages.played("Curtain", tmp_path / "pack" / "shot.blend"), expected)


def test_a_texture_that_changed_since_the_commit_refuses_the_pack(shot, cli, tmp_path):
    (shot.parent / "maps" / "wood.png").write_bytes(b"repainted")
    outcome = cli("pack", shot, "-o", tmp_path / "pack")
    assert outcome.exit_status == 1
    assert "wood.png has changed" in outcome.findings(status="refused")[0]["cause"]
    assert not (tmp_path / "pack").exists()


def test_a_pack_never_replaces_a_folder_with_files(two_versions, cli, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert cli("pack", two_versions, "-o", tmp_path).exit_status == 2
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_folder_with_only_litter_is_empty(tmp_path):
    stages.new_scene(2)
    assert stagecheck.commit(shot := stages.save(tmp_path / "shot.blend")).version
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack" / ".DS_Store").touch()
    assert stagecheck.pack(shot, tmp_path / "pack").details["path"].is_file()
