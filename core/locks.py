"""Locks that the operating system holds for us: a dead writer's is gone, and a live one's cannot be taken."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import Failure
from .files import patiently, writing_in

_RETRY_SECONDS = 0.02
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)


class Busy(Failure):
    """A living process holds the lock."""


@contextmanager
def locked(path: Path, wait_seconds: float = 120) -> Iterator[None]:
    """Hold the lock of this name. Its file is there only while it is held, or after its holder died."""
    deadline = time.monotonic() + wait_seconds
    with writing_in(path.parent):
        # Windows denies all access to a file that its last holder is just removing.
        while (descriptor := patiently(lambda: _take(path))) is None:
            if time.monotonic() >= deadline:
                raise Busy(f"Another Stagecheck has held {path} for {wait_seconds:.0f} s. Try again when it is done.")
            time.sleep(_RETRY_SECONDS)
    try:
        yield
    finally:
        with suppress(OSError):  # Windows removes no open file
            path.unlink()
        os.close(descriptor)
        if sys.platform == "win32":
            with suppress(OSError):  # someone else has it open by now
                path.unlink()


def is_held(path: Path) -> bool:
    """Whether a living process holds this lock. Two who ask at the same instant may take each other for the holder."""
    try:
        descriptor = patiently(lambda: _open(path, 0))
    except FileNotFoundError:
        return False
    try:
        return not _lock(descriptor, path)
    finally:
        os.close(descriptor)


def _take(path: Path) -> int | None:
    descriptor = _open(path, os.O_CREAT)
    try:
        # The last holder may have removed the file between our opening and locking it.
        if _lock(descriptor, path) and os.path.samestat(os.fstat(descriptor), path.stat()):
            return descriptor
    except FileNotFoundError:
        pass
    except BaseException:
        os.close(descriptor)
        raise
    os.close(descriptor)
    return None


def _open(path: Path, flags: int) -> int:
    try:
        return os.open(path, os.O_RDWR | _NO_FOLLOW | flags, 0o666)
    except PermissionError:  # another user's file, which can be locked all the same
        return os.open(path, os.O_RDONLY | _NO_FOLLOW | flags, 0o666)


def _lock(descriptor: int, path: Path) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EAGAIN, errno.EACCES):
            return False
        raise Failure(f"{path} cannot be locked: {error.strerror}. Use a file system that has locks.") from None
    return True
