"""Threads, memory, disk, orphans, and shots that are too large."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import bpy
import pytest
import stages
from crashes import command, family, is_alive, is_worker, litter, until

import stagecheck
from stagecheck import BadInput, Store, finish
from stagecheck.cache_io.save_as import save
from stagecheck.core.processes import Allowance, cores, supervise
from stagecheck.production.gate.capacity import MOST_FILE_BYTES, MOST_FRAMES
from stagecheck.production.gate.scene_capacity import require_capacity
from stagecheck.scene.compat import THREAD_POOL_OBEYS

BUSY = """
import bpy, time
for _ in range(3):  # a thread that is already awake leaves only when it runs out of work
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.modifiers.new("Smooth", "SUBSURF").levels = 8
    everyone, alone = time.process_time(), time.thread_time()
    bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
print((time.process_time() - everyone) / (time.thread_time() - alone), cores(), flush=True)
"""


@pytest.mark.skipif(cores() < 2, reason="one core cannot show a second thread")
@pytest.mark.skipif(not THREAD_POOL_OBEYS, reason="the thread pool of the 4.5 wheel cannot be limited")
def test_worker_keeps_to_one_thread(tmp_path):
    start = "from stagecheck.production.workers.threads import *; from stagecheck.core.processes import cores\n"
    line = [sys.executable, "-c", f"{start}limit_threads()\n{BUSY}import os; os._exit(0)"]
    finish(supervise(line, tmp_path / "log", Allowance(seconds=300, threads=1), label="Working"))
    all_threads_to_main, bakers = (tmp_path / "log").read_text().split()[-2:]
    assert float(all_threads_to_main) < 1.05 and bakers == "1"


def test_memory_guard_counts_a_child_whose_parent_has_gone(tmp_path):
    hungry = "import time; block = b'x' * 300_000_000; time.sleep(100)"
    line = ["sh", "-c", '("$0" -c "$1" &); sleep 100', sys.executable, hungry]
    receipt = finish(supervise(line, tmp_path / "log", Allowance(seconds=90, memory_mb=200), label="Waiting"))
    assert receipt.stopped_for == "memory"


@pytest.fixture
def unbaked(tmp_path):
    stages.new_scene(last=24)
    stages.curtain(cuts=20)
    return stages.save(tmp_path / "project" / "shot.blend")


def test_blender_past_its_memory_is_stopped(cli, unbaked):
    outcome = cli("commit", unbaked, "--memory", 40)
    assert outcome.exit_status == 3 and "memory limit" in outcome.report["message"]
    assert Store.beside(unbaked).head() is None and not litter(unbaked.parent)


def test_worker_that_cannot_answer_still_dies_with_its_parent(unbaked, tmp_path):
    with command("commit", unbaked, temporary=tmp_path / "tmp") as process:
        (worker, *_) = until(lambda: len(family(process)) > 1 and list(filter(is_worker, family(process))), "no worker")
        worker.send_signal(signal.SIGSTOP)
        members = family(process)
    until(lambda: not any(map(is_alive, members)), "an orphan lives on")


@pytest.mark.parametrize("reserve", ["--reserve-disk", "--reserve-memory"])
@pytest.mark.parametrize("name", ["commit", "validate", "bake"])
def test_nothing_starts_without_the_reserves(cli, unbaked, name, reserve, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    outcome = cli(name, unbaked, *(("-o", unbaked) if name == "bake" else ()), reserve, 10**12)
    assert outcome.exit_status == 3 and reserve in outcome.report["message"]
    assert not litter(unbaked.parent)


@pytest.fixture
def small_disk(tmp_path):
    """A real file system of 4 MB, in a mount namespace of its own."""
    (tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=4m small "$0" && echo mounted && read -r line'
    if not shutil.which("unshare"):
        pytest.skip("needs Linux's unshare")
    line = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path / "disk"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine allows no mount namespace")
        yield Path(f"/proc/{holder.pid}/root{tmp_path}/disk")


def leave_free(disk, size):
    (disk / "ballast").unlink(missing_ok=True)
    (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - size))


def test_commit_on_a_disk_with_too_little_space_of_any_amount(cli, shot, small_disk):
    shot = shutil.copytree(shot.parent, small_disk / "project") / shot.name
    store, failures = Store.beside(shot), 0
    assert cli("commit", shot, "--reserve-disk", 0).exit_status == 0
    needed = sum(path.stat().st_size for path in (store.folder / "v0001").rglob("*")) // 4096 * 4096
    for size in (0, needed // 2, *range(needed - 40960, needed + 409600, 4096)):
        leave_free(small_disk, size)
        outcome = cli("commit", shot, "--reserve-disk", 0)
        assert not stagecheck.verify(shot, playback=False).refusals and not litter(shot.parent)
        if outcome.exit_status == 0:
            break
        failures += 1
        assert outcome.exit_status == 3 and "space" in outcome.report["message"]
        assert store.versions() == ["v0001"]
    assert failures > 5 and store.head() == "v0002"
    leave_free(small_disk, 0)
    assert cli("prune", shot, "--keep", 1).exit_status == 0 and store.versions() == ["v0002"]


def test_scene_too_large_for_the_disk_is_not_called_a_missing_file(small_disk):
    stages.new_scene()
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=400, y_subdivisions=400)
    bpy.context.preferences.filepaths.use_file_compression = False
    with pytest.raises(stagecheck.Failure, match="No space left"):
        save(small_disk / "shot.blend")


def test_prune_works_where_a_full_disk_allows_no_new_folder(cli, shot, monkeypatch):
    """Unlike the small disk above, most file systems need a block for a folder."""

    def full(path, *_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)

    for _ in range(3):
        stagecheck.commit(shot)
    monkeypatch.setattr(os, "mkdir", full)
    assert cli("prune", shot, "--keep", 1).exit_status == 0
    assert Store.beside(shot).versions() == ["v0003"] and not litter(shot.parent)


@pytest.mark.parametrize("name", ["commit", "bake"])
def test_disk_that_fills_in_mid_bake_is_not_blamed_on_the_scene(cli, unbaked, small_disk, name):
    shot = Path(shutil.copy(unbaked, small_disk))
    leave_free(small_disk, shot.stat().st_size + 40_000)
    outcome = cli(name, shot, *(("-o", shot) if name == "bake" else ()), "--reserve-disk", 0)
    assert outcome.exit_status == 3 and "No space left" in outcome.report["message"]
    assert shot.read_bytes() == unbaked.read_bytes() and not litter(small_disk)


def test_show_that_is_too_long_is_refused_before_a_frame_is_played(cli, addon, tmp_path):
    stages.new_scene(last=MOST_FRAMES + 1)
    outcome = cli("commit", stages.save(tmp_path / "shot.blend"), "--timeout", 120)
    assert outcome.exit_status == 2 and "250,001 frames, and Stagecheck takes at most" in outcome.report["message"]
    with pytest.raises(RuntimeError, match="250,001 frames"):
        bpy.ops.stagecheck.commit()


def test_limits_on_caches_and_points(monkeypatch):
    monkeypatch.setattr("stagecheck.production.gate.scene_capacity.MOST_POINTS", 49)  # millions would fill the memory
    scene, sheet = stages.new_scene(), stages.curtain()
    stages.cache_of(sheet).frame_end = MOST_FRAMES
    require_capacity(scene)
    stages.cache_of(sheet).frame_end += 1
    with pytest.raises(BadInput, match="The cache of Curtain has 250,001 frames"):
        require_capacity(scene)
    stages.cache_of(sheet).frame_end = 24
    sheet.modifiers.new("Smooth", "SUBSURF").levels = 2
    require_capacity(scene)
    sheet.modifiers.move(2, 0)
    with pytest.raises(BadInput, match="Curtain has 784 simulated points"):
        require_capacity(scene)
    stages.new_scene()


def test_file_that_is_too_large_is_refused_unread(cli, unbaked):
    os.truncate(unbaked, MOST_FILE_BYTES + 1)  # sparse: it takes no disk
    outcome = cli("commit", unbaked)
    unbaked.unlink()
    assert outcome.exit_status == 2 and "64,000,000,001 bytes" in outcome.report["message"]
