"""The files in which the `geometry` track keeps every point of every object and cache.

One has an `ENTRY` for each shape on each frame of the show on which its points changed, in order, with a hash of them.
Equal playbacks are told by the hashes alone. The other has the points, to measure how far unequal ones are apart.
"""

import hashlib
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np

from ..core.arrays import Array, Singles
from ..core.recording import Recording, Track
from . import motion

CACHE = "cache"
NOT_KEPT = -1
ENTRY = np.dtype(
    [("row", "<i4"), ("index", "<i4"), ("hash", "S16"), ("is_finite", "?"), ("count", "<i8"), ("offset", "<i8")]
)
_ENTRIES, _POINTS = "geometry.entries", "geometry.points"
_PIECE = 4096  # entries
_MOST_BYTES = 1 << 30  # of points, and at most this share of the free disk. Later ones have only their hash.
_SHARE_OF_DISK = 1 / 8


@dataclass(frozen=True)
class Shape:
    """An object's points, in its own space; or a cache's that are not its object's, in the world."""

    subject: str
    kind: str  # CACHE, or the object's mode, since Blender evaluates it otherwise while it is being edited


class GeometryFacts(TypedDict):
    shapes: list[Shape]  # by index


GEOMETRY = Track("geometry", GeometryFacts)


class GeometryWriter:
    def __init__(self, folder: Path) -> None:
        self._entries, self._points = (folder / _ENTRIES).open("wb"), (folder / _POINTS).open("wb")
        self._room = min(_MOST_BYTES, shutil.disk_usage(folder).free * _SHARE_OF_DISK)
        self._latest: dict[int, bytes] = {}
        self._size = 0

    def extend(self, shapes: Iterable[tuple[int, Sequence[int], Singles]]) -> None:
        """Each is a row, the indices of the shapes that have these points on it, and the points."""
        entries = []
        for row, indices, points in shapes:
            content = points.tobytes()
            digest = hashlib.sha256(content).digest()[:16]
            if new := [index for index in indices if self._latest.get(index) != digest]:
                self._latest |= dict.fromkeys(new, digest)
                about = digest, np.isfinite(points).all(), len(points), self._keep(content)
                entries += [(row, index, *about) for index in new]
        self._entries.write(np.array(entries, ENTRY).tobytes())

    def close(self) -> None:
        self._entries.close()
        self._points.close()

    def _keep(self, content: bytes) -> int:
        if (offset := self._size) + len(content) > self._room:
            return NOT_KEPT
        self._size += self._points.write(content)
        return offset


def shapes_of(recording: Recording) -> list[Shape]:
    return recording.facts(GEOMETRY)["shapes"] if recording.has(GEOMETRY.name) else []


def entries(recording: Recording) -> Iterator[Array]:
    """Every `ENTRY`, some thousands at a time."""
    if recording.has(GEOMETRY.name):
        with (recording.folder / _ENTRIES).open("rb") as file:
            while content := file.read(_PIECE * ENTRY.itemsize):
                yield np.frombuffer(content, ENTRY)


def reshaped(recording: Recording) -> set[str]:
    """The subjects whose points change during the show."""
    shapes = shapes_of(recording)
    return {shapes[index].subject for piece in entries(recording) for index in {*piece["index"][piece["row"] > 0]}}


def shape_hashes(recording: Recording) -> dict[Shape, str]:
    """Of each shape's points through the whole show."""
    shapes = shapes_of(recording)
    return dict(zip(shapes, _hashes(entries(recording), len(shapes), "hash"), strict=True))


def subject_hashes(recording: Recording) -> dict[str, str]:
    """Of all that says where each subject's points are, through the whole show."""
    names = recording.facts(motion.OBJECTS)["names"]
    parts = dict(zip(names, _hashes(motion.pieces(recording), len(names), "pose"), strict=True))
    for shape, digest in shape_hashes(recording).items():
        parts[shape.subject] = parts.get(shape.subject, "") + digest
    return {subject: hashlib.sha256(own.encode()).hexdigest()[:32] for subject, own in parts.items()}


def _hashes(pieces: Iterable[Array], count: int, field: str) -> list[str]:
    """For each index, of the rows and that field of its records."""
    hashes = [hashlib.sha256() for _ in range(count)]
    for piece in pieces:
        order = np.argsort(piece["index"], kind="stable")
        indices, starts = np.unique(piece["index"][order], return_index=True)
        columns = [piece[name][order].view(np.uint8).reshape(len(piece), -1) for name in ("row", field)]
        for index, own in zip(indices.tolist(), np.split(np.hstack(columns), starts[1:]), strict=True):
            hashes[index].update(own)
    return [each.hexdigest() for each in hashes]


@dataclass(frozen=True)
class Placed:
    """One shape on one frame."""

    pose: bytes | None  # its object's; a cache has none
    hash: bytes
    count: int
    offset: int

    def points(self, recording: Recording) -> Array:
        """`(points, 3)` in the world. They must have been kept."""
        own = np.fromfile(recording.folder / _POINTS, np.float32, self.count * 3, offset=self.offset).reshape(-1, 3)
        if self.pose is None:
            return own
        pose = np.frombuffer(self.pose, np.float32).reshape(3, 4).astype(float)
        with np.errstate(all="ignore"):  # a place that is not a number is for the checks to report
            return own @ pose[:, :3].T + pose[:, 3]


def followed(recording: Recording, wanted: Sequence[Shape]) -> Iterator[list[Placed]]:
    """These shapes, on each frame of the show."""
    show, names = recording.timeline.show, recording.facts(motion.OBJECTS)["names"]
    index_of = {shape: index for index, shape in enumerate(shapes_of(recording))}
    object_of = {name: index for index, name in enumerate(names)}
    latest, poses = np.zeros(len(index_of), ENTRY), np.zeros((len(names), 3, 4), np.float32)
    changes = motion.by_frame(entries(recording), show), motion.by_frame(motion.pieces(recording), show)
    for (_, shaped), (_, moved) in zip(*changes, strict=True):
        latest[shaped["index"]], poses[moved["index"]] = shaped, moved["pose"]
        own = latest[[index_of[each] for each in wanted]][["hash", "count", "offset"]].tolist()
        placings = (None if each.kind == CACHE else poses[object_of[each.subject]].tobytes() for each in wanted)
        yield [Placed(pose, *entry) for entry, pose in zip(own, placings, strict=True)]
