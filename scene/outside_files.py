"""Find the files that a scene reads from outside its `.blend`."""

from collections.abc import Iterator
from typing import Any

import bpy

from ..checks.missing_file import OutsideFile
from .path_properties import FILE_BLOCKS, path_properties
from .paths import absolute, matches
from .simulations import Imported, objects_of


def outside_files(scene: bpy.types.Scene) -> list[OutsideFile]:
    used = _used_by(scene)
    files = {}
    for subject, kind, block, written, is_sequence in _references(scene):
        library = block.library if kind != "library" else None
        path = absolute(written, library)
        follows = written.startswith("//") and (not library or library.filepath.startswith("//"))
        is_used = block in used or (kind == "library" and any(each.library == block for each in used))
        files[subject, path] = OutsideFile(subject, kind, written, path, matches(path, is_sequence), is_used, follows)
    return list(files.values())


def written_relative(scene: bpy.types.Scene) -> list[str]:
    """The subjects of the outside files that have relative paths."""
    return [subject for subject, _, _, path, _ in _references(scene) if path.startswith("//")]


def _references(scene: bpy.types.Scene) -> Iterator[tuple[str, str, Any, str, bool]]:
    """Subject, kind, data-block, path, and whether it is a sequence. Folders of bakes are the cache checks' matter."""
    kinds = {block: kind for name, kind in FILE_BLOCKS.items() for block in getattr(bpy.data, name)}
    for each in path_properties([*kinds, *objects_of(scene), scene]):
        block, holder, written = each.block, each.holder, each.written
        if holder is block:
            yield block.name_full, kinds[block], block, written, each.is_sequence
        elif each.kind and issubclass(each.kind, Imported) and holder.show_render:
            yield absolute(written).name, each.kind.kind, block, written, False
        elif isinstance(holder, bpy.types.MovieStrip) and not holder.mute:
            yield absolute(written).name, "strip", block, written, False
        elif isinstance(holder, bpy.types.ImageStrip) and not holder.mute and holder.elements:
            written = f"{written}/{holder.elements[0].filename}"
            yield absolute(written).name, "strip", block, written, len(holder.elements) > 1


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
