"""Locks that the operating system holds for us: a dead writer's is gone, and a live one's cannot be taken."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..checks.errors import Failure

_RETRY_SECONDS = 0.02


class Busy(Failure):
    """A living process holds the lock."""


@contextmanager
def locked(path: Path, wait_seconds: float = 120) -> Iterator[None]:
    """Hold the lock of this name. Its file is there only while it is held, or after its holder died."""
    deadline = time.monotonic() + wait_seconds
    while (descriptor := _take(path)) is None:
        if time.monotonic() >= deadline:
            raise Busy(f"Another Stagecheck has held {path} for {wait_seconds:.0f} s. Try again when it has finished.")
        time.sleep(_RETRY_SECONDS)
    try:
        yield
    finally:
        with suppress(OSError):  # Windows removes no open file
            path.unlink()
        os.close(descriptor)


def _take(path: Path) -> int | None:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The last holder may have removed the file between our opening and locking it.
        if os.path.samestat(os.fstat(descriptor), path.stat()):
            return descriptor
    except OSError as error:
        if error.errno not in (errno.EAGAIN, errno.EACCES, errno.ENOENT):
            os.close(descriptor)
            raise
    os.close(descriptor)
    return None
