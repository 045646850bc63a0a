"""The file in which the `objects` track keeps every object's pose and the corners of its box.

It has one `CHANGE` for each object on each frame of the show on which that changed, in order. The first frame lists
every object.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TypedDict

import numpy as np

from ..core.arrays import Array, Singles
from ..core.recording import Recording, Track

# Row 0 is the show's first frame. A pose is the first three rows of the world matrix.
CHANGE = np.dtype([("row", "<i4"), ("index", "<i4"), ("corners", "<f4", (8, 3)), ("pose", "<f4", (3, 4))])
_PIECE = 2048  # changes


class ObjectFacts(TypedDict):
    names: list[str]
    file: str  # of the changes


OBJECTS = Track("objects", ObjectFacts)


class ChangesWriter:
    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")
        self._rows = 0

    def extend(self, frames: int, rows: Array, indices: Array, corners: Array, matrices: Array) -> None:
        """The next so many frames. `rows` counts from the first of them."""
        piece = np.empty(len(rows), CHANGE)
        piece["row"], piece["index"], piece["corners"] = rows + self._rows, indices, corners
        piece["pose"] = matrices[:, :3]
        self._file.write(piece.data)
        self._rows += frames

    def close(self) -> None:
        self._file.close()


def pieces(recording: Recording) -> Iterator[Array]:
    """Every `CHANGE`, some thousands at a time."""
    return (np.frombuffer(content, CHANGE) for content in _contents(recording))


def is_same(one: Recording, other: Recording) -> bool:
    return all(here == there for here, there in zip_longest(_contents(one), _contents(other)))


def _contents(recording: Recording) -> Iterator[bytes]:
    with (recording.folder / recording.facts(OBJECTS)["file"]).open("rb") as file:
        while content := file.read(_PIECE * CHANGE.itemsize):
            yield content


def changes(recording: Recording, frames: Sequence[int] | None = None) -> Iterator[tuple[int, Array, Array]]:
    """For each frame of the show: its number, the indices that changed, and their corners `(changed, 8, 3)`.

    Given some `frames`, in order, it has the latest change of each object since the one before.
    """
    for frame, found in by_frame(pieces(recording), recording.timeline.show, frames):
        yield frame, found["index"], found["corners"]


def by_frame(coming: Iterator[Array], show: range, frames: Sequence[int] | None = None) -> Iterator[tuple[int, Array]]:
    """Deal out records that have a `row` and an `index`, and come in the order of their rows."""
    waiting = next(coming, np.empty(0, CHANGE))
    for frame in show if frames is None else frames:
        found = waiting[:0]
        while True:
            count = bisect_right(waiting["row"], frame - show.start)
            found = _latest(np.concatenate([found, waiting[:count]]) if len(found) else waiting[:count])
            if len(waiting := waiting[count:]) or not len(waiting := next(coming, waiting)):
                break
        yield frame, found


def _latest(piece: Array) -> Array:
    if not len(piece) or (piece["row"] == piece["row"][0]).all():
        return piece
    return piece[::-1][np.unique(piece["index"][::-1], return_index=True)[1]]


def corners(recording: Recording, frames: Sequence[int] | None = None) -> Iterator[Singles]:
    """`(objects, 8, 3)` for each frame of the show, or of `frames`. It is one array, changed in place."""
    now = np.zeros((len(recording.facts(OBJECTS)["names"]), 8, 3), np.float32)
    for _, indices, changed in changes(recording, frames):
        now[indices] = changed
        yield now


def movers(recording: Recording) -> set[str]:
    """The objects that move or change shape during the show."""
    names = recording.facts(OBJECTS)["names"]
    moved = np.zeros(len(names), bool)
    for piece in pieces(recording):
        moved[piece["index"][piece["row"] > 0]] = True
    return {names[index] for index in np.flatnonzero(moved)}
