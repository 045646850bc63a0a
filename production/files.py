"""Files that are either whole or absent, and their hashes."""

import hashlib
import json
import os
import uuid
from pathlib import Path
from typing import Any

from ..checks.findings import plain


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_atomically(path: Path, content: str | bytes) -> None:
    """Readers see the old content or the new, even after a power cut."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    flush(path.parent)


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json.dumps(plain(value), indent=1, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8-sig"))


def flush(path: Path) -> None:
    """Force a file, or a folder's list of names, onto the disk."""
    windows = os.name == "nt"
    if windows and path.is_dir():
        return  # Windows cannot open a folder, and journals its names anyway.
    descriptor = os.open(path, os.O_RDWR if windows else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
