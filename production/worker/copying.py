"""The job that copies a scene to another place."""

from pathlib import Path

from ...cache_io.moving import open_at


def copy_scene(source: str, target: str, scripts: bool) -> None:
    """The copy has the caches, and relative paths that lead from its own folder."""
    open_at(Path(source), Path(target), scripts=scripts)
