"""Shares, drives and long paths."""

import os

import bpy
import cache_kinds as kinds
import numpy as np
import pytest
import stages

import stagecheck
from stagecheck.core.path_limit import is_limited, require_short
from stagecheck.production.gate.commit import commit
from stagecheck.scene.sound.replacing import replace_sound

pytestmark = [pytest.mark.windows, pytest.mark.skipif(os.name != "nt", reason="these are Windows' own paths")]
limited = pytest.mark.skipif(not is_limited(), reason="long paths are switched on")


def textured(owner, path, written):
    image = bpy.data.images.new(path.name, 4, 4)
    image.save(filepath=str(path))
    image.source, image.filepath = "FILE", written
    material = bpy.data.materials.new("Wood")
    material.use_nodes = True
    material.node_tree.nodes.new("ShaderNodeTexImage").image = image
    owner.data.materials.append(material)


def test_a_texture_on_a_share_is_found(tmp_path, share):
    stages.new_scene(2)
    stages.save(tmp_path / "shot.blend")
    textured(stages.block("Table"), share / "wood.png", str(share / "wood.png"))
    assert stages.judged("missing_file")["wood.png"].status == "passed"


def test_a_shot_on_a_share_is_validated_committed_restored_and_packed(share, other_drive):
    shot = stages.baked_curtain(share / "shot.blend")
    textured(bpy.data.objects["Curtain"], share / "wood.png", "//wood.png")
    kinds.node_simulation(share)
    wanted = stages.played("Curtain", stages.save(shot))

    for action in (stagecheck.validate, stagecheck.commit, stagecheck.restore):
        assert [each for each in action(shot).findings if each.status in ("refused", "warning")] == []
    assert stagecheck.pack(shot, other_drive / "pack").status == "passed"

    for blend in (shot, other_drive / "pack" / "shot.blend"):
        assert np.array_equal(stages.played("Curtain", blend), wanted)
        assert bpy.data.images["wood.png"].filepath.startswith("//")


def test_a_sound_on_another_drive_replaces_one_with_a_relative_path(tmp_path, other_drive):
    stages.new_scene(2)
    stages.save(tmp_path / "shot.blend")
    (other_drive / "new.wav").touch()
    speaker = bpy.data.speakers.new("Bell")
    speaker.sound = bpy.data.sounds.load("//old.wav")
    replace_sound(speaker.sound, other_drive / "new.wav")
    assert speaker.sound.filepath == str(other_drive / "new.wav")


@limited
def test_the_limits_of_files_and_folders_are_exact(tmp_path):
    def of_length(length):
        return tmp_path / ("x" * (length - len(str(tmp_path)) - 1))

    require_short([of_length(259), of_length(247) / "a"])
    for path in (of_length(260), of_length(248) / "a"):
        with pytest.raises(stagecheck.BadInput, match="Shorten the names in it by 1,"):
            require_short([path])


@limited
def test_a_frame_whose_path_would_be_too_long_is_refused_before_baking(tmp_path):
    stages.new_scene(4)
    sheet = stages.curtain("The heavy velvet curtain at the very front of the great stage")
    shot, labels = stages.save(tmp_path / "a folder of some length" / "shot.blend"), []

    with pytest.raises(stagecheck.BadInput, match=r"blendcache_shot.*\.bphys has \d+ characters.*LongPathsEnabled"):
        stagecheck.finish(commit(shot), lambda progress: labels.append(progress.label))
    assert labels and not any("Baking" in label for label in labels)

    stages.cache_of(sheet).name = "velvet"
    assert stagecheck.commit(stages.save(shot)).version == "v0001"
    with pytest.raises(stagecheck.BadInput, match="Windows takes at most"):
        stagecheck.pack(shot, tmp_path / ("p" * (200 - len(str(tmp_path)))))


def test_a_library_on_another_drive_is_committed_and_packed(tmp_path, other_drive):
    stages.new_scene(2)
    library = stages.save(other_drive / "set.blend")
    textured(stages.block("Table"), other_drive / "wood.png", "//wood.png")
    stages.save(library)
    stages.new_scene(2)
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.objects = ["Table"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])

    assert stagecheck.commit(shot := stages.save(tmp_path / "shot.blend")).version == "v0001"
    assert stagecheck.pack(shot, tmp_path / "pack").status == "passed"
    assert len(list((tmp_path / "pack").rglob("wood.png"))) == 1
