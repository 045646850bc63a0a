"""The file in which the `objects` track keeps the corners of every object's box.

For each frame of the show: the number of objects that changed (int32), their indices (int32), and their corners
(float32, 8 by 3 each). The first frame lists every object.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .recording import Recording


class ChangesWriter:
    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")

    def append(self, indices: NDArray[Any], corners: NDArray[Any]) -> None:
        self._file.write(len(indices).to_bytes(4, "little"))
        self._file.write(indices.astype("<i4").tobytes() + corners.astype("<f4").tobytes())

    def close(self) -> None:
        self._file.close()


def changes(recording: Recording) -> Iterator[tuple[int, NDArray[Any], NDArray[Any]]]:
    """For each frame of the show: its number, the indices that changed, and their corners `(changed, 8, 3)`."""
    with (recording.folder / recording.facts("objects")["file"]).open("rb") as file:
        for frame in recording.timeline.show:
            count = int.from_bytes(file.read(4), "little")
            indices = np.frombuffer(file.read(4 * count), "<i4")
            yield frame, indices, np.frombuffer(file.read(96 * count), "<f4").reshape(count, 8, 3)


def corners(recording: Recording) -> Iterator[NDArray[np.float32]]:
    """`(objects, 8, 3)` for each frame of the show. It is one array, changed in place."""
    now = np.zeros((len(recording.facts("objects")["names"]), 8, 3), np.float32)
    for _, indices, changed in changes(recording):
        now[indices] = changed
        yield now


def movers(recording: Recording) -> set[str]:
    """The objects that move or change shape during the show."""
    names = recording.facts("objects")["names"]
    moved = np.zeros(len(names), bool)
    for frame, indices, _ in changes(recording):
        moved[indices] = frame > recording.timeline.show_start
    return {names[index] for index in np.flatnonzero(moved)}
