"""A recording: what Blender really did on every frame, as plain files.

It has one track for each probe. A track holds facts (JSON, noted once) and arrays (one row a frame). Rows are streamed
to disk and read back in pieces, so that a long shot needs no more memory than a short one.
"""

import json
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypedDict, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array
from .errors import Failure
from .findings import Stage, plain

RECORDING_FORMAT = 2
_INDEX = "recording.json"
_PIECE_BYTES = 1 << 20
_PIECE_ROWS = 256

Facts = TypeVar("Facts")


@dataclass(frozen=True)
class Track(Generic[Facts]):
    """A track's name, and the type of its facts: a TypedDict of JSON values and dataclasses.

    A check declares it, and the probe of that name returns a `Probe` of the same type.
    """

    name: str
    facts: type[Facts]


class _Stored(TypedDict):
    file: str
    dtype: str
    shape: tuple[int, ...]  # of one row


@dataclass(frozen=True)
class Timeline:
    """The frames that were played. They begin before the show where a simulation does."""

    first: int
    show_start: int
    last: int
    fps: float
    mm_per_unit: float

    @property
    def frames(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def show(self) -> range:
        return range(self.show_start, self.last + 1)


class Recording:
    """A finished recording. Row 0 of every array is frame `timeline.first`."""

    def __init__(self, folder: Path) -> None:
        index = json.loads((folder / _INDEX).read_text(encoding="utf-8"))
        self.folder = folder
        self.stage: Stage = index["stage"]
        self.timeline = Timeline(**index["timeline"])
        self._facts: dict[str, object] = index["facts"]
        self._typed: dict[str, object] = {}
        self._arrays: dict[str, _Stored] = index["arrays"]

    def note(self, track: Track[Facts], facts: Facts) -> None:
        """Add a track of facts that could be found only after the playback."""
        index = json.loads((self.folder / _INDEX).read_text(encoding="utf-8"))
        self._facts[track.name] = index["facts"][track.name] = json.loads(_dumps(facts))
        self._typed.pop(track.name, None)
        (self.folder / _INDEX).write_text(json.dumps(index), encoding="utf-8")

    def has(self, track: str) -> bool:
        return track in self._facts

    @overload
    def facts(self, track: Track[Facts]) -> Facts: ...
    @overload
    def facts(self, track: str) -> Any: ...
    def facts(self, track: Track[Any] | str) -> Any:
        """For a `Track`, in its type. For a name, as JSON values."""
        if isinstance(track, str):
            return self._facts[track]
        if track.name not in self._typed:
            self._typed[track.name] = _structurer(track)(self._facts[track.name], track.facts)
        return self._typed[track.name]

    def array(self, track: str, name: str, frames: range | None = None) -> Array:
        """`(frames, ...)`: the rows of `frames`, or of every frame."""
        frames = self.timeline.frames if frames is None else frames
        stored = self._arrays[f"{track}/{name}"]
        dtype, per_row = np.dtype(stored["dtype"]), math.prod(stored["shape"])
        offset = (frames.start - self.timeline.first) * per_row * dtype.itemsize
        values = np.fromfile(self.folder / stored["file"], dtype, len(frames) * per_row, offset=offset)
        return values.reshape(len(frames), *stored["shape"])

    def pieces(self, track: str, name: str, frames: range | None = None) -> Iterator[range]:
        """Consecutive runs of frames, each small enough to read that array in one go."""
        frames = self.timeline.frames if frames is None else frames
        row_bytes = _row_bytes(self._arrays[f"{track}/{name}"])
        rows = max(1, _PIECE_BYTES // max(row_bytes, 1))
        for start in range(0, len(frames), rows):
            yield frames[start : start + rows]


@dataclass(frozen=True)
class Earlier:
    """An earlier playback of the same scene. The `ignored` objects and simulations are expected to differ."""

    recording: Recording
    ignored: Collection[str] = ()


class RecordingWriter:
    """Takes one row a frame for each array. Nothing can read the recording until it is closed."""

    def __init__(self, folder: Path, stage: Stage, timeline: Timeline) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._stage, self._timeline = folder, stage, timeline
        self._arrays: dict[str, _Stored] = {}
        self._pending: dict[str, bytearray] = {}

    def append(self, track: str, row: Mapping[str, ArrayLike]) -> None:
        self.extend(track, {name: np.asarray(values)[None] for name, values in row.items()})

    def extend(self, track: str, rows: Mapping[str, Array]) -> None:
        for name, array in rows.items():
            key, shape = f"{track}/{name}", array.shape[1:]
            if key not in self._arrays:
                self._arrays[key] = {"file": f"{len(self._arrays)}.bin", "dtype": array.dtype.str, "shape": shape}
                self._pending[key] = bytearray()
                (self._folder / self._arrays[key]["file"]).write_bytes(b"")
            stored = self._arrays[key]
            if shape != stored["shape"]:
                raise Failure(f"The probe's array {key} changed shape from {stored['shape']} to {shape}.")
            self._pending[key] += array.astype(stored["dtype"], copy=False).tobytes()
            if len(self._pending[key]) >= min(_PIECE_BYTES, _PIECE_ROWS * array[0].nbytes):
                self._flush(key)

    def close(self, facts: Mapping[str, object]) -> Recording:
        for key, stored in self._arrays.items():
            self._flush(key)
            if (self._folder / stored["file"]).stat().st_size != _row_bytes(stored) * len(self._timeline.frames):
                raise Failure(f"The probe's array {key} does not have one row for every frame.")
        index = {
            "format": RECORDING_FORMAT,
            "stage": self._stage,
            "timeline": asdict(self._timeline),
            "facts": facts,
            "arrays": self._arrays,
        }
        (self._folder / _INDEX).write_text(_dumps(index), encoding="utf-8")
        return Recording(self._folder)

    def _flush(self, key: str) -> None:
        with (self._folder / self._arrays[key]["file"]).open("ab") as file:
            file.write(self._pending[key])
        self._pending[key].clear()


def _dumps(value: object) -> str:
    return json.dumps(plain(value), default=lambda row: plain(asdict(row)))


@cache
def _structurer(track: Track[Any]) -> Callable[[object, Any], object]:
    from cattrs import Converter

    converter = Converter(detailed_validation=False)
    # A number that was not finite is stored as null.
    converter.register_structure_hook(float, lambda value, _: math.nan if value is None else value)
    return converter.get_structure_hook(track.facts)


def _row_bytes(stored: _Stored) -> int:
    return math.prod(stored["shape"]) * np.dtype(stored["dtype"]).itemsize
