"""What can be told about a `.blend` from its first bytes, without Blender."""

import gzip
import re
import zlib
from pathlib import Path

from ..checks.errors import BadInput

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


def _header(path: Path) -> bytes:
    import zstandard  # bundled with Blender, which compresses with it

    with path.open("rb") as file:
        start = file.read(_HEADER_BYTES)
        file.seek(0)
        try:
            if start.startswith(_GZIP):
                header = gzip.GzipFile(fileobj=file).read(_HEADER_BYTES)
            elif start.startswith(_ZSTANDARD):
                header = zstandard.ZstdDecompressor().stream_reader(file).read(_HEADER_BYTES)
            else:
                return start
        except (EOFError, zlib.error, zstandard.ZstdError):
            header = b""
    if not header:
        raise BadInput(f"{path} is truncated or damaged. Look for a .blend1 backup beside it.")
    return header
