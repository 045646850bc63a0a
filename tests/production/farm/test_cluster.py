"""A real Dask scheduler and its workers, on 127.0.0.1 and over TLS."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import bpy
import pytest
import resumes
import stages
from crashes import command, family, is_alive, is_worker, litter, until
from halves import run_with

import stagecheck
from stagecheck import Store
from stagecheck.production.farm import tasks
from stagecheck.production.farm.orders import Order
from stagecheck.production.gate.capacity import MOST_FILE_BYTES

LOOPBACK = ("--host", "127.0.0.1", "--protocol", "tls", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Farm:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.workers = folder, stack, []
        certificate = folder / "farm.pem"
        request = [
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-nodes",
            "-subj",
            "/CN=farm",
        ]
        subprocess.run(["openssl", *request, "-keyout", folder / "farm.key", "-out", certificate], check=True)
        own = {"cert": str(certificate), "key": str(folder / "farm.key")}
        tls = {"ca-file": str(certificate), "scheduler": own, "worker": own, "client": own}
        settings = {"distributed": {"comm": {"require-encryption": True, "tls": tls}}}
        (folder / "dask.yaml").write_text(json.dumps(settings))
        self.environment = {"DASK_CONFIG": str(folder / "dask.yaml")}
        self.start("scheduler", "--port", "0", "--scheduler-file", folder / "scheduler.json")
        written = folder / "scheduler.json"
        until(lambda: written.exists() and written.read_text().rstrip().endswith("}"), "no scheduler")
        self.address = json.loads(written.read_text())["address"]

    def start(self, *words):
        log = self.folder / f"{words[0]}-{len(self.workers)}.log"
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *words, *LOOPBACK],
            env={**os.environ, **self.environment, "TMPDIR": str(self.folder)},
            stderr=self.stack.enter_context(log.open("wb")),
            cwd=self.folder,
        )
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process, log

    def keep_workers(self, count):
        logs = []
        while sum(worker.poll() is None for worker in self.workers) < count:
            worker, log = self.start("worker", self.address, "--nthreads", "1", "--no-nanny")
            self.workers.append(worker)
            logs.append(log)
        until(lambda: all("Registered to" in log.read_text() for log in logs), "a worker did not join")


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with ExitStack() as stack:
        yield Farm(tmp_path_factory.mktemp("farm"), stack)


@pytest.fixture
def farm(started, monkeypatch):
    monkeypatch.setenv("DASK_CONFIG", started.environment["DASK_CONFIG"])
    return started


# A script for the scene. In the middle of a bake it waits, until the test deletes its note or the gate.
PAUSE = """
import bpy, os, pathlib, time
def pause(scene, _):
    gate, blend = pathlib.Path({gate!r}), pathlib.Path(bpy.data.filepath)
    if gate.exists() and len(list(blend.parent.glob("blendcache_*/*.bphys"))) == 3:
        (note := gate / str(os.getpid())).touch()
        while note.exists():
            time.sleep(0.05)
