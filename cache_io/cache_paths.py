"""The paths by which a scene names its caches: keep them right when it moves, and bring their files along."""

import hashlib
from pathlib import Path

import bpy

from ..core.path_limit import require_short
from ..scene.path_properties import PathProperty, path_properties
from ..scene.paths import relative
from .folders import copy_file, copy_tree
from .names import cache_folder, folded


def cache_paths() -> list[PathProperty]:
    """Those that this file can change. Blender remaps only some of them when it saves elsewhere."""
    return [each for each in path_properties() if each.kind and not each.block.library]


def places_after_move(source: Path, target: Path) -> dict[PathProperty, Path]:
    """What lies in the scene's own cache folder follows that folder. Other relative paths lead where they did."""
    old, new = cache_folder(source), cache_folder(target)
    return {
        each: new / each.path.relative_to(old) if each.path.is_relative_to(old) else each.path
        for each in cache_paths()
        if each.written.startswith("//") or each.path.is_relative_to(old)
    }


def point_at(found: PathProperty, place: Path) -> None:
    """Write a path relative to the open file, if there is one. A folder keeps its closing slash."""
    if (written := relative(place) + ("/" if found.written.endswith(("/", "\\")) else "")) != found.written:
        found.write(written)


def carry_in() -> None:
    """Copy every cache that lies elsewhere into the open file's own cache folder, and read it from there."""
    own = cache_folder(Path(bpy.data.filepath))
    _part_namesakes(own)
    for found in cache_paths():
        path = found.path
        if not path.is_relative_to(own) and found.kind and (files := found.kind.own_files(found.holder, path)):
            parent = path if path.is_dir() else path.parent
            folder = own / "carried" / f"{parent.name[:40]}-{_tag(found)}"
            for file in files:
                copy = folder / file.relative_to(parent)
                require_short([copy])
                copy.parent.mkdir(parents=True, exist_ok=True)
                (copy_tree if file.is_dir() else copy_file)(file, copy)
            point_at(found, folder if path.is_dir() else folder / path.name)


def _part_namesakes(own: Path) -> None:
    """Rename what only letter case tells apart in the cache folder, so that a version survives any disk."""
    inside = [each for each in cache_paths() if own in each.path.parents]
    seen: dict[str, Path] = {}
    for found in inside:
        path = found.path
        if path.exists() and not (first := seen.setdefault(folded(path), path)).samefile(path):
            top = next(each for each in (*reversed(path.parents), path) if not first.is_relative_to(each))
            moved = top.rename(top.with_name(f"{_tag(found)}-{top.name}"))
            for each in (each for each in inside if each.path.is_relative_to(top)):
                point_at(each, moved / each.path.relative_to(top))


def _tag(found: PathProperty) -> str:
    """The same in every version, so that versions can share the files."""
    return hashlib.sha256(f"{found.block.name_full} {found.holder!r}".encode()).hexdigest()[:8]
