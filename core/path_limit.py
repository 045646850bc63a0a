"""Windows' limit on the length of a path. No Blender here."""

import ctypes
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from .errors import BadInput

LONGEST_FILE = 259  # MAX_PATH counts a closing zero
LONGEST_FOLDER = 247  # a new folder must leave room for a name of twelve letters


@cache
def is_limited() -> bool:
    """Windows lifts the limit for a program that asks, if LongPathsEnabled is set. Workers are this same program."""
    if sys.platform == "win32":
        are_enabled = getattr(ctypes.windll.ntdll, "RtlAreLongPathsEnabled", None)
        return not (are_enabled and are_enabled() & 0xFF)  # it returns one byte
    return False


def require_short(files: Iterable[Path]) -> None:
    """Refuse, naming the worst, if any of these files or their folders could not be made on this system."""
    if not is_limited():
        return
    paths = (each for file in files for each in ((file, LONGEST_FILE), (file.parent, LONGEST_FOLDER)))
    path, limit = max(paths, key=lambda each: _length(each[0]) - each[1], default=(Path(), LONGEST_FILE))
    if (excess := _length(path) - limit) > 0:
        raise BadInput(
            f"The path {path} has {_length(path)} characters, and Windows takes at most {limit} here. "
            f"Shorten the names in it by {excess}, or switch on long paths in Windows (LongPathsEnabled)."
        )


def _length(path: Path) -> int:
    """As Windows counts: in UTF-16."""
    return len(str(path).encode("utf-16-le", "surrogatepass")) // 2
