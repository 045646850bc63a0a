"""Frames of earlier bakes that a new one may start from. No Blender here."""

import hashlib
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from .bake_record import Record
from .bphys import Damaged


@dataclass(frozen=True)
class Chain:
    """A digest for each frame from `first` on, end to end. Each is of all that the simulation has read until then."""

    first: int
    digests: str

    WIDTH: ClassVar[int] = 16

    def at(self, frame: int) -> str:
        start = (frame - self.first) * self.WIDTH
        return self.digests[start : start + self.WIDTH] if start >= 0 else ""

    def up_to(self, frame: int) -> str:
        return self.digests[: max(frame - self.first + 1, 0) * self.WIDTH]

    def last_shared(self, other: str) -> int:
        """The last frame up to which these other digests are the same."""
        frames = range(self.first, self.first + len(self.digests) // self.WIDTH)
        return self.first + bisect_left(frames, True, key=lambda frame: not other.startswith(self.up_to(frame))) - 1


@dataclass(frozen=True)
class Kept:
    """For the report: the frames of a new bake that were taken from an earlier one."""

    first: int
    last: int
    origin: str


class Offer(ABC):
    """One simulation's earlier frames."""

    origin: str  # in the report's words

    @abstractmethod
    def reach(self, chain: Chain) -> int:
        """The last frame that it has for these inputs."""

    @abstractmethod
    def frames(self) -> Iterator[tuple[int, bytes]]:
        """Each frame's file. None can be trusted until all are read: only then may it raise `Damaged`."""


@dataclass(frozen=True)
class Files(Offer):
    """Frames that the caller answers for."""

    origin: str
    files: Mapping[int, Path]

    def reach(self, chain: Chain) -> int:
        return max(self.files, default=chain.first - 1)

    def frames(self) -> Iterator[tuple[int, bytes]]:
        return ((frame, self.files[frame].read_bytes()) for frame in sorted(self.files))


@dataclass(frozen=True)
class Recorded(Offer):
    """A whole bake, with its record."""

    origin: str
    record: Record
    files: Mapping[int, Path]

    def reach(self, chain: Chain) -> int:
        return chain.last_shared(self.record.frame_inputs if self.files else "")

    def frames(self) -> Iterator[tuple[int, bytes]]:
        whole = hashlib.sha256()
        for frame in sorted(self.files):
            whole.update(content := self.files[frame].read_bytes())
            yield frame, content
        if whole.hexdigest() != self.record.outcome:
            raise Damaged("is not what was recorded")
