"""The files that a document names."""

import struct
import unicodedata
from pathlib import Path

from .document import Document
from .positions import Where

MOST_PIXELS = 8192
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def find_file(document: Document, where: Where, spelled: str) -> Path | None:
    """The file at a path from the document's folder, with either slash and in any letter case."""
    path = document.folder
    for part in Path(spelled.replace("\\", "/").replace("\0", "")).parts:
        if not (path / part).exists() and path.is_dir():
            entries = {unicodedata.normalize("NFC", entry.name): entry.name for entry in path.iterdir()}
            if not (found := document.choose(where, part, sorted(entries), "file")):
                return None
            part = entries[found]
        path /= part
    if not path.is_file():
        document.complain(where, f"{path} is not a file.")
        return None
    return path


def png_size(document: Document, where: Where, path: Path) -> tuple[int, int] | None:
    """Width and height in pixels, from the file's header."""
    with path.open("rb") as file:
        header = file.read(24)
    if len(header) < 24 or not header.startswith(_PNG_SIGNATURE):
        document.complain(where, f"{path.name} is not a PNG file. Export the painting as PNG with alpha.")
        return None
    width, height = struct.unpack(">II", header[16:])
    if not 0 < min(width, height) <= max(width, height) <= MOST_PIXELS:
        document.complain(where, f"{path.name} is {width} by {height} pixels; the most is {MOST_PIXELS} a side.")
        return None
    return width, height
