"""What people do to a store in ordinary use: write to the wrong place, look at a version, clone it, prune it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import stages
from sounds import tone, write

import stagecheck
from stagecheck import Store
from stagecheck.core.files import files_under

pytestmark = pytest.mark.windows
RELEASED = Path(__file__).parents[2] / "stores" / "format-1" / "shot.versions"
NOBODY = 65534


@pytest.fixture
def store(shot):
    stagecheck.commit(shot)
    return Store.beside(shot)


def as_an_ordinary_user(*words):
    """Run Python in a process that permissions bind. Root gives up its right to overrule them."""
    is_root = sys.platform == "linux" and os.geteuid() == 0
    prefix = ["setpriv", "--bounding-set=-dac_override,-fowner", "--inh-caps=-all"] * is_root
    line = [*prefix, sys.executable, *map(str, words)]
    return subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120, check=False)


def command_as_an_ordinary_user(*words):
    done = as_an_ordinary_user("-m", "stagecheck", *words, "--json")
    return done.returncode, json.loads(done.stdout)


def rewrite(path, change):
    content = change(path.read_bytes())
    path.parent.chmod(0o755)
    path.chmod(0o644)
    path.unlink()  # versions share their files
    if content is not None:
        path.write_bytes(content)


WRITES = {
    "hold": lambda shot, inside: ("hold", inside / "shot.blend", "-o", inside / "shot.blend"),
    "bake": lambda shot, inside: ("bake", shot, "-o", inside / "shot.blend"),
    "bake in a new folder": lambda shot, inside: ("bake", shot, "-o", inside / "new" / "other.blend"),
    "commit": lambda shot, inside: ("commit", inside / "shot.blend"),
    "html": lambda shot, inside: ("log", shot, "--html", inside / "report.html"),
    "junit": lambda shot, inside: ("log", shot, "--junit", inside / "report.xml"),
    "pack": lambda shot, inside: ("pack", shot, "-o", inside / "job"),
    "cameras": lambda shot, inside: ("cameras", shot, "-o", inside),
    "normalise": lambda shot, inside: ("normalise", shot.with_name("a.wav"), "-o", inside / "a.wav", "--target", "-23"),
}


@pytest.mark.parametrize("words", WRITES.values(), ids=WRITES)
def test_no_command_writes_into_a_version(cli, shot, store, words):
    write(shot.with_name("a.wav"), tone(-20, 1))
    before = sorted(store.folder.rglob("*")), stages.hashes(store.folder)
    outcome = cli(*words(shot, store.folder / "v0001"))
    assert outcome.exit_status == 2 and "v0001, which never changes" in outcome.report["message"]
    assert (sorted(store.folder.rglob("*")), stages.hashes(store.folder)) == before


def test_no_step_of_a_pipeline_writes_into_a_version(cli, shot, store):
    step = 'name = "note"\ncommand = ["python", "-V"]\noutputs = ["shot.versions/v0001/report.html"]'
    (pipeline := shot.with_name("pipeline.toml")).write_text(f"format = 1\n[[step]]\n{step}")
    assert "never changes" in cli("run", pipeline).report["message"]


@pytest.mark.posix
@pytest.mark.parametrize("name", ["shot.blend", "blendcache_shot"])
def test_nothing_writes_into_a_version_through_a_link(cli, shot, store, tmp_path, name):
    (tmp_path / name).symlink_to(store.folder / "v0001" / name)
    outcome = cli("bake", shot, "-o", tmp_path / "shot.blend")
    assert outcome.exit_status == 2 and "never changes" in outcome.report["message"]


EXPERIMENT = """
import bpy
bpy.ops.ptcache.free_bake_all()
bpy.data.objects["Curtain"].modifiers["Cloth"].settings.mass = 5
bpy.context.scene.gravity.y = 9
for frame in (1, 2):
    bpy.context.scene.frame_set(frame)
