import pytest
import stages

import stagecheck
from stagecheck import Store
from stagecheck.cli import main
from stagecheck.production.versions.diff import sentences


def size(folder):
    return sum({file.stat().st_ino: file.stat().st_size for file in folder.rglob("*") if file.is_file()}.values())


def test_prune_keeps_the_accepted_version_and_says_what_it_freed(shot, cli):
    store = Store.beside(shot)
    shared = store.folder / "v0002" / "blendcache_shot"
    shared.chmod(0o755)
    for frame in sorted(shared.iterdir())[:5]:  # the copy of the studio lost these links
        frame.unlink()
        frame.hardlink_to(store.folder / "v0001" / "blendcache_shot" / frame.name)
    before = size(store.folder)

    report = cli("prune", shot, "--keep", 1).report

    assert (report["pruned"], report["kept"]) == (["v0001"], ["v0002"])
    assert report["freed_bytes"] == before - size(store.folder)
    assert {entry.name for entry in store.folder.iterdir()} == {"HEAD", "accepted", "v0002"}
    assert stagecheck.verify(shot, playback=False).status == "passed"


def test_a_dry_run_deletes_nothing(shot, cli):
    before = stages.hashes(shot.parent)
    assert cli("prune", shot, "--keep", 1, "--dry-run").report["pruned"] == ["v0001"]
    assert stages.hashes(shot.parent) == before


def test_prune_spares_versions_newer_than_a_head_that_was_set_back(shot):
    (Store.beside(shot).folder / "HEAD").write_text("v0001\n")
    assert stagecheck.prune(shot, 1).details["kept"] == ["v0001", "v0002"]


def test_the_accepted_version_cannot_be_pruned(two_versions):
    with pytest.raises(stagecheck.BadInput, match="always stays"):
        stagecheck.prune(two_versions, 0)


def test_diff_names_the_limit_and_what_moves_differently(two_versions, cli):
    report = cli("diff", two_versions).report

    assert report["limits"] == [{"limit": "cloth_carrier", "subject": "Curtain", "before": 3.0, "after": 1.5}]
    motion = {each["subject"]: each["mm"] for each in report["motion"]}
    assert motion.keys() == {"Curtain", "Curtain Traveller"}
    assert motion["Curtain Traveller"] == pytest.approx(400, abs=0.01)
    assert sentences(report)["Settings and Keys"] == ["Curtain Traveller: keys of X location changed on frames 13-24"]


def test_diff_of_every_frame_agrees_with_plain_blender(two_versions):
    store = Store.beside(two_versions)
    wide, narrow = (stages.played("Curtain", store.blend(version)) for version in ("v0001", "v0002"))
    widest_mm = 1000 * (((wide - narrow) ** 2).sum(axis=-1) ** 0.5).max()

    motion = stagecheck.diff(two_versions, "v0001", "v0002", every_frame=True).details["motion"]

    assert next(each["mm"] for each in motion if each["subject"] == "Curtain") >= widest_mm - 0.01 > 399


def test_a_version_does_not_differ_from_itself(two_versions, capfd):
    assert main(["diff", str(two_versions), "2", "HEAD"]) == 0
    assert "Nothing moves differently on the 24 frames compared." in capfd.readouterr().out


def test_the_oldest_version_has_none_before_it(shot, cli):
    stagecheck.prune(shot, 1)
    assert "oldest" in cli("diff", shot).report["message"]
