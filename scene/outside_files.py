"""Find the files that a scene reads from outside its `.blend`."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ..checks.missing_file import OutsideFile
from ..core.litter import is_litter
from .simulations import objects_of

_TILE = re.compile(r"<UDIM>|<UVTILE>")
_LAST_NUMBER = re.compile(r"\d+(?=\D*$)")


def outside_files(scene: bpy.types.Scene) -> list[OutsideFile]:
    used = _used_by(scene)
    files = {}
    for kind, block, written, is_sequence in _references(scene):
        library = block.library if kind != "library" else None
        path = absolute(written, library)
        follows = written.startswith("//") and (not library or library.filepath.startswith("//"))
        subject = _subject(kind, block, written)
        is_used = block in used or (kind == "library" and any(each.library == block for each in used))
        files[subject, path] = OutsideFile(subject, kind, written, path, matches(path, is_sequence), is_used, follows)
    return list(files.values())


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


def written_relative(scene: bpy.types.Scene) -> list[str]:
    """The subjects of the outside files that have relative paths."""
    return [_subject(kind, block, path) for kind, block, path, _ in _references(scene) if path.startswith("//")]


def _subject(kind: str, block: Any, written: str) -> str:
    return block.name_full if kind not in ("mesh cache", "strip") else absolute(written).name


def _references(scene: bpy.types.Scene) -> Iterator[tuple[str, Any, str, bool]]:
    data = bpy.data
    kinds = {
        "library": data.libraries,
        "image": [image for image in data.images if image.source not in ("GENERATED", "VIEWER")],
        "movie clip": data.movieclips,
        "sound": data.sounds,
        "font": [font for font in data.fonts if font.filepath != "<builtin>"],
        "volume": data.volumes,
        "geometry cache": data.cache_files,
    }
    for kind, blocks in kinds.items():
        for block in blocks:
            is_packed = getattr(block, "packed_file", None) or getattr(block, "is_archive", False)
            if block.filepath and not is_packed:
                is_sequence = getattr(block, "source", "") == "SEQUENCE" or getattr(block, "is_sequence", False)
                yield kind, block, block.filepath, is_sequence
    for owner in objects_of(scene):
        for modifier in owner.modifiers:
            if modifier.type == "MESH_CACHE" and modifier.filepath and modifier.show_render:
                yield "mesh cache", owner, modifier.filepath, False
    for strip in scene.sequence_editor.strips_all if scene.sequence_editor else ():
        if strip.type == "MOVIE" and not strip.mute:
            yield "strip", scene, strip.filepath, False
        elif strip.type == "IMAGE" and not strip.mute and strip.elements:
            yield "strip", scene, f"{strip.directory}/{strip.elements[0].filename}", len(strip.elements) > 1


def matches(path: Path, is_sequence: bool) -> tuple[Path, ...]:
    """The files that a path stands for: itself, its tiles, or the members of its sequence."""
    varying = _TILE if _TILE.search(path.name) else _LAST_NUMBER if is_sequence else None
    if varying is None:
        return (path,) if os.path.isfile(path) else ()  # noqa: PTH113 - Path.is_file raises for an overlong name
    found = path.parent.glob(varying.sub("*", glob.escape(path.stem)) + glob.escape(path.suffix))
    return tuple(sorted(each for each in found if not is_litter(each.name)))


def _used_by(scene: bpy.types.Scene) -> set[Any]:
    """The data-blocks that the scene reaches."""
    uses: dict[Any, list[Any]] = {}
    for block, users in bpy.data.user_map().items():
        for user in users:
            if not _is_reference_picture(block, user):
                uses.setdefault(user, []).append(block)
    used, waiting = {scene}, [scene]
    while waiting:
        new = set(uses.get(waiting.pop(), ())) - used
        used |= new
        waiting.extend(new)
    return used


def _is_reference_picture(block: Any, user: Any) -> bool:
    """An image empty and a camera's background show in the viewport, and in no render."""
    is_guide = isinstance(user, bpy.types.Camera) or (isinstance(user, bpy.types.Object) and user.type == "EMPTY")
    return is_guide and isinstance(block, bpy.types.Image | bpy.types.MovieClip)
