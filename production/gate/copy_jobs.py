"""The jobs that copy a scene to another place, or to another name."""

from pathlib import Path

from ...cache_io.cache_paths import point_at
from ...cache_io.names import cache_folder
from ...cache_io.save_as import open_at, save
from ...scene.path_properties import path_properties


def copy_scene(source: str, target: str, scripts: bool) -> None:
    """The copy has the caches, and relative paths that lead from its own folder."""
    open_at(Path(source), Path(target), scripts=scripts)


def prepare_name(blend: str, old_name: str, name: str) -> None:
    """Point the paths into the cache folder of `old_name` at that of `name`. A file with none is left as it is."""
    open_at(Path(blend), Path(blend))
    old, new = cache_folder(Path(old_name)), cache_folder(Path(name))
    inside = [each for each in path_properties() if each.path.is_relative_to(old) and not each.block.library]
    for found in inside:
        point_at(found, new / found.path.relative_to(old))
    if inside:
        save(Path(blend))
