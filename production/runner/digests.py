"""Hashes of files and folders. Large files that cannot have changed are not read twice."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

from ...checks.stale_output import Stamp
from ...core.files import read_json, sha256, write_json
from ...core.litter import is_litter

_WORTH_REMEMBERING_BYTES = 100_000
_SETTLED_NS = 20_000_000  # Two ticks of the coarsest kernel clock.


def stamp(path: Path) -> Stamp:
    status = path.stat()
    changed_ns = None if os.name == "nt" else status.st_ctime_ns  # On Windows it is the time of creation.
    return Stamp(status.st_size, status.st_mtime_ns, changed_ns, status.st_ino, status.st_mode, status.st_nlink)


def settles_at_ns(changed_ns: int) -> int:
    """When the file system's clock has surely ticked, so that any further write gives another change time."""
    return changed_ns + (_SETTLED_NS if changed_ns % 10_000_000 else 2_000_000_000)


def files_in(path: Path) -> Iterator[Path]:
    """The file itself, or the files anywhere in a folder, through links too."""
    if path.is_file():
        yield path
    seen = set()
    for folder, folders, names in os.walk(path, followlinks=True):
        seen.add(os.path.realpath(folder))
        inner = (name for name in folders if name != ".stagecheck")
        folders[:] = sorted(name for name in inner if os.path.realpath(Path(folder, name)) not in seen)
        yield from (file for name in sorted(filterfalse(is_litter, names)) if (file := Path(folder, name)).is_file())


class Digests:
    """A hash is reused only while the file's change time stands, which no tool can set, unlike its modified time."""

    def __init__(self, memory: Path) -> None:
        self._memory, self._learnt = memory, False
        self._known: dict[str, list[str]] = {}
        with suppress(OSError, ValueError, KeyError, TypeError):
            content = read_json(memory)
            self._known = dict(content["files"]) if content["format"] == 1 else {}

    def of(self, path: Path) -> str | None:
        """The SHA-256 of a file, or of a folder's names and contents. None if there is neither."""
        if path.is_file():
            return self._of_file(path)
        if not path.is_dir():
            return None
        listing = {file.relative_to(path).as_posix(): self._of_file(file) for file in files_in(path)}
        return hashlib.sha256(json.dumps(listing).encode()).hexdigest()

    def _of_file(self, path: Path) -> str:
        now_ns, seen = time.time_ns(), stamp(path)
        if seen.size < _WORTH_REMEMBERING_BYTES or seen.changed_ns is None:
            return sha256(path)
        identity = f"{seen.size} {seen.modified_ns} {seen.changed_ns} {seen.inode}"
        match self._known.get(str(path)):
            case [known, digest] if known == identity:
                return digest
        digest = sha256(path)
        # Whole hundredths of a second mark FAT and its kin, whose change time only follows the modified time.
        if seen.changed_ns % 10_000_000 and now_ns > settles_at_ns(seen.changed_ns):
            self._known[str(path)], self._learnt = [identity, digest], True
        return digest

    def save(self) -> None:
        if self._learnt:
            write_json(self._memory, {"format": 1, "files": self._known})
