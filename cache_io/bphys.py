"""The `.bphys` file, which holds one frame of a point cache. No Blender here.

    "BPHYSICS", type and flags, points, channel bits            (three uint32)
    plain:       every channel of point 0, every channel of point 1, ...
    compressed:  one block for each channel
    then, if flagged, extra data: type, items (two uint32), and the items, plain or as a block

A block is one byte for its method, then its data if that is 0, and otherwise a uint32 size and that many bytes.
"""

import io
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

import zstandard

MAX_POINTS = 200_000_000

_SMALL_FILE = 1 << 16  # bytes; it is read in one go
_MAGIC = b"BPHYSICS"
_COMPRESSED, _HAS_EXTRA = 1 << 16, 1 << 17
_DYNAMIC_PAINT = 5
# Index, location, velocity, rotation, angular velocity (a cloth's pin target), size, times, boid state.
_CHANNEL_BYTES = (4, 12, 12, 16, 12, 4, 12, 20)
_EXTRA_BYTES = {1: 16, 2: 12}  # a fluid spring; a cloth's acceleration
_PAINT_BYTES = {0: 40, 1: 4, 2: 4, 3: 16}  # a point of paint, displacement, weight, wave
_PLAIN, _LZO, _LZMA = 0, 1, 2  # any other method is Zstandard, which Blender 5 always uses


class Damaged(Exception):
    """Its message completes "frame 12 ...", such as "is cut short"."""


def faults_in(
    wanted: Iterable[int], found: Mapping[int, list[Path]], check: Callable[[Path], object]
) -> Iterator[tuple[int, str]]:
    """What is wrong with each wanted frame, whose files `check` reads."""
    for frame in wanted:
        try:
            if frame not in found:
                raise Damaged("is missing")
            for path in found[frame]:
                check(path)
        except Damaged as fault:
            yield frame, str(fault)
        except OSError as error:
            yield frame, f"cannot be read ({error.strerror})"


def point_count(path: Path) -> int:
    """How many points the frame holds, once its structure is seen to be whole. Memory use does not grow with it."""
    with path.open("rb", buffering=0) as file:
        start = file.read(_SMALL_FILE)
        frame = Reader(io.BufferedReader(file) if file.read(1) else io.BytesIO(start))
        if frame.take(len(_MAGIC)) != _MAGIC:
            raise Damaged("is not a point-cache file")
        flags, points, channels = frame.number(), frame.number(), frame.number()
        if points > MAX_POINTS or channels >> len(_CHANNEL_BYTES):
            raise Damaged("has a damaged header")
        if flags & 0xFFFF == _DYNAMIC_PAINT:
            frame.take(4)  # its own version
            frame.block(points * _known(_PAINT_BYTES, frame.number()))
        else:
            sizes = [points * size for bit, size in enumerate(_CHANNEL_BYTES) if channels >> bit & 1]
            read = frame.block if flags & _COMPRESSED else frame.skip
            for size in sizes:
                read(size)
            if flags & _HAS_EXTRA:
                read(_known(_EXTRA_BYTES, frame.number()) * frame.number())
            while flags & _HAS_EXTRA and frame.remaining:
                read(_known(_EXTRA_BYTES, frame.number()) * frame.number())
        if frame.remaining:
            raise Damaged(f"has {frame.remaining} bytes too many")
    return points


def _known(sizes: dict[int, int], kind: int) -> int:
    if kind not in sizes:
        raise Damaged(f"holds data of an unknown kind ({kind})")
    return sizes[kind]


class Reader:
    """A file that is never read past its end."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.remaining = file.seek(0, io.SEEK_END)
        file.seek(0)

    def skip(self, size: int) -> None:
        self._spend(size)
        self._file.seek(size, io.SEEK_CUR)

    def take(self, size: int) -> bytes:
        self._spend(size)
        return self._file.read(size)

    def number(self) -> int:
        return struct.unpack("<I", self.take(4))[0]

    def block(self, plain_size: int) -> None:
        method = self.take(1)[0]
        if method == _PLAIN:
            self.skip(plain_size)
        elif method in (_LZO, _LZMA):
            self.skip(self.number())
            if method == _LZMA:
                self.skip(self.number())  # the decoder's properties
        else:
            self._check_zstandard(self.number(), plain_size)

    def _check_zstandard(self, size: int, plain_size: int) -> None:
        start = self._file.tell()
        self._spend(size)
        left = plain_size
        try:
            with _DECOMPRESSOR.stream_reader(self._file, read_size=min(size + 1, 1 << 20), closefd=False) as reader:
                while left > 0 and (piece := reader.read(min(left, 1 << 20))):
                    left -= len(piece)
        except zstandard.ZstdError:
            left = -1
        if left:
            raise Damaged("does not decompress")
        self._file.seek(start + size)

    def _spend(self, size: int) -> None:
        if not 0 <= size <= self.remaining:
            raise Damaged("is cut short")
        self.remaining -= size


_DECOMPRESSOR = zstandard.ZstdDecompressor(max_window_size=1 << 27)