"""


def test_an_experiment_in_plain_blender_leaves_the_open_version_whole(shot, store):
    script = f"import bpy, os, sys; bpy.ops.wm.open_mainfile(filepath=sys.argv[1]){EXPERIMENT}os._exit(7)"
    assert as_an_ordinary_user("-c", script, store.blend("v0001")).returncode == 7
    assert not stagecheck.verify(shot, playback=False).refusals


def test_with_the_add_on_the_experiment_plays_and_even_a_clone_of_an_old_store_stays_whole(addon, shot):
    store = Store(Path(shutil.copytree(RELEASED, Store.beside(shot).folder)))
    committed = stages.played("Curtain", store.blend("v0001"))
    exec(EXPERIMENT)
    assert np.abs(stages.played("Curtain") - committed).max() > 0.01
    assert [each.status for each in stagecheck.verify(shot, playback=False).findings] == ["passed"]


def test_prune_deletes_nothing_while_a_version_to_keep_is_damaged(cli, shot, store):
    stagecheck.commit(shot)
    rewrite(frame := next((store.folder / "v0002" / "blendcache_shot").iterdir()), lambda _: None)
    for dry_run in (["--dry-run"], []):
        outcome = cli("prune", shot, "--keep", 1, *dry_run)
        assert (outcome.exit_status, outcome.report["pruned"], outcome.report["freed_bytes"]) == (1, [], 0)
        assert outcome.findings(subject=f"v0002/blendcache_shot/{frame.name}", status="refused")
    assert cli("head", shot, "--recover").report["head"] == "v0001"


def test_prune_deletes_read_only_files_and_those_that_stay_remain_so(shot, store):
    stagecheck.commit(shot)
    _, report = command_as_an_ordinary_user("prune", shot, "--keep", 1)
    assert report["freed_bytes"] and not report["findings"]
    assert {entry.name for entry in store.folder.iterdir()} == {"HEAD", "accepted", "v0002"}
    kept = store.folder / "v0002"
    assert not any((kept / name).stat().st_mode & 0o222 for name in files_under(kept))


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs a second user")
def test_prune_counts_only_what_it_could_delete(shot, store):
    stagecheck.commit(shot)
    promised = stagecheck.prune(shot, 1, dry_run=True).details["freed_bytes"]
    (theirs := store.folder / "v0001" / "render").mkdir()
    (theirs / "0001.png").write_bytes(bytes(1000))
    os.chown(theirs, NOBODY, NOBODY)
    _, report = command_as_an_ordinary_user("prune", shot, "--keep", 1)
    assert report["freed_bytes"] == promised
    assert [(each["status"], each["subject"]) for each in report["findings"]] == [("warning", "v0001")]


@pytest.mark.parametrize("change", [lambda text: text.replace(b"\n", b"\r\n"), lambda _: None], ids=["crlf", "gone"])
def test_only_the_scene_and_its_caches_decide_whether_a_version_is_sound(cli, shot, tmp_path, change):
    store = Store(Path(shutil.copytree(RELEASED, Store.beside(shot).folder)))
    version = store.folder / "v0001"
    for path in (*version.glob("logs/*"), *version.glob("report.*"), version / "trace.npz"):
        rewrite(path, change)
    for path in (store.folder / "HEAD", version / "manifest.json"):
        rewrite(path, lambda text: text.replace(b"\n", b"\r\n"))

    assert cli("head", shot, "--recover").report["set_aside"] == []
    restored, packed = cli("restore", shot), cli("pack", shot, "-o", tmp_path / "job")
    assert (restored.report["restored"], packed.exit_status) == ("v0001", 0)
    assert restored.findings(subject="v0001/logs/prepare.log", status="warning")
    assert [each["status"] for each in packed.findings(check="replay")] == ["not_measured"]


def test_what_finder_and_explorer_leave_in_a_version_is_no_fault(shot, store):
    for name in (".DS_Store", "._shot.blend", "logs/Thumbs.db"):
        (store.folder / "v0001" / name).touch()
    assert [each.status for each in stagecheck.verify(shot, playback=False).findings] == ["passed"]


def test_a_reader_that_keeps_head_open_does_not_stop_a_commit(shot, store):
    with (store.folder / "HEAD").open():
        assert stagecheck.commit(shot).version == "v0002"
    assert store.head() == "v0002" and not stagecheck.verify(shot, playback=False).refusals


def test_a_proven_version_is_kept_if_head_cannot_be_written_at_all(cli, shot, store, monkeypatch):
    def denied(*_, **__):
        raise PermissionError(13, "Access is denied")

    head, opening, replacing = store.folder / "HEAD", Path.open, Path.replace
    with monkeypatch.context() as held:
        held.setattr(Path, "open", lambda *a, **k: (denied if a == (head, "r+b") else opening)(*a, **k))
        held.setattr(Path, "replace", lambda path, target: (denied if target == head else replacing)(path, target))
        assert "v0002 is proven and stored" in cli("commit", shot).report["message"]
    assert store.head() == "v0001"
    assert cli("head", shot, "--recover").report["head"] == "v0002"


@pytest.mark.posix
@pytest.mark.parametrize("words", [("commit",), ("head", "--recover"), ("prune", "--keep", 1)], ids=lambda w: w[0])
def test_a_read_only_store_is_bad_input(shot, store, words):
    stagecheck.commit(shot)
    store.folder.chmod(0o555)
    exit_status, report = command_as_an_ordinary_user(words[0], shot, *words[1:])
    assert exit_status == 2 and "cannot be written" in report["message"]
