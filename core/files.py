"""Files that are either whole or absent, and their hashes."""

import errno
import json
import os
import shutil
import stat
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from .errors import BadInput, Failure
from .findings import plain
from .hashing import hash_files
from .protection import require_outside_versions

T = TypeVar("T")
File = os.PathLike[str] | str

_MANY_FILES = 256
_FLUSHERS = 16
_PATIENCE_SECONDS = 3.0 if sys.platform == "win32" else 0.0


def sha256(path: Path) -> str:
    return hash_files([path])


def write_atomically(path: Path, content: str | bytes) -> None:
    """Readers see the old content or the new, even after a power cut."""
    require_outside_versions(path)
    partial = path.with_name(f".{uuid.uuid4().hex[:12]}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
            file.flush()
            _sync(file.fileno(), through_drive=True)
        patiently(lambda: partial.replace(path))
    finally:
        partial.unlink(missing_ok=True)
    flush(path.parent)


def patiently(change: Callable[[], T]) -> T:
    """Windows denies a change while a reader, a virus scanner or an indexer has the file open. Most soon let go."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return change()
        time.sleep(0.02)
    return change()


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json.dumps(plain(value), indent=1, allow_nan=False) + "\n")


def decode(content: bytes, errors: str = "strict") -> str:
    """UTF-8, or UTF-16 as Notepad and PowerShell save it."""
    return content.decode(json.detect_encoding(content), errors)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def flush(path: Path) -> None:
    """Force a file, or a folder's list of names, onto the disk. A file's folder must be flushed after it."""
    windows, is_folder = sys.platform == "win32", path.is_dir()
    if windows and (is_folder or not os.access(path, os.W_OK)):
        return  # Windows flushes only what it may write, and journals a folder's names anyway.
    descriptor = os.open(path, os.O_RDWR if windows else os.O_RDONLY)
    try:
        _sync(descriptor, through_drive=is_folder)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some network file systems flush no folders
            raise
    finally:
        os.close(descriptor)


def _sync(descriptor: int, *, through_drive: bool) -> None:
    """On macOS `fsync` stops at the drive's own cache. Emptying that is slow, and serves all files synced before."""
    os.fsync(descriptor)
    if through_drive and sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # a share has no drive of ours
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def make_folder(folder: Path) -> None:
    """Make sure of a folder to write in, by writing in it: permissions do not tell, on a network or for root."""
    require_outside_versions(folder)
    with writing_in(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if sys.platform == "win32":  # where `tempfile` takes a denial for a name in use, and tries two billion more
            os.close(os.open(folder / f".{uuid.uuid4().hex[:12]}", os.O_CREAT | os.O_RDWR | os.O_TEMPORARY))
        else:
            tempfile.TemporaryFile(dir=folder).close()


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """A full disk is a failure. Any other reason why the folder takes no file is bad input."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise Failure(f"{folder} cannot be written: {error.strerror}. Free some, and try again.") from None
        raise BadInput(f"{folder} cannot be written: {error.strerror}. Use a folder that you can write to.") from None


def remove_tree(folder: Path) -> None:
    """Delete all that can be deleted, read-only or not. On Windows a file's other hard links become writable too."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.is_dir() and not folder.is_symlink():
        for parent, _, names in os.walk(folder):
            for path in [Path(parent, name) for name in names] if sys.platform == "win32" else [Path(parent)]:
                with suppress(OSError):
                    path.chmod(path.stat().st_mode | stat.S_IWUSR)
        shutil.rmtree(folder, ignore_errors=True)


def flush_tree(folder: Path, flushed: Path | None = None) -> None:
    """Files that it shares with the folder `flushed` are on the disk already."""
    names = files_under(folder)
    files = [folder / name for name in sorted({*names} - (shared_files(folder, flushed, names) if flushed else set()))]
    if len(files) < _MANY_FILES:
        for path in files:
            flush(path)
    else:
        with ThreadPoolExecutor(_FLUSHERS) as pool:  # a file system serves those that wait together with one write
            list(pool.map(flush, files))
    for parent, _, _ in os.walk(folder):
        flush(Path(parent))


def shared_files(one: Path, other: Path, names: Iterable[str]) -> set[str]:
    """Those of these relative paths that are hard links to one file in both folders."""
    shared = set()
    for name in names:
        with suppress(OSError):
            here = os.stat(f"{one}/{name}")  # noqa: PTH116 - a long shot has thousands
            if here.st_nlink > 1 and here.st_ino and os.path.samestat(here, os.stat(f"{other}/{name}")):  # noqa: PTH116
                shared.add(name)
    return shared


def files_under(folder: Path) -> list[str]:
    """The relative paths of all its files, with forward slashes, in order."""
    paths = []
    for parent, _, names in os.walk(folder):
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        paths += [prefix + name for name in names]
    return sorted(paths)
