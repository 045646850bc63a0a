"""The jobs that copy a scene to another place, or to another name."""

from pathlib import Path

from ...cache_io.carrying import places_after_move, point_at
from ...cache_io.moving import open_at, save


def copy_scene(source: str, target: str, scripts: bool) -> None:
    """The copy has the caches, and relative paths that lead from its own folder."""
    open_at(Path(source), Path(target), scripts=scripts)


def prepare_name(blend: str, name: str) -> None:
    """Point the paths into the file's own cache folder at the folder that it will have under `name`."""
    open_at(Path(blend), Path(blend))
    for found, place in places_after_move(Path(blend), Path(name)).items():
        point_at(found, place)
    save(Path(blend))
