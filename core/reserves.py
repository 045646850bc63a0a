"""The disk and memory that must be free before work starts, so that it never takes a machine's last."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from .errors import Failure

_FULL_MB = 1.0


def require_disk(folder: Path, needed_mb: float, reserve_mb: float) -> None:
    if (free_mb := free_disk_mb(folder)) < needed_mb + reserve_mb:
        work = f"about {needed_mb:,.0f} MB for the work and " if needed_mb >= 1 else ""
        raise Failure(
            f"The disk of {folder} has {free_mb:,.0f} MB free, and must have {work}a reserve of {reserve_mb:,.0f} MB. "
            "Free some space, for example with `stagecheck prune`, or lower --reserve-disk."
        )


def require_memory(reserve_mb: float) -> None:
    if (free_mb := free_memory_mb()) < reserve_mb:
        raise Failure(
            f"This machine has {free_mb:,.0f} MB of memory free, and a worker starts only with {reserve_mb:,.0f} MB. "
            "Close other programs, run fewer jobs, or lower --reserve-memory."
        )


def blame_full_disk(*folders: Path) -> None:
    """Blender says nothing when a frame does not fit on the disk. That is no fault of the scene, and no refusal."""
    for folder in folders:
        if free_disk_mb(folder) < _FULL_MB:
            raise Failure(f"No space left on the disk of {folder}. Nothing was changed; free some, and try again.")


def free_disk_mb(folder: Path) -> float:
    """On the disk where this folder is, or will be."""
    return shutil.disk_usage(next(each for each in (folder, *folder.parents) if each.exists())).free / 1e6


def machine_memory_mb() -> float:
    """All that the machine, or the container we run in, has."""
    return min([psutil.virtual_memory().total, *_container_limits()]) / 1e6


def free_memory_mb() -> float:
    """What a new process can have without swapping."""
    return min(psutil.virtual_memory().available / 1e6, machine_memory_mb())


def _container_limits() -> Iterator[int]:
    for name in ("memory.max", "memory/memory.limit_in_bytes"):  # control groups, versions 2 and 1
        with suppress(OSError, ValueError):
            yield int(Path("/sys/fs/cgroup", name).read_bytes())
