"""Subtitles inside an MP4, as a track of 3GPP timed text (`tx3g`), which Blender can neither write nor read.

An MP4 is a tree of boxes: a length, four letters, and a body. The words go at the end of the file with a new index
(`moov`), and the old index becomes padding, so that no picture or sound moves.
"""

import itertools
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ...core.errors import BadInput
from .subtitles import Subtitle

_TICKS = 1000  # a second
_UNDETERMINED = 0x55C4  # the language "und"
_NO_TRANSFORM = struct.pack(">9I", 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)
_ENABLED_AND_IN_THE_MOVIE = 3


class _Box(NamedTuple):
    kind: bytes
    start: int
    body: int
    end: int


def add_text_track(film: Path, subtitles: Sequence[Subtitle]) -> None:
    """`subtitles` are in order, and do not overlap."""
    samples, reached = [], 0
    for start, end, text in subtitles:
        samples += [(start - reached, b"")] * (start > reached) + [(end - start, text.encode())]
        reached = end
    words = [struct.pack(">H", len(text)) + text for _, text in samples]
    with film.open("r+b") as file:
        index = _find(file, _whole(file), b"moov")
        header = _find(file, index, b"mvhd")
        head = _read(file, header)
        scale, number = struct.unpack_from(">I", head, 20 if head[0] else 12)[0], int.from_bytes(head[-4:], "big")
        tracks = bytearray(_read(file, index))
        struct.pack_into(">I", tracks, header.end - index.body - 4, number + 1)
        table = _sample_table([ticks for ticks, _ in samples], [*map(len, words)], file.seek(0, 2) + 8)
        file.write(_box(b"mdat", *words) + _box(b"moov", tracks, _track(number, reached, scale, table)))
        file.seek(index.start + 4)
        file.write(b"free")


def read_text_track(film: Path) -> list[Subtitle]:
    """As `add_text_track` lays them out, in one chunk. Empty if the film has no such track."""
    with film.open("rb") as file:
        for track in [each for each in _children(file, _find(file, _whole(file), b"moov")) if each.kind == b"trak"]:
            table = _find(file, track, b"mdia", b"minf", b"stbl")
            if _read(file, _find(file, table, b"stsd"))[12:16] == b"tx3g":
                times, sizes, place = (_read(file, _find(file, table, kind)) for kind in (b"stts", b"stsz", b"co64"))
                ends = itertools.accumulate((ticks for _, ticks in struct.iter_unpack(">II", times[8:])), initial=0)
                file.seek(int.from_bytes(place[8:], "big"))
                texts = [
                    file.read(size)[2:].decode(errors="replace") for (size,) in struct.iter_unpack(">I", sizes[12:])
                ]
                return [(*span, text) for span, text in zip(itertools.pairwise(ends), texts, strict=False) if text]
    return []


def _track(number: int, ticks: int, movie_scale: int, table: bytes) -> bytes:
    length = -(-ticks * movie_scale // _TICKS)
    header = struct.pack(">I8xI4xI8xHH4x", _ENABLED_AND_IN_THE_MOVIE, number, length, 0, 3) + _NO_TRANSFORM + bytes(8)
    in_this_file = _box(b"dinf", _box(b"dref", struct.pack(">4xI", 1), _box(b"url ", struct.pack(">I", 1))))
    media = (
        _box(b"mdhd", struct.pack(">12xIIH2x", _TICKS, ticks, _UNDETERMINED)),
        _box(b"hdlr", bytes(8), b"sbtl", bytes(12), b"Subtitles\0"),
        _box(b"minf", _box(b"nmhd", bytes(4)), in_this_file, table),
    )
    return _box(b"trak", _box(b"tkhd", header), _box(b"mdia", *media))


def _sample_table(durations: list[int], sizes: list[int], offset: int) -> bytes:
    centred_at_the_bottom = struct.pack(">6xH4xbb12x", 1, 1, -1)
    white = struct.pack(">4xHBB4B", 1, 0, 18, 255, 255, 255, 255)
    font = _box(b"ftab", struct.pack(">HH11p", 1, 1, b"Sans-Serif"))
    return _box(
        b"stbl",
        _box(b"stsd", struct.pack(">4xI", 1), _box(b"tx3g", centred_at_the_bottom, white, font)),
        _box(b"stts", struct.pack(">4xI", len(durations)), *(struct.pack(">II", 1, each) for each in durations)),
        _box(b"stsc", struct.pack(">4x4I", 1, 1, len(sizes), 1)),
        _box(b"stsz", struct.pack(f">8xI{len(sizes)}I", len(sizes), *sizes)),
        _box(b"co64", struct.pack(">4xIQ", 1, offset)),
    )


def _box(kind: bytes, *parts: bytes | bytearray) -> bytes:
    return struct.pack(">I4s", 8 + sum(map(len, parts)), kind) + b"".join(parts)


def _whole(file: BinaryIO) -> _Box:
    return _Box(b"", 0, 0, file.seek(0, 2))


def _children(file: BinaryIO, parent: _Box) -> Iterator[_Box]:
    start = parent.body
    while start + 8 <= parent.end:
        file.seek(start)
        size, kind = struct.unpack(">I4s", file.read(8))
        size = int.from_bytes(file.read(8), "big") if size == 1 else size
        if not file.tell() <= start + size <= parent.end:
            return
        yield _Box(kind, start, file.tell(), start + size)
        start += size


def _find(file: BinaryIO, box: _Box, *kinds: bytes) -> _Box:
    for kind in kinds:
        if not (found := next((each for each in _children(file, box) if each.kind == kind), None)):
            raise BadInput(f"it is no whole MP4: it lacks its {kind.decode()} box")
        box = found
    return box


def _read(file: BinaryIO, box: _Box) -> bytes:
    file.seek(box.body)
    return file.read(box.end - box.body)
