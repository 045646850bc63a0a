"""A trace: what a version keeps of its playback, so that later playbacks can be compared with it.

A hash of each subject shows that it plays exactly as it did. Where it does not, a small sample shows how far off it is.
"""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ..core.arrays import Array
from ..core.errors import BadInput
from ..core.recording import Recording
from . import geometry, motion
from .replay import Difference, point_subjects, widest_distance

TRACE_FORMAT = 1
_FRAMES = 48
_POINTS = 64


@dataclass(frozen=True)
class Trace:
    """`places` has `(frames, points, 3)` in millimetres for each subject, or `(1, points, 3)` if it stands still."""

    frames: tuple[int, ...]
    places: dict[str, Array]
    hashes: dict[str, str]  # of every point on every frame; the oldest traces have none
    entire: frozenset[str] = frozenset()  # the subjects so small that their sample is all of them; it is not stored

    @classmethod
    def of(cls, recording: Recording) -> Self:
        show, mm_per_unit = recording.timeline.show, recording.timeline.mm_per_unit
        frames = tuple(show[index] for index in _spread(len(show), _FRAMES))
        corners = np.array([now.copy() for now in motion.corners(recording, frames)])
        places = dict(zip(recording.facts(motion.OBJECTS)["names"], corners.swapaxes(0, 1), strict=True))
        entire = places.keys() - {each.subject for each in geometry.shapes_of(recording)}
        for row, subject in enumerate(point_subjects(recording)):
            rows = (recording.array("points", str(row), range(frame, frame + 1))[0] for frame in frames)
            places[subject] = np.array([points[_spread(len(points), _POINTS)] for points in rows])
            counts = (recording.array("points", "counts", range(frame, frame + 1))[0, row] for frame in frames)
            kept = recording.array("points", str(row), show[:1]).shape[1]
            entire -= {subject}
            entire |= {subject} if kept <= _POINTS and {*counts} == {kept} else set()
        places = {name: _shortened(own).astype(float) * mm_per_unit for name, own in places.items()}
        return cls(
            frames, places, geometry.subject_hashes(recording), frozenset(entire if len(show) <= _FRAMES else ())
        )

    def differences(self, other: "Trace") -> dict[str, Difference]:
        """By subject, on the frames that both traces have."""
        frames, rows, other_rows = np.intersect1d(self.frames, other.frames, return_indices=True)
        found = dict.fromkeys(self.places.keys() ^ other.places.keys(), Difference(math.inf, self.frames[0]))
        for subject in sorted(self.places.keys() & other.places.keys()) if len(frames) else ():
            here, there = self.places[subject], other.places[subject]
            apart = widest_distance(here[rows % len(here)], there[other_rows % len(there)])
            is_same = subject in self.hashes and self.hashes[subject] == other.hashes.get(subject)
            is_whole = is_same or (self.frames == other.frames and subject in other.entire)
            found[subject] = Difference(float(apart.max()), int(frames[apart.argmax()]), is_whole)
        return found

    def save(self, path: Path) -> None:
        shapes = {subject: own.shape for subject, own in self.places.items()}
        index = json.dumps({"format": TRACE_FORMAT, "frames": self.frames, "shapes": shapes, "hashes": self.hashes})
        values = np.concatenate([np.empty(0), *(own.ravel() for own in self.places.values())])
        np.savez_compressed(path, index=np.frombuffer(index.encode(), np.uint8), values=values)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as file:
            index, values = json.loads(file["index"].tobytes()), file["values"]
        if index["format"] > TRACE_FORMAT:
            raise BadInput(f"{path} has format {index['format']}; update Stagecheck to read it.")
        parts = np.split(values, np.cumsum([math.prod(shape) for shape in index["shapes"].values()], dtype=int))
        places = {
            name: part.reshape(shape) for (name, shape), part in zip(index["shapes"].items(), parts, strict=False)
        }
        return cls(tuple(index["frames"]), places, index.get("hashes", {}))


def _spread(count: int, at_most: int) -> list[int]:
    """Indices that run evenly from the first to the last."""
    return np.linspace(0, count - 1, min(count, at_most)).round().astype(int).tolist()


def _shortened(places: Array) -> Array:
    return places[:1] if (places == places[0]).all() else places
