"""The frames of a bake, copied as they are made, so that a cancel or a kill loses none. No Blender here.

A journal is one file that only grows: a line with its format, and then for each frame its number, the digest of its
inputs, its size, a checksum of all those and the frame, and the frame. A torn or damaged entry ends it.
"""

import hashlib
import os
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..core.errors import StagecheckError
from ..core.locks import locked
from ..core.reserves import free_disk_mb
from .kept_frames import Chain, Offer
from .names import FrameName

_FORMAT = b"stagecheck frames 1\n"
_HEAD = struct.Struct(f"<i{Chain.WIDTH}sQ")
_CHECKSUM_BYTES = 32
_SUFFIX = ".frames"
_LEAST_FREE_MB = 1000  # a journal must never take the room that the bake needs
_LOOK_BYTES = 10**7  # between looks at the free disk


@dataclass(frozen=True)
class Shelf:
    """The journals of one scene. All scenes' together, in `folder`, take at most `most_mb`."""

    folder: Path
    scene: str
    most_mb: float

    @contextmanager
    def journal(self, subject: str, chain: Chain) -> Iterator["Journal | None"]:
        """None if another run is writing it, or the folder takes no file. It only saves work."""
        name = hashlib.sha256(f"{subject} {chain.at(chain.first)}".encode(errors="backslashreplace")).hexdigest()
        path, journal = self.folder / f"{self.scene}-{name[:16]}{_SUFFIX}", None
        with ExitStack() as stack:
            with suppress(OSError, StagecheckError):
                self.folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(locked(path.with_suffix(".lock"), wait_seconds=0))
                journal = Journal(self, path, stack.enter_context(path.open("a+b", buffering=0)), chain)
            yield journal

    def megabytes(self) -> float:
        return sum(status.st_size for status in self._statuses(self.scene).values()) / 1e6

    def clear(self) -> None:
        for path in self._statuses(self.scene):
            _remove_if_idle(path)

    def make_room(self, size: int) -> int:
        """Remove the oldest idle journals until `size` more bytes fit. Returns how many of those may be written."""
        statuses = self._statuses()
        room = int(self.most_mb * 1e6) - sum(status.st_size for status in statuses.values())
        for path in sorted(statuses, key=lambda each: statuses[each].st_mtime):
            if room < size and _remove_if_idle(path):
                room += statuses[path].st_size
        return min(size, room, int((free_disk_mb(self.folder) - _LEAST_FREE_MB) * 1e6))

    def _statuses(self, scene: str = "") -> dict[Path, os.stat_result]:
        statuses = {}
        for path in self.folder.glob(f"{scene}*{_SUFFIX}"):
            with suppress(OSError):  # another run has just removed it
                statuses[path] = path.stat()
        return statuses


class Journal(Offer):
    """Opening it drops the frames that had other inputs."""

    origin = "an earlier run"

    def __init__(self, shelf: Shelf, path: Path, file: BinaryIO, chain: Chain) -> None:
        self._shelf, self._path, self._file, self._chain = shelf, path, file, chain
        self._last, self._room, self._is_full = chain.first - 1, 0, False
        end = 0
        for frame, _, end in self._entries():  # noqa: B007 - it is wanted after the last
            self._last = frame
        self._cut(end)

    def reach(self, chain: Chain) -> int:
        return self._last

    def frames(self) -> Iterator[tuple[int, bytes]]:
        return ((frame, content) for frame, content, _ in self._entries())

    def restart(self) -> None:
        self._last, self._is_full = self._chain.first - 1, False
        with suppress(OSError):
            self._cut(0)

    def add_up_to(self, last: int, folder: Path, name: FrameName) -> None:
        """Copy the frames that it does not have yet."""
        for frame in range(self._last + 1, last + 1):
            if not self._is_full:
                self._add(frame, folder / name.of(frame))

    def _add(self, frame: int, file: Path) -> None:
        try:
            content = file.read_bytes()
            head = _HEAD.pack(frame, self._chain.at(frame).encode(), len(content))
            entry = head + hashlib.sha256(head + content).digest() + content
            if len(entry) > self._room:
                self._room = self._shelf.make_room(max(len(entry), _LOOK_BYTES))
            self._is_full = len(entry) > self._room or self._file.write(entry) != len(entry)
            self._room, self._last = self._room - len(entry), frame
        except FileNotFoundError:  # Blender does not store every frame
            self._last = frame
        except OSError:
            self._is_full = True

    def _cut(self, end: int) -> None:
        self._file.truncate(end)
        if not end:
            self._file.write(_FORMAT)

    def _entries(self) -> Iterator[tuple[int, bytes, int]]:
        """Each sound frame that has the inputs of today, and where its entry ends."""
        with self._path.open("rb") as file:
            size, is_ours = os.fstat(file.fileno()).st_size, file.read(len(_FORMAT)) == _FORMAT
            while is_ours and len(head := file.read(_HEAD.size)) == _HEAD.size:
                frame, inputs, length = _HEAD.unpack(head)
                if inputs != self._chain.at(frame).encode() or length > size:
                    return
                checksum, content = file.read(_CHECKSUM_BYTES), file.read(length)
                if hashlib.sha256(head + content).digest() != checksum:
                    return
                yield frame, content, file.tell()


def _remove_if_idle(path: Path) -> bool:
    with suppress(OSError, StagecheckError), locked(path.with_suffix(".lock"), wait_seconds=0):
        path.unlink()
        return True
    return False
