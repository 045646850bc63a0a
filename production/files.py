"""Files that are either whole or absent, and their hashes."""

import errno
import json
import os
import tempfile
import uuid
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..cache_io.hashing import hash_files
from ..checks.errors import BadInput, Failure
from ..checks.findings import plain

_MANY_FILES = 256
_FLUSHERS = 16


def sha256(path: Path) -> str:
    return hash_files([path])


def write_atomically(path: Path, content: str | bytes) -> None:
    """Readers see the old content or the new, even after a power cut."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    flush(path.parent)


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json.dumps(plain(value), indent=1, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8-sig"))


def flush(path: Path) -> None:
    """Force a file, or a folder's list of names, onto the disk."""
    windows = os.name == "nt"
    if windows and path.is_dir():
        return  # Windows cannot open a folder, and journals its names anyway.
    descriptor = os.open(path, os.O_RDWR if windows else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some network file systems flush no folders
            raise
    finally:
        os.close(descriptor)


def make_folder(folder: Path) -> None:
    """Make sure of a folder to write in, by writing in it: permissions do not tell, on a network or for root."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise Failure(f"{folder} cannot be written: {error.strerror}. Free some, and try again.") from None
        raise BadInput(f"{folder} cannot be written: {error.strerror}. Use a folder that you can write to.") from None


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
