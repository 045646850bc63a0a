"""Whether the files of node bakes, fluids, oceans and imported caches are whole. No Blender here.

Each function raises `Damaged`, and reads no more into memory than a header or a small buffer.
"""

import gzip
import json
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .bphys import Damaged, Reader

_LARGEST_META_BYTES = 256 << 20
_OGAWA_DATA = 1 << 63  # marks the place of data, as against a group
_LATEST_SECONDS = 1e9


def check_node_frame(meta: Path) -> None:
    """A frame of a node bake is a JSON file, which names slices of the files in `../blobs`."""
    try:
        if meta.stat().st_size > _LARGEST_META_BYTES:
            raise Damaged("has a description too large to be one")
        description = json.loads(meta.read_bytes())
        for name, end in _slices(description["items"]):
            blob = meta.parent.parent / "blobs" / Path(name).name
            if not blob.is_file():
                raise Damaged(f"needs {blob.name}, which is missing")
            if blob.stat().st_size < end:
                raise Damaged(f"needs {blob.name}, which is cut short")
    except (ValueError, TypeError, KeyError, RecursionError):
        raise Damaged("has a damaged description") from None


def check_fluid_file(path: Path) -> None:
    if path.suffix == ".vdb":
        return _check_openvdb(path)
    if not path.stat().st_size:
        raise Damaged("is empty")
    try:
        with gzip.open(path) as file:
            while path.suffix in (".uni", ".gz", ".raw") and file.read(1 << 20):
                pass
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Damaged("does not decompress") from None


def check_ocean_file(path: Path) -> None:
    """OpenEXR: after the header comes a table of chunks, and the last of them says how long it is."""
    with path.open("rb") as file:
        reader = Reader(file)
        if not reader.take(8).startswith(b"v/1\x01"):
            raise Damaged("is not an OpenEXR file")
        while _skip_text(reader):  # an attribute's name, then its type and its value
            _skip_text(reader)
            reader.skip(reader.number())
        first = last = _unpack(reader, "<Q")[0]
        while file.tell() < first:
            last = _unpack(reader, "<Q")[0]
        reader.skip(last + 4 - file.tell())
        reader.skip(reader.number())


def check_geometry_file(path: Path) -> None:
    """Alembic and binary USD keep their table of contents at the end, where a cut removes it."""
    with path.open("rb") as file:
        reader = Reader(file)
        size, start = reader.remaining, reader.take(8)
        if start.startswith(b"Ogawa"):
            if start[5] != 0xFF:
                raise Damaged("was never finished by the program that wrote it")
            _skip_table(reader, _unpack(reader, "<Q")[0] - 16, entry_bytes=8)
        elif start == b"PXR-USDC":
            _skip_table(reader, _unpack(reader, "<8xQ")[0] - 24, entry_bytes=32)
        elif start.startswith(b"PK"):
            if not zipfile.is_zipfile(path):
                raise Damaged("is cut short")
        elif not start.removeprefix(b"\xef\xbb\xbf").startswith((b"#usda", b"\x89HDF")):
            raise Damaged(f"is neither Alembic nor USD ({size} bytes)")


def alembic_seconds(path: Path) -> tuple[float, float] | None:
    """The first and last times of a whole Ogawa file's samples. None if nothing in it changes.

    The fifth child of its root lists the samplings: how many samples, a cycle's length, and the times of one cycle.
    """
    with path.open("rb") as file:
        reader = Reader(file)
        reader.skip(_unpack(reader, "<8xQ")[0] - 16)
        children, samplings = _unpack(reader, "<Q32xQ")
        reader = Reader(file)
        reader.skip(samplings & ~_OGAWA_DATA)
        size = _unpack(reader, "<Q")[0]
        end, times = file.tell() + size, []
        while children > 4 and file.tell() < end:
            samples, cycle, stored = struct.unpack("<IdI", reader.take(16))
            first_cycle = struct.unpack(f"<{stored}d", reader.take(8 * stored))
            if samples > 1 and stored:
                cycles, place = divmod(samples - 1, stored)
                times += [first_cycle[0], first_cycle[place] + cycles * cycle]
    if not all(abs(each) < _LATEST_SECONDS for each in times):
        raise Damaged("has damaged sample times")
    return (min(times), max(times)) if times else None


def mesh_cache_points(path: Path, kind: str) -> int:
    """The number of points in each frame of an MDD or PC2 file."""
    with path.open("rb") as file:
        reader = Reader(file)
        if kind == "MDD":
            frames, points = _unpack(reader, ">II")
            reader.skip(4 * frames)
        elif reader.take(12) == b"POINTCACHE2\0":
            points, frames = _unpack(reader, "<4xI8xI")
        else:
            raise Damaged("is not a PC2 file")
        reader.skip(12 * points * frames)
    return points


def _slices(value: Any) -> Iterator[tuple[str, int]]:
    if isinstance(value, dict) and value.keys() >= {"name", "start", "size"}:
        yield value["name"], value["start"] + value["size"]
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _slices(item)


def _check_openvdb(path: Path) -> None:
    """Walk the grids' descriptors, each of which says where its grid ends."""
    with path.open("rb") as file:
        reader = Reader(file)
        magic, has_offsets = _unpack(reader, "<Q12xB36x")
        if magic != 0x56444220:
            raise Damaged("is not an OpenVDB file")
        for _ in range(3 * reader.number()):  # the file's metadata: name, type, value
            reader.skip(reader.number())
        for _ in range(reader.number() if has_offsets else 0):
            for _ in ("name", "type", "parent"):
                reader.skip(reader.number())
            end = _unpack(reader, "<16xQ")[0]
            reader.skip(end - file.tell())


def _skip_text(reader: Reader) -> int:
    """Pass a name that ends in a zero, and return its length."""
    for length in range(256):
        if reader.take(1) == b"\0":
            return length
    raise Damaged("has a damaged header")


def _skip_table(reader: Reader, distance: int, entry_bytes: int) -> None:
    reader.skip(distance)
    reader.skip(entry_bytes * _unpack(reader, "<Q")[0])


def _unpack(reader: Reader, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, reader.take(struct.calcsize(layout)))
