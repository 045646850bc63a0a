"""Where Blender keeps the frames of a point cache. No Blender here."""

import os
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import BadInput
from ..core.litter import is_litter

_FRAME_FILE = re.compile(r"(?P<name>.*)_(?P<frame>-\d{5,}|\d{6,})(?:_(?P<index>\d\d+))?\.bphys", re.DOTALL)
BODIES_FILE = "rigid_bodies.zst"  # in a version, beside its cache folder; `bodies` has its format


@dataclass(frozen=True)
class FrameName:
    """What the file names of one cache share. Only an external cache can lack an index."""

    name: str
    index: int | None

    def of(self, frame: int) -> str:
        return f"{self.name}_{frame:06d}{'' if self.index is None else f'_{self.index:02d}'}.bphys"


def cache_folder(blend: Path) -> Path:
    return blend.with_name(f"blendcache_{blend.stem}")


def frame_name(cache_name: str, owner_name: str, index: int) -> FrameName:
    """A cache with no name of its own takes its owner's, in hexadecimal."""
    return FrameName(cache_name or owner_name.encode(errors="surrogateescape").hex().upper(), max(index, 0))


def external_name(cache_name: str, index: int) -> FrameName:
    """An external cache never takes its owner's name, and a negative index means that its files have none."""
    return FrameName(cache_name, index if index >= 0 else None)


def folded(name: str | Path) -> str:
    """Names that give the same are one name to Windows or to macOS."""
    return unicodedata.normalize("NFD", str(name)).casefold()


def names_in(folder: Path) -> list[str]:
    """Without litter. A folder that is not there has none."""
    try:
        names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208 - far quicker for a long shot
    except PermissionError as error:
        raise unreadable(error) from None
    return [name for name in names if not is_litter(name)]


def unreadable(error: OSError) -> BadInput:
    return BadInput(f"{error.filename} cannot be read: {error.strerror}. Make it readable, or remove it.")


def frames_in(folder: Path, starting: str = "") -> dict[FrameName, dict[int, Path]]:
    """The frames of every cache in a folder, or of those whose names start so."""
    caches: dict[tuple[str, str | None], dict[int, Path]] = defaultdict(dict)
    for name in names_in(folder):
        if name.startswith(starting) and (match := _FRAME_FILE.fullmatch(name)):
            cache, frame, index = match.groups()
            caches[cache, index][int(frame)] = folder / name
    return {FrameName(cache, None if index is None else int(index)): own for (cache, index), own in caches.items()}


def files_by_frame(folder: Path, pattern: re.Pattern[str]) -> dict[int, list[Path]]:
    """The pattern's first group is the frame's number."""
    frames: dict[int, list[Path]] = {}
    for name in names_in(folder):
        if match := pattern.fullmatch(name):
            frames.setdefault(int(match[1]), []).append(folder / name)
    return frames
