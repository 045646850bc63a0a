"""The paths by which a scene names its caches: keep them right when it moves, and bring their files along."""

import hashlib
from pathlib import Path

import bpy

from ..core.path_limit import require_short
from ..scene.outside_files import matches, relative
from ..scene.path_properties import PathProperty, path_properties
from .folders import copy_file, copy_tree
from .names import OCEAN_FRAME, cache_folder, external_name, folded, frames_in

_HOLDERS = (
    bpy.types.PointCache,
    bpy.types.NodesModifier,
    bpy.types.NodesModifierBake,
    bpy.types.FluidDomainSettings,
    bpy.types.OceanModifier,
    bpy.types.MeshCacheModifier,
    bpy.types.CacheFile,
)


def cache_paths() -> list[PathProperty]:
    """Those that this file can change. Blender remaps only some of them when it saves elsewhere."""
    return [each for each in path_properties() if isinstance(each.holder, _HOLDERS) and not each.block.library]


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
        if not path.is_relative_to(own) and (files := _files_of(found)) is not None:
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


def _files_of(found: PathProperty) -> list[Path] | None:
    """Only the cache's own files and folders, since it may share its folder. None if it has to stay where it is."""
    holder, path = found.holder, found.path
    if isinstance(holder, bpy.types.PointCache):
        name = external_name(holder.name, holder.index)
        return list(frames_in(path).get(name, {}).values()) or None
    if isinstance(holder, bpy.types.OceanModifier):
        return [file for file in sorted(path.glob("*.exr")) if OCEAN_FRAME.fullmatch(file.name)] or None
    if isinstance(holder, bpy.types.MeshCacheModifier | bpy.types.CacheFile):
        # Other USD files may refer to layers beside them, which only USD itself can list.
        is_whole = isinstance(holder, bpy.types.MeshCacheModifier) or path.suffix.lower() in (".abc", ".usdz")
        is_whole = is_whole or (path.is_file() and not _refers_to_layers(path))
        return (list(matches(path, getattr(holder, "is_sequence", False))) or None) if is_whole else None
    if isinstance(holder, bpy.types.NodesModifier):
        parts = [str(bake.bake_id) for bake in holder.bakes]
    else:
        parts = ["meta", "blobs", "config", "data", "mesh", "noise", "particles", "guiding"]
    return [path / part for part in parts if (path / part).is_dir()] or None


def _refers_to_layers(path: Path) -> bool:
    """True too where this Blender has no USD module to ask."""
    try:
        bpy.utils.expose_bundled_modules()
        from pxr import UsdUtils

        return any(UsdUtils.ExtractExternalReferences(str(path))[kind] for kind in range(3))
    except (ImportError, RuntimeError):
        return True
