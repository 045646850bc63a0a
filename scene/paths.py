"""Paths as Blender writes them, and the files that they stand for."""

import glob
import os
import re
from pathlib import Path

import bpy

from ..core.litter import is_litter

_TILE = re.compile(r"<UDIM>|<UVTILE>")
_LAST_NUMBER = re.compile(r"\d+(?=\D*$)")


def absolute(written: str, library: bpy.types.Library | None = None) -> Path:
    """Where Blender looks. It reads a Windows path's backslashes as separators on every system, and `..` by letter.

    Only two forward slashes begin a relative path. Two backslashes begin the name of a share.
    """
    path = written.replace("\\", "/")
    if written.startswith("//"):
        blend = absolute(library.filepath) if library else Path(bpy.data.filepath)
        return Path(os.path.normpath(blend.parent / path.lstrip("/")))
    return Path(os.path.normpath(path))


def relative(path: Path) -> str:
    """As Blender writes a path from the open file. No relative path leads to another drive or share."""
    try:
        return f"//{Path(os.path.relpath(path, Path(bpy.data.filepath).parent)).as_posix()}"
    except ValueError:
        return str(path)


def matches(path: Path, is_sequence: bool) -> tuple[Path, ...]:
    """The files that a path stands for: itself, its tiles, or the members of its sequence."""
    varying = _TILE if _TILE.search(path.name) else _LAST_NUMBER if is_sequence else None
    if varying is None:
        return (path,) if os.path.isfile(path) else ()  # noqa: PTH113 - Path.is_file raises for an overlong name
    found = path.parent.glob(varying.sub("*", glob.escape(path.stem)) + glob.escape(path.suffix))
    return tuple(sorted(each for each in found if not is_litter(each.name)))
