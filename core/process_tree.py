"""A process together with everything it started: its memory, and its end."""

import os
import signal
import sys
from contextlib import suppress

import psutil

_DYING_SECONDS = 5


def memory_bytes(pid: int) -> int:
    """The resident memory of the whole tree."""
    total = 0
    for member in _members(pid):
        with suppress(psutil.Error):
            total += member.memory_info().rss
    return total


def end(pid: int) -> None:
    """Kill the tree of a process that leads its own session."""
    members = _members(pid)
    for member in members:
        with suppress(psutil.Error):
            member.kill()
    if sys.platform == "win32":
        with suppress(psutil.Error):
            psutil.wait_procs(members, _DYING_SECONDS)  # until then, nobody can move or delete their open files
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _members(root: int) -> set[psutil.Process]:
    """The root, its group, which keeps those who lost their parent, and the descendants of them all."""
    members: set[psutil.Process] = set()
    for pid in (root, *_group(root)):
        with suppress(psutil.Error):
            if (process := psutil.Process(pid)) not in members:
                members.add(process)
                members.update(process.children(recursive=True))
    return members


def _group(leader: int) -> list[int]:
    group: list[int] = []
    if sys.platform != "win32":
        for pid in filter(None, psutil.pids()):  # macOS lists a process 0, and to `getpgid` that means this one
            with suppress(OSError):
                if os.getpgid(pid) == leader:
                    group.append(pid)
    return group
