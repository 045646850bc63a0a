"""What the probes read on each frame, gathered into runs of frames.

Blender's work on a frame empties the processor's caches, so a small sum between two frames costs several times what it
should. Values are therefore only copied there, once for all probes, and the sums are done for a run at a time.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..core.arrays import Array, Singles
from .shapes import local_vertices, matrix_of, transformed

Arrays = tuple[Array, ...]
Read = Callable[[Any], Arrays]
"""From a frame's evaluated depsgraph to new arrays. Reads that are equal are made only once."""

_RUN_FRAMES = 128
_RUN_BYTES = 1 << 21


@dataclass(frozen=True)
class Vertices:
    """Reads an object's vertices, for `Run.vertices`."""

    owner: Any

    def __call__(self, depsgraph: Any) -> Arrays:
        evaluated = self.owner.evaluated_get(depsgraph)
        return local_vertices(evaluated), matrix_of(evaluated)


@dataclass(frozen=True)
class Run:
    """Consecutive frames on which no array changes its length. Each array has one row a frame."""

    frames: range
    arrays: Mapping[Read, Arrays]
    _placed: dict[Any, Singles] = field(default_factory=dict)

    def vertices(self, owner: Any) -> Singles:
        """`(frames, vertices, 3)` in the world."""
        if owner not in self._placed:
            self._placed[owner] = transformed(*self.arrays[Vertices(owner)])
        return self._placed[owner]


class Gatherer:
    def __init__(self, reads: Iterable[Read], frames: range) -> None:
        self._reads, self._left = list(dict.fromkeys(reads)), frames
        self._notes: list[list[Arrays]] = []
        self._lengths: list[int] = []
        self._most = _RUN_FRAMES

    def take(self, depsgraph: Any) -> Iterator[Run]:
        """Read the next frame, and give the runs that it completes."""
        note = [read(depsgraph) for read in self._reads]
        lengths = [len(array) for arrays in note for array in arrays]
        if lengths != self._lengths:
            if self._notes:
                yield self._run()
            size = sum(array.nbytes for arrays in note for array in arrays)
            self._lengths, self._most = lengths, min(_RUN_FRAMES, _RUN_BYTES // max(size, 1))
        self._notes.append(note)
        if len(self._notes) >= min(self._most, len(self._left)):
            yield self._run()

    def _run(self) -> Run:
        notes, self._notes = self._notes, []
        frames, self._left = self._left[: len(notes)], self._left[len(notes) :]
        by_read = zip(self._reads, zip(*notes, strict=True), strict=True)
        return Run(frames, {read: tuple(map(np.array, zip(*own, strict=True))) for read, own in by_read})
