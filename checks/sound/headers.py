"""What a sound file's container promises, read apart from any decoder.

Decoders play a file that was cut short without a word, and libsndfile does not pass on a
channel mask, so both are read here.
"""

import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

# Programs that write to a pipe cannot go back to fill in a size, and leave one of these.
_UNKNOWN_SIZES = (0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000, 0x7F000008)
_WAVE_FORMAT_EXTENSIBLE = b"\xfe\xff"
_LONGEST_OGG_PAGE = 65_307
_MOST_CHUNKS = 100_000


@dataclass(frozen=True)
class Header:
    """`shortfall` says how the file falls short of its own header; it is empty for a whole one."""

    shortfall: str = ""
    channel_mask: int = 0
    counts_mp3_frames: bool = False


def read_header(path: Path) -> Header:
    """Read WAV, RF64, AIFF, AVI, FLAC, Ogg, MP3, MP4 and Matroska; others promise nothing."""
    size = path.stat().st_size
    with path.open("rb") as file:
        _skip_id3(file)
        start = file.tell()
        head = file.read(4096)
        file.seek(start)
        try:
            return _by_signature(head, file, size)
        except (struct.error, IndexError):
            return Header("it ends inside its header")


def _by_signature(head: bytes, file: BinaryIO, size: int) -> Header:
    if head[:4] in (b"RIFF", b"RF64", b"BW64"):
        return _chunks(file, size, "<")
    if head[:4] in (b"FORM", b"RIFX"):
        return _chunks(file, size, ">")
    if head[:4] == b"OggS":
        return _ogg(file, size)
    if head[:4] == b"fLaC":
        mask = re.search(rb"(?i)WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x([0-9a-f]{1,8})", head)
        return Header(channel_mask=int(mask[1], 16) if mask else 0)
    if head[4:8] == b"ftyp":
        return _boxes(file, size)
    if head[:4] == b"\x1a\x45\xdf\xa3":
        return _matroska(head, size)
    return Header(counts_mp3_frames=re.search(b"Xing|Info", head[:48]) is not None)


def _skip_id3(file: BinaryIO) -> None:
    tag = file.read(10)
    length = sum(byte << 7 * place for place, byte in enumerate(reversed(tag[6:])))
    file.seek(10 + length if tag[:3] == b"ID3" else 0)


def _lacking(promised: int, size: int) -> str:
    return f"it has {size:,} of its {promised:,} bytes" if promised > size else ""


def _chunks(file: BinaryIO, size: int, order: str) -> Header:
    """Walk RIFF or IFF chunks as far as the one that holds the samples."""
    position, mask, long_size = file.tell() + 12, 0, 0
    for _ in range(_MOST_CHUNKS):
        if position >= size:
            break
        file.seek(position)
        name, length = struct.unpack(order + "4sI", file.read(8))
        body = file.read(24)
        if name == b"ds64":
            (long_size,) = struct.unpack_from("<Q", body, 8)
        elif name == b"fmt " and body[:2] == _WAVE_FORMAT_EXTENSIBLE:
            (mask,) = struct.unpack_from("<I", body, 20)
        elif name in (b"data", b"SSND") or (name, body[:4]) == (b"LIST", b"movi"):
            length = long_size if length in _UNKNOWN_SIZES else length
            return Header(_lacking(position + 8 + length, size), mask)
        position += 8 + length + length % 2
    return Header(channel_mask=mask)


def _ogg(file: BinaryIO, size: int) -> Header:
    """A whole Ogg file has a whole last page that is marked as the end of its stream."""
    file.seek(max(0, size - 2 * _LONGEST_OGG_PAGE))
    tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) > 27 and page[5] & 4:
        table_end = 27 + page[26]
        if len(page) >= table_end + sum(page[27:table_end]):
            return Header()
    return Header("its last Ogg page is not there")


def _boxes(file: BinaryIO, size: int) -> Header:
    position = 0
    for _ in range(_MOST_CHUNKS):
        if position + 16 > size:
            break
        file.seek(position)
        length, name, long_length = struct.unpack(">I4sQ", file.read(16))
        if length == 0 or not name.isalnum():
            break
        position += long_length if length == 1 else length
    return Header(_lacking(position, size))


def _matroska(head: bytes, size: int) -> Header:
    segment = head.find(b"\x18\x53\x80\x67") + 4
    width = 9 - head[segment].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(head[segment : segment + width]) & unknown
    return Header("" if length == unknown else _lacking(segment + width + length, size))
