"""The SHA-256 of files. No Blender here."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def hash_files(paths: Iterable[Path]) -> str:
    """Of their contents, end to end."""
    whole = hashlib.sha256()  # `file_digest` clears a large buffer first, which doubles the time for a cache frame
    for path in paths:
        with path.open("rb", buffering=0) as file:
            while piece := file.read(1 << 16):
                whole.update(piece)
    return whole.hexdigest()
