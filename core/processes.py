"""Run a command within an allowance of time and memory. It leaves a log and a receipt, and never outlives its steps."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from . import process_tree
from .progress import Progress, Steps
from .reserves import machine_memory_mb
from .watchdog import watchdog

_POLL_SECONDS = 0.015
_MEMORY_POLL_SECONDS = 0.25
_THREADS = "STAGECHECK_THREADS"
# Like a new session elsewhere: a Ctrl+C or Ctrl+Break reaches only us, and we end the process. No window opens for it.
_OWN_HIDDEN_CONSOLE = 0
if sys.platform == "win32":
    _OWN_HIDDEN_CONSOLE = subprocess.CREATE_NO_WINDOW


@dataclass(frozen=True)
class Allowance:
    """What one process tree may use. None for memory means nine tenths of the machine's; for threads, all.

    The reserves must be free, beyond what the work is known to need, before a worker starts.
    """

    seconds: float = 12 * 3600
    memory_mb: float | None = None
    threads: int | None = None
    reserve_disk_mb: float = 200
    reserve_memory_mb: float = 500
    shares: str | None = None  # on a farm: the shared folder in which it may offer work to other machines


@dataclass(frozen=True)
class Receipt:
    """What a process used, and how it ended."""

    command: tuple[str, ...]
    exit_status: int
    seconds: float
    peak_memory_mb: float | None
    stopped_for: Literal["time", "memory"] | None

    @property
    def ending(self) -> str:
        """The end of a sentence about the process."""
        if self.stopped_for == "time":
            return f"was stopped at its time limit, after {self.seconds:.0f} s"
        if self.stopped_for == "memory":
            return f"was stopped at its memory limit, using {self.peak_memory_mb:.0f} MB"
        if self.exit_status < 0:
            return f"died of signal {-self.exit_status} ({signal.strsignal(-self.exit_status)})"
        return f"exited with status {self.exit_status}"


def cores() -> int:
    """Those that this process may keep busy."""
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(present, own_threads() or present)


def own_threads() -> int | None:
    """The threads of the allowance under which this process runs. What it starts inherits them."""
    text = os.environ.get(_THREADS, "")
    return int(text) or None if text.isdecimal() else None


def supervise(
    command: Sequence[str],
    log: Path,
    allowance: Allowance,
    *,
    label: str,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    lifeline: bool = False,
    stands_by: Callable[[], bool] = bool,
) -> Steps[Receipt]:
    """Run `command`, with no shell, writing both its streams to `log`. `env` adds to our environment.

    With `lifeline`, its standard input is a pipe that closes when this process dies, however it dies.
    `stands_by` is asked on every look at the process. Its time counts from when that is no longer so.
    """
    started = time.monotonic()
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env={**os.environ, **_thread_variables(allowance.threads), **(env or {})},
            stdin=subprocess.PIPE if lifeline else subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            creationflags=_OWN_HIDDEN_CONSOLE,
        )
    memory_limit_mb = allowance.memory_mb or 0.9 * machine_memory_mb()
    peak_mb, next_look, deadline = 0.0, started, started + allowance.seconds
    stopped_for: Literal["time", "memory"] | None = None
    watching = ExitStack()
    try:
        watching.enter_context(watchdog(process.pid))
        while process.poll() is None and not stopped_for:
            if stands_by():
                deadline = time.monotonic() + allowance.seconds
            if time.monotonic() >= next_look:
                peak_mb = max(peak_mb, process_tree.memory_bytes(process.pid) / 1e6)
                next_look = time.monotonic() + _MEMORY_POLL_SECONDS
            if peak_mb > memory_limit_mb:
                stopped_for = "memory"
            elif time.monotonic() > deadline:
                stopped_for = "time"
            else:
                yield Progress(label)
                time.sleep(_POLL_SECONDS)
    finally:
        process_tree.end(process.pid)
        watching.close()
        process.wait()
        if process.stdin:
            process.stdin.close()
    return Receipt(tuple(command), process.returncode, time.monotonic() - started, peak_mb or None, stopped_for)


def _thread_variables(threads: int | None) -> dict[str, str]:
    return dict.fromkeys((_THREADS, "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads)) if threads else {}
