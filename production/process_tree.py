"""A process together with everything it started: its memory, and its end."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import NamedTuple


class _Row(NamedTuple):
    parent: int
    group: int
    resident_bytes: int


def memory_bytes(pid: int) -> int | None:
    """The resident memory of the whole tree, or None where the system does not tell."""
    tree = _tree(pid)
    return sum(tree.values()) if tree else None


def end(pid: int) -> None:
    """Kill the tree of a process that leads its own session."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
        return
    for member in _tree(pid):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(member, signal.SIGKILL)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def _tree(root: int) -> dict[int, int]:
    """Process id -> resident bytes: the root's group, which keeps those who lost their parent, and its descendants."""
    table = _table()
    members = [pid for pid, row in table.items() if root in (pid, row.group)]
    for member in members:
        members.extend([pid for pid, row in table.items() if row.parent == member and pid not in members])
    return {pid: table[pid].resident_bytes for pid in members}


def _table() -> dict[int, _Row]:
    """Every process, by its id."""
    if sys.platform == "win32":
        return {}
    if sys.platform != "linux":
        listing = subprocess.run(["ps", "-axo", "pid=,ppid=,pgid=,rss="], capture_output=True, text=True, check=False)
        rows = (map(int, line.split()) for line in listing.stdout.splitlines())
        return {pid: _Row(parent, group, kilobytes * 1024) for pid, parent, group, kilobytes in rows}
    table, page_bytes = {}, os.sysconf("SC_PAGE_SIZE")
    for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208 - four times a second, so kept cheap
        with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb", buffering=0) as file:  # noqa: PTH123
            after_name = file.read(1024).rpartition(b")")[2].split()
            table[int(pid)] = _Row(int(after_name[1]), int(after_name[2]), int(after_name[21]) * page_bytes)
    return table
