"""An Alembic or USD file that holds other frames than the show's."""

import shutil

import bpy
import cache_kinds as kinds
import pytest
from stages import block, judged, new_scene, save

from stagecheck.core.limits import Limits


def flag_exported_for(first, last, folder, suffix):
    scene = new_scene(last)
    scene.frame_start = first
    save(folder / "shot.blend")
    name = kinds.imported(folder, suffix)
    scene.frame_start, scene.frame_end = 1, 10
    return name, bpy.data.cache_files[0]


@pytest.mark.parametrize("suffix", [".abc", ".usdc"])
def test_file_that_does_not_cover_the_show_is_named(tmp_path, suffix):
    flag, file = flag_exported_for(21, 30, tmp_path, suffix)
    finding = judged("cache_state")[flag]
    assert (finding.status, "on frames 21-30, but the show is 1-10" in finding.cause) == ("warning", True)
    assert judged("cache_state", Limits(edition=1))[flag].status == "passed"

    file.frame_offset = -20
    assert judged("cache_state")[flag].status == "passed"
    file.frame_offset = -23
    assert "ends at frame 7, but the show runs to 10" in judged("cache_state")[flag].cause


def test_alembic_from_another_frame_rate_ends_early(tmp_path):
    flag, _ = flag_exported_for(1, 10, tmp_path, ".abc")
    bpy.context.scene.render.fps = 12
    assert "ends at frame 5," in judged("cache_state")[flag].cause


def test_sequence_that_starts_late_is_named(tmp_path):
    flag, file = flag_exported_for(1, 10, tmp_path, ".abc")
    for frame in range(4, 11):
        shutil.copy(tmp_path / "flag.abc", tmp_path / f"flag_{frame:04d}.abc")
    file.filepath, file.is_sequence = "//flag_0004.abc", True
    assert "on frames 4-10, but the show is 1-10" in judged("cache_state")[flag].cause


def test_prop_that_stands_still_in_a_short_file_is_not_named(tmp_path):
    scene = new_scene(4)
    save(tmp_path / "shot.blend")
    block("Crate")
    kinds.sheet("Flag").modifiers.new("Wave", "WAVE")
    bpy.ops.wm.alembic_export(filepath=str(tmp_path / "set.abc"), as_background_job=False)
    bpy.data.batch_remove([bpy.data.objects["Crate"], bpy.data.objects["Flag"]])
    bpy.ops.wm.alembic_import(filepath=str(tmp_path / "set.abc"), always_add_cache_reader=True)
    scene.frame_end = 10
    found = judged("cache_state")
    assert {each.status for name, each in found.items() if name.startswith("Crate")} == {"passed"}
    assert found["Flag"].status == "warning"
