import sys
from contextlib import closing

import psutil
import pytest
import stages
from crashes import is_running, until

from stagecheck import Failure, finish
from stagecheck.core.processes import Allowance, supervise
from stagecheck.core.reserves import free_memory_mb, machine_memory_mb
from stagecheck.production.gate.messages import Reopen
from stagecheck.production.workers.launch import Standby, run_function

pytestmark = pytest.mark.windows

FAMILY = """
import subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", sys.argv[1]])
print(child.pid, flush=True)
time.sleep(60)
"""


def family(tmp_path, child, allowance):
    return supervise([sys.executable, "-c", FAMILY, child], tmp_path / "log", allowance, label="Waiting")


def has_ended(pid):
    return until(lambda: not is_running(pid), "it lives on", 10)


def test_hung_command_is_stopped_at_its_time_limit(tmp_path):
    receipt = finish(family(tmp_path, "", Allowance(seconds=0.3)))
    assert receipt.stopped_for == "time"
    assert receipt.exit_status != 0


def test_memory_guard_counts_the_children(tmp_path):
    hungry = "import time; block = b'x' * 300_000_000; time.sleep(60)"
    receipt = finish(family(tmp_path, hungry, Allowance(seconds=50, memory_mb=200)))
    assert receipt.stopped_for == "memory"


def test_cancel_ends_the_children(tmp_path):
    steps = family(tmp_path, "import time; time.sleep(60)", Allowance(seconds=50))
    for _ in steps:
        if child := (tmp_path / "log").read_text().strip():
            break
    steps.close()
    assert has_ended(int(child))


def test_child_whose_parent_has_gone_is_ended_too(tmp_path):
    leaves = [sys.executable, "-c", FAMILY.replace("time.sleep(60)", ""), "import time; time.sleep(60)"]
    assert finish(supervise(leaves, tmp_path / "log", Allowance(seconds=50), label="")).exit_status == 0
    assert has_ended(int((tmp_path / "log").read_text()))


def test_memory_in_use_is_not_counted_as_free():
    assert 0 < free_memory_mb() <= machine_memory_mb() < float("inf")
    assert free_memory_mb() < (psutil.virtual_memory().total - psutil.Process().memory_info().rss / 2) / 1e6


def test_job_answers_from_a_fresh_blender_and_leaves_a_receipt(tmp_path):
    assert finish(run_function("core.findings:within", {"measured": 4, "limit": 3}, tmp_path, name="ask")) == "refused"
    assert {path.name for path in tmp_path.iterdir()} == {"ask.log", "ask.receipt.json"}


def test_worker_on_standby_takes_arguments_that_come_later(tmp_path):
    stages.new_scene()
    job = Reopen(stages.save(tmp_path / "shot.blend"), tmp_path, ["objects"], scripts=False)
    with closing(Standby(Reopen, tmp_path, Allowance())) as late:
        assert finish(late.beside(run_function("core.findings:plain", {"value": 4}, tmp_path, name="first"))) == 4
        assert (tmp_path / "reopen.log").exists() and not (tmp_path / "reopen.receipt.json").exists()
        assert finish(late.run(job)) == tmp_path / "reopened"


@pytest.mark.parametrize(("stands_by", "stopped_for"), [(True, None), (False, "time")])
def test_time_on_standby_is_not_counted(tmp_path, stands_by, stopped_for):
    sleep = [sys.executable, "-c", "import time; time.sleep(1)"]
    steps = supervise(sleep, tmp_path / "log", Allowance(seconds=0.2), label="", stands_by=lambda: stands_by)
    assert finish(steps).stopped_for == stopped_for


def test_fault_in_a_job_is_our_failure(tmp_path):
    with pytest.raises(Failure, match="AttributeError"):
        finish(run_function("core.limits:nothing", {}, tmp_path, name="ask"))
