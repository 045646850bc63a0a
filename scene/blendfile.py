"""What can be told about a `.blend` from its bytes, without Blender."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..core.errors import BadInput

_HEADER = re.compile(rb"BLENDER(?:[-_][vV](?P<old>\d{3})|\d\d-\d\d[vV](?P<new>\d{4}))")
_HEADER_BYTES = 17
_GZIP = b"\x1f\x8b"
_ZSTANDARD = b"\x28\xb5\x2f\xfd"


def saved_with(path: Path) -> tuple[int, int]:
    """The major and minor version of the Blender that wrote this file. Anything but a `.blend` is bad input."""
    if path.is_dir():
        raise BadInput(f"{path} is a folder, not a .blend file.")
    try:
        header = _header(path)
    except FileNotFoundError:
        raise BadInput(f"{path} does not exist.") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror or error}.") from None
    if not header:
        raise BadInput(f"{path} is empty. Look for a .blend1 backup beside it.")
    if not (match := _HEADER.match(header)):
        raise BadInput(f"{path} is not a .blend file.")
    return divmod(int(match["old"] or match["new"]), 100)


def mentions(path: Path, text: bytes) -> bool:
    """Whether the file holds this lower-case text, in any case, as far as it can be read."""
    end = b""
    with suppress(BadInput), _content(path) as content:
        while piece := content.read(1 << 20):
            if text in (joined := end + piece.lower()):
                return True
            end = joined[-len(text) :]
    return False


def _header(path: Path) -> bytes:
    with _content(path) as content:
        if not (header := content.read(_HEADER_BYTES)) and path.stat().st_size:
            raise EOFError
        return header


@contextmanager
def _content(path: Path) -> Iterator[Any]:
    """The file, to be read without its compression."""
    import zstandard  # bundled with Blender, which compresses with it

    with path.open("rb") as file:
        start = file.read(len(_ZSTANDARD))
        file.seek(0)
        try:
            if start.startswith(_GZIP):
                yield gzip.GzipFile(fileobj=file)
            elif start == _ZSTANDARD:
                yield zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            else:
                yield file
        except (EOFError, zlib.error, gzip.BadGzipFile, zstandard.ZstdError):
            raise BadInput(f"{path} is truncated or damaged. Look for a .blend1 backup beside it.") from None