bpy.app.handlers.frame_change_post.append(pause)
"""


def curtains(path, names, gate):
    stages.new_scene(last=8)
    for place, name in enumerate(names):
        stages.draw(stages.curtain(name, y=3 * place), 4, 8, metres=0.02 * (place + 1))
    gate.mkdir(exist_ok=True)
    script = bpy.data.texts.new("pause.py")
    script.write(PAUSE.format(gate=str(gate)))
    script.use_module = True
    return stages.save(path)


def paused(farm, gate, count):
    """Wait for so many living Blenders to be in mid-bake. Returns each with its Dask worker, the oldest first."""

    def found():
        notes = {int(note.name) for note in gate.iterdir()}
        workers = (worker for worker in farm.workers if worker.poll() is None)
        pairs = [(each, worker) for worker in workers for each in family(worker) if each.pid in notes]
        return len(pairs) == count and sorted(pairs, key=lambda pair: pair[0].create_time())

    return until(found, f"there are not {count} Blenders in mid-bake")


def kill(blender, worker):
    worker.kill()
    worker.wait()
    until(lambda: not is_alive(blender), "an orphan lives on")


@pytest.mark.slow
def test_shot_is_split_by_cache_and_survives_the_death_of_each_worker_in_mid_bake(farm, tmp_path):
    farm.keep_workers(2)
    shot = curtains(tmp_path / "film" / "shot.blend", ["Left", "Right"], gate := tmp_path / "gate")
    store = Store.beside(shot)
    words = ("commit", shot, "--scheduler", farm.address, "--threads", 1, "--scripts")
    with command(*words, temporary=tmp_path / "tmp") as client:
        (preparing, first), (sharing, second) = paused(farm, gate, 2)
        assert first is not second and not any(map(is_worker, family(client)))
        kill(sharing, second)
        (gate / str(preparing.pid)).unlink()
        ((taking_over, worker),) = paused(farm, gate, 1)
        assert worker is first and taking_over.parent() == preparing

        kill(taking_over, first)
        assert store.head() is None
        farm.keep_workers(2)
        (_, first), (_, second) = paused(farm, gate, 2)
        assert first is not second
        shutil.rmtree(gate)
        assert client.wait(400) == 0
    assert store.versions() == ["v0001"] and not litter(shot.parent)
    assert not stagecheck.verify(shot, playback=False).refusals
    for name in ("Left", "Right"):
        assert (stages.played(name, store.blend("v0001")) == stages.played(name, shot)).all()


@run_with("5.2")
def test_folder_is_split_by_shot_and_all_work_stops_when_the_client_dies(farm, tmp_path):
    farm.keep_workers(2)
    shots = [curtains(tmp_path / "film" / f"{name}.blend", ["Only"], tmp_path / "gate") for name in "ab"]
    words = ("commit", tmp_path / "film", "--scheduler", farm.address, "--scripts", "--index", tmp_path / "index")
    with command(*words, temporary=tmp_path / "tmp"):
        (one, first), (other, second) = paused(farm, tmp_path / "gate", 2)
        assert first is not second
    until(lambda: not is_alive(one) and not is_alive(other), "the tasks run on for nobody")
    assert [Store.beside(shot).versions() for shot in shots] == [[], []]


@run_with("5.2")
@pytest.mark.slow
def test_bake_is_checked_in_stretches_on_two_workers(farm, tmp_path):
    farm.keep_workers(2)
    shot, store = resumes.wide_curtain(tmp_path / "film" / "shot.blend"), Store.beside(tmp_path / "film" / "shot.blend")
    with command("commit", shot, "--scheduler", farm.address, "--threads", 1, temporary=tmp_path / "tmp") as client:
        simulating = set()
        while client.poll() is None:
            simulating |= {worker.pid for worker in farm.workers if any(map(is_worker, family(worker)))}
            time.sleep(0.05)
    assert client.returncode == 0 and len(simulating) == 2 and not litter(shot.parent)
    assert [each.measured for each in store.report("v0001").findings if each.check == "stale_bake"] == [0]
    assert list((store.folder / "v0001" / "logs").glob("stretch-*"))


@run_with("5.2")
def test_verdicts_and_errors_come_back_from_the_workers(farm, tmp_path):
    farm.keep_workers(1)
    frozen = stages.baked_curtain(tmp_path / "film" / "frozen.blend")
    next((tmp_path / "film" / "blendcache_frozen").iterdir()).unlink()
    with (tmp_path / "film" / "huge.blend").open("wb") as huge:
        huge.write(frozen.read_bytes())
        huge.truncate(MOST_FILE_BYTES + 1)  # sparse: it takes no disk
    words = ("validate", tmp_path / "film", "--scheduler", farm.address, "--index", tmp_path / "index")
    with command(*words, temporary=tmp_path / "tmp") as client:
        assert client.wait(400) == 2
    (tmp_path / "film" / "huge.blend").unlink()
    assert "Validate: 1 with no verdict, 1 refused" in (tmp_path / "index" / "index.html").read_text()
    assert not litter(tmp_path / "film")


def test_worker_that_does_not_share_the_disk_or_the_version_says_so(tmp_path):
    request = tasks.request(Order("verify", tmp_path / "shot.blend"), tmp_path / "elsewhere", None)
    for text, complaint in [(request, "Mount it"), (request.replace(stagecheck.__version__, "0.0", 1), "the same")]:
        with pytest.raises(stagecheck.Failure, match=complaint):
            tasks.read_answer(tasks.attempt_shot(text))


def test_scheduler_that_is_not_there_is_named(cli, tmp_path, monkeypatch):
    (tmp_path / "shot.blend").touch()
    monkeypatch.setattr("stagecheck.production.farm.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        outcome = cli("commit", tmp_path / "shot.blend", "--scheduler", address)
        assert outcome.exit_status == 3 and f"{address} cannot be reached" in outcome.report["message"]
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "`farm` extra" in cli("commit", tmp_path / "shot.blend", "--scheduler", address).report["message"]
