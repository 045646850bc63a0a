"""Several writers, and their locks."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
from crashes import family, fork, litter, until, wait

import stagecheck
from stagecheck import Store, finish
from stagecheck.core.locks import Busy, locked
from stagecheck.core.scratch import claimed
from stagecheck.production.farm import tasks
from stagecheck.production.farm.orders import Order
from stagecheck.production.gate.commit import commit, conclude
from stagecheck.production.store.swap import replacement

WRITERS = 8
HOLDS = """import pathlib, sys, time
from stagecheck.core.scratch import claimed
from stagecheck.core.locks import locked
path, sign = map(pathlib.Path, sys.argv[1:])
with {}:
    sign.touch()
    time.sleep(300)"""


@pytest.mark.posix
def test_of_eight_writers_from_one_parent_one_wins_and_seven_are_told_who(shot, tmp_path):
    stagecheck.commit(shot)

    def write(number):
        steps = commit(shot, f"take {number}")
        next(steps)  # it has read its parent
        (tmp_path / f"{number}.ready").touch()
        until(lambda: len(list(tmp_path.glob("*.ready"))) == WRITERS, "a writer never started")
        report = finish(steps)
        (tmp_path / f"{number}.told").write_text(" ".join(each.cause for each in report.refusals))
        return int(report.status == "refused") * 10

    statuses = list(map(wait, [fork(lambda number=number: write(number)) for number in range(WRITERS)]))
    assert sorted(statuses) == [0] + [10] * (WRITERS - 1)
    winner, store = statuses.index(0), Store.beside(shot)
    assert store.versions() == ["v0001", "v0002"]
    assert store.manifest("v0002").message == f"take {winner}"
    for loser in set(range(WRITERS)) - {winner}:
        assert f'committed v0002 ("take {winner}")' in (tmp_path / f"{loser}.told").read_text()
    assert not litter(shot.parent)


@pytest.mark.posix
def test_eight_writers_who_try_again_make_a_straight_history_that_readers_can_follow(shot, tmp_path):
    store, takes = Store.beside(shot), [(writer, take) for writer in range(WRITERS) for take in range(2)]

    def write(writer):
        for take in range(2):
            while not (version := stagecheck.commit(shot, f"{writer}.{take}").version):
                pass
            (tmp_path / f"{writer}.{take}").write_text(version)

    def read():
        while not (tmp_path / "done").exists():
            if store.head():
                assert not stagecheck.verify(shot, playback=False).refusals
            time.sleep(0.02)

    reader = fork(read)
    statuses = list(map(wait, [fork(lambda writer=writer: write(writer)) for writer in range(WRITERS)]))
    (tmp_path / "done").touch()
    assert (wait(reader), statuses) == (0, [0] * WRITERS)
    records = [store.manifest(version) for version in store.versions()]
    assert [each.parent for each in records] == [None, *store.versions()[:-1]]
    assert {each.message: each.version for each in records} == {
        f"{writer}.{take}": (tmp_path / f"{writer}.{take}").read_text() for writer, take in takes
    }
    assert len(records) == len(takes) and store.head() == records[-1].version


@pytest.mark.windows
def test_farm_task_that_runs_twice_at_once_makes_one_version(shot):
    store = Store.beside(shot)
    with store.staging() as desk, ThreadPoolExecutor(2) as pool:
        request = tasks.request(Order("commit", shot), desk, None)
        (report, staging), (_, twin) = map(tasks.read_answer, pool.map(tasks.attempt_shot, [request] * 2))
        assert staging != twin and (twin / "manifest.json").exists() and store.head() is None
        assert conclude(store, staging, None, report).version == "v0001"
    assert store.versions() == ["v0001"] and not litter(shot.parent)
    assert not stagecheck.verify(shot, playback=False).refusals


@contextmanager
def holder(context, path, sign):
    """Another process, which stays inside `context` until it is killed at the end of this block."""
    with subprocess.Popen([sys.executable, "-c", HOLDS.format(context), path, sign]) as process:
        try:
            until(sign.exists, "the holder never started")
            yield psutil.Process(process.pid)
        finally:
            members = family(process)  # in a virtual environment on Windows, Python is the child of a launcher
            for member in (*members, process):
                member.kill()
            psutil.wait_procs(members)


@pytest.mark.windows
def test_a_frozen_writers_lock_is_not_stolen_and_a_dead_ones_does_not_block(tmp_path):
    lock = tmp_path / "lock"
    with holder("locked(path)", lock, tmp_path / "held") as process:
        process.suspend()
        os.utime(lock, (0, 0))
        with pytest.raises(Busy, match="Try again"), locked(lock, wait_seconds=0.2):
            pass
    assert lock.exists()
    with locked(lock, wait_seconds=0):
        pass
    assert not lock.exists()


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can be two users")
def test_the_lock_of_another_user_who_died_does_not_block(tmp_path):
    (tmp_path / "lock").touch(0o644)
    tmp_path.chmod(0o777)

    def as_nobody():
        os.chdir(tmp_path)
        os.setuid(65534)
        with locked(type(tmp_path)("lock"), wait_seconds=0):
            return 7

    assert wait(fork(as_nobody)) == 7


@pytest.mark.windows
def test_a_live_writers_folder_is_left_alone_and_a_dead_ones_is_swept(tmp_path):
    with holder("claimed(path, 'work-')", tmp_path, tmp_path / "held"):
        (theirs,) = (each for each in tmp_path.glob("work-*") if each.is_dir())
        (tmp_path / "work-notes").mkdir()
        with claimed(tmp_path, "work-"):
            assert theirs.exists()
    with claimed(tmp_path, "work-"):
        pass
    assert [each.name for each in tmp_path.glob("work-*")] == ["work-notes"]


@pytest.mark.windows
def test_second_writer_of_one_working_file_is_told_to_wait(shot):
    with replacement(shot) as new:
        new.write_bytes(b"half done")
        with pytest.raises(stagecheck.BadInput, match="Another Stagecheck is writing"), replacement(shot):
            pass
        assert new.exists()
