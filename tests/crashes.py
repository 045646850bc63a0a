"""Real deaths of real processes: before each call that changes the disk, or at a chosen moment."""

import errno
import io
import itertools
import os
import shutil
import signal
import subprocess
import sys
import time
import traceback
import warnings
from contextlib import contextmanager
from pathlib import Path

import psutil

import stagecheck
from stagecheck.core.errors import StagecheckError

NEEDS_SPACE = {"mkdir", "write", "sendfile", "link", "rename", "replace", "fsync"}
CHANGES_DISK = NEEDS_SPACE | {"unlink", "rmdir", "chmod", "flock"}
_FINISHED, _CRASHED, _SURVIVED = 0, 1, 2


def fork(work):
    """Run `work` in a copy of this process, which starts in milliseconds. What it returns is the exit status."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # Blender's threads are idle
        if pid := os.fork():
            return pid
    status = _CRASHED
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(300)
        status = work() or 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def wait(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def interrupted(work, step, by="kill"):
    """Run `work` in another process, which is killed, or finds the disk full, at this step. False if it has fewer."""
    steps, watched = itertools.count(), CHANGES_DISK if by == "kill" else NEEDS_SPACE

    def watch(_frame, event, function):
        if event != "c_call" or function.__name__ not in watched:
            return
        is_system = function.__module__ in ("posix", "fcntl") or isinstance(function.__self__, io.BufferedWriter)
        if is_system and next(steps) == step:
            if by == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def child():
        sys.setprofile(watch)
        try:
            work()
        except (OSError, StagecheckError) as error:
            if "No space left" not in str(error):
                raise
        sys.setprofile(None)
        return _SURVIVED if next(steps) > step else _FINISHED

    status = wait(fork(child))
    assert status in (_FINISHED, -signal.SIGKILL if by == "kill" else _SURVIVED), f"step {step} ended with {status}"
    return status != _FINISHED


def each_interruption(shot, work, by, at_least):
    """Yields after each interrupted run of `work`. Every run starts from the project as it is now."""
    before = shutil.copytree(shot.parent, shot.parent.with_name("before"))
    for step in itertools.count():
        if not interrupted(work, step, by):
            break
        yield step
        shutil.rmtree(shot.parent)
        shutil.copytree(before, shot.parent)
    assert step >= at_least


def is_sound(shot):
    return all(finding.status == "passed" for finding in stagecheck.verify(shot, playback=False).findings)


@contextmanager
def command(*words, temporary):
    """A running `stagecheck`. Its temporary files go in `temporary`, by which its workers can also be told."""
    temporary.mkdir(exist_ok=True)
    line = [sys.executable, "-m", "stagecheck", *map(str, words)]
    with subprocess.Popen(line, env={**os.environ, "TMPDIR": str(temporary)}, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def family(process):
    """The living descendants of a process that we started."""
    try:
        return psutil.Process(process.pid).children(recursive=True)
    except psutil.NoSuchProcess:
        return []


def kill(process, victim=0):
    """Kill the command itself, or its worker with this number, and see that no descendant lives on."""
    process.send_signal(signal.SIGSTOP)  # so that it starts no child that we have not seen
    members = family(process)
    workers = [each for each in members if is_worker(each)]
    if victim and workers:
        workers[(victim - 1) % len(workers)].kill()
        process.send_signal(signal.SIGCONT)
    else:
        process.kill()
    process.wait(300)
    until(lambda: not any(map(is_alive, members)), "an orphan lives on")


def is_worker(process):
    try:
        return any(Path(word).name == "entry.py" for word in process.cmdline())
    except psutil.Error:
        return False


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def is_running(pid):
    try:
        return is_alive(psutil.Process(pid))
    except psutil.NoSuchProcess:
        return False


def until(condition, complaint, seconds=180):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, complaint
        time.sleep(0.1)
    return answer


def litter(folder):
    """Stagecheck's own temporary files are all hidden."""
    return sorted(str(path.relative_to(folder)) for path in folder.rglob(".*"))
