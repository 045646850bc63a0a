from pathlib import Path

import bpy
import pytest
from stages import block, new_scene, save

from stagecheck import Store
from stagecheck.operators.last_report import shown
from stagecheck.production.versions.listing import entry

pytestmark = pytest.mark.usefixtures("addon")


def test_a_version_is_listed_opened_and_restored_with_no_work_lost(tmp_path):
    new_scene()
    shot = save(tmp_path / "shot.blend")
    bpy.ops.stagecheck.commit(message="Bare stage")
    listed = entry(Store.beside(shot), "v0001")
    assert (listed.message, listed.verdict) == ("Bare stage", "Passed")

    bpy.ops.stagecheck.open_version()
    assert Path(bpy.data.filepath) == Store.beside(shot).blend("v0001")
    with pytest.raises(RuntimeError, match="never changes"):
        bpy.ops.stagecheck.commit()

    bpy.ops.wm.open_mainfile(filepath=str(shot))
    block("Saved")
    save(shot)
    block("Unsaved")
    assert bpy.ops.stagecheck.restore(version="v0001") == {"FINISHED"}

    assert Path(bpy.data.filepath) == shot and shown().report.details["restored"] == "v0001"
    contents = []
    for name in ("shot", "shot.backup1", "shot.backup2"):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / f"{name}.blend"))
        contents.append({*bpy.data.objects.keys()} - {"Camera"})
    assert contents == [set(), {"Saved"}, {"Saved", "Unsaved"}]
