"""An Alembic or USD file, read by a modifier or by a Transform Cache constraint."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy

from ...scene.temporary import frame_restored
from .. import formats
from .file_cache import Imported


class GeometryCache(Imported):
    kind = "geometry cache"
    found_on = ("MESH_SEQUENCE_CACHE", "TRANSFORM_CACHE")
    path_types = (bpy.types.CacheFile,)

    @classmethod
    def settings_in(cls, modifier: Any) -> Sequence[Any]:
        return [modifier.cache_file] if modifier.cache_file else []

    @classmethod
    def path_holders(cls, modifier: Any) -> Sequence[Any]:
        return []  # the cache file is a data-block of its own

    @staticmethod
    def own_files(holder: Any, path: Path) -> Sequence[Path]:
        """Other USD files may refer to layers beside them, which only USD itself can list."""
        is_whole = path.suffix.lower() in (".abc", ".usdz") or (path.is_file() and not _refers_to_layers(path))
        return Imported.own_files(holder, path) if is_whole else []

    @property
    def is_on(self) -> bool:
        return self.modifier.enabled if isinstance(self.modifier, bpy.types.Constraint) else super().is_on

    def check_file(self, path: Path) -> None:
        formats.check_geometry_file(path)

    def faults_in_playing(self, scene: bpy.types.Scene, frame: int) -> list[tuple[int, str]]:
        """Blender lists a file's objects once it has played a frame from it. With no list, nothing can be said."""
        with frame_restored(scene):
            scene.frame_set(frame)
            paths = {each.path for each in self.settings.object_paths}
        if not paths or self.modifier.object_path in paths:
            return []
        return [(frame, f'is in a file that has no object at the path "{self.modifier.object_path}"')]


def _refers_to_layers(path: Path) -> bool:
    """True too where this Blender has no USD module to ask."""
    try:
        bpy.utils.expose_bundled_modules()
        from pxr import UsdUtils

        return any(UsdUtils.ExtractExternalReferences(str(path))[kind] for kind in range(3))
    except (ImportError, RuntimeError):
        return True
