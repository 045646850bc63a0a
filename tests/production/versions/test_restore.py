import shutil

import bpy
import cache_kinds as kinds
import numpy as np
import pytest
import stages

import stagecheck
from stagecheck import Store
from stagecheck.production.versions.restoring import restore


def test_restore_brings_back_the_caches_and_keeps_what_was_there(shot, cli):
    store = Store.beside(shot)
    stored, narrow = stages.hashes(store.folder), stages.played("Curtain", shot)
    wide = stages.played("Curtain", store.blend("v0001"))
    assert np.abs(wide - narrow).max() > 0.3

    outcome = cli("restore", shot, "1")

    assert (outcome.exit_status, outcome.report["restored"]) == (0, "v0001")
    assert {each["check"] for each in outcome.findings(status="warning")} <= {"absolute_path", "loudness"}
    assert np.array_equal(stages.played("Curtain", outcome.report["backup"]), narrow)
    assert np.array_equal(stages.played("Curtain", shot), wide)
    assert bpy.data.images["wood.png", None].filepath == "//maps/wood.png"
    assert stages.hashes(store.folder) == stored
    frames = list((shot.parent / "blendcache_shot").iterdir())
    assert all(file.stat().st_nlink == 1 and file.stat().st_mode & 0o200 for file in (shot, *frames))


def test_a_lost_working_file_comes_back_though_a_texture_is_gone(shot, cli):
    shot.unlink()
    shutil.rmtree(shot.parent / "blendcache_shot")
    (shot.parent / "maps" / "wood.png").unlink()

    outcome = cli("restore", shot)

    assert (outcome.exit_status, outcome.report["restored"], outcome.report["backup"]) == (0, "v0002", None)
    assert outcome.findings(check="missing_file", status="warning")
    assert np.array_equal(stages.played("Curtain", shot), stages.played("Curtain", Store.beside(shot).blend("v0002")))


def test_a_damaged_version_is_not_restored(shot, cli):
    frame = sorted((shot.parent / "shot.versions/v0001/blendcache_shot").iterdir())[-1]
    frame.unlink()
    before = stages.hashes(shot.parent)

    outcome = cli("restore", shot, "v0001")

    assert outcome.exit_status == 1
    assert frame.name in outcome.findings(status="refused")[0]["cause"]
    assert stages.hashes(shot.parent) == before


def test_a_cancelled_restore_changes_nothing(shot):
    before = stages.hashes(shot.parent)
    steps = restore(shot, "v0001")
    next(progress for progress in steps if progress.fraction >= 0.4)
    assert stages.hashes(shot.parent) != before
    steps.close()
    assert stages.hashes(shot.parent) == before


def test_an_unknown_version_is_bad_input(two_versions, cli):
    outcome = cli("restore", two_versions, "../v0001")
    assert outcome.exit_status == 2
    assert "It has: v0001, v0002" in outcome.report["message"]


def test_the_backup_plays_its_own_bakes(tmp_path):
    """Each of these names a place in the cache folder, which the restore fills with other frames."""
    stages.new_scene(8)
    shot, own = stages.save(tmp_path / "shot.blend"), tmp_path / "blendcache_shot"
    stages.draw(sheet := stages.curtain(), 2, 8, metres=0.1)
    stages.cache_of(sheet).name, stages.cache_of(sheet).use_disk_cache = "drape", True
    stages.bake_by_hand()
    kinds.node_simulation(tmp_path)
    kinds.bake_nodes("//blendcache_shot/nodes")
    bpy.data.objects[kinds.mesh_cache(own)].modifiers[0].filepath = str(own / "take.pc2")
    assert stagecheck.commit(stages.save(shot)).version

    bpy.ops.ptcache.free_bake_all()
    stages.draw(sheet, 2, 8, metres=0.4)
    stages.bake_by_hand()
    stages.cache_of(sheet).filepath, stages.cache_of(sheet).use_external = "//blendcache_shot", True
    bpy.data.node_groups["Creep"].nodes["Set Position"].inputs["Offset"].default_value.x = 0.3
    kinds.bake_nodes("//blendcache_shot/nodes")
    (own / "take.pc2").write_bytes((own / "take.pc2").read_bytes()[: -96 * 4] + bytes(96 * 4))
    stages.save(shot)
    before = {name: stages.played(name, shot) for name in ("Curtain", "Snail", "Take")}

    backup = stagecheck.restore(shot).details["backup"]

    assert not any(np.array_equal(stages.played(name, shot), before[name]) for name in before)
    assert [name for name in before if not np.array_equal(stages.played(name, backup), before[name])] == []


def test_a_working_file_that_no_longer_opens_is_kept_as_it_is(shot):
    broken = b"no scene, though it names //blendcache_shot/nodes"
    shot.write_bytes(broken)
    report = stagecheck.restore(shot)
    assert (report.details["restored"], report.details["backup"].read_bytes()) == ("v0002", broken)
    assert [each.status for each in report.findings if each.check == "backup"] == ["warning"]


@pytest.mark.posix
@pytest.mark.parametrize("command", ["restore", "bake"])
def test_links_stay_links_and_what_they_lead_to_is_replaced(shot, cli, tmp_path, command):
    (disk := tmp_path / "disk").mkdir()
    links = {shot: disk / "real.blend", shot.with_name("blendcache_shot"): disk / "frames"}
    for link, real in links.items():
        link.symlink_to(link.rename(real))
    version = Store.beside(shot).blend("v0001")

    outcome = cli("restore", shot, "v0001") if command == "restore" else cli("bake", version, "-o", shot)

    assert outcome.exit_status == 0
    assert {link: link.readlink() for link in links} == links
    assert set(disk.iterdir()) == set(links.values())
    np.testing.assert_allclose(stages.played("Curtain", shot), stages.played("Curtain", version), atol=1e-5)
