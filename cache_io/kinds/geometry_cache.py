"""An Alembic or USD file, read by a modifier or by a Transform Cache constraint."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.cache_state import CacheState
from ...core.arrays import Array
from ...scene.temporary import changed, frame_restored
from .. import formats
from .file_cache import Imported

_POSES = 12  # looked at to tell whether an object moves in its file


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
        if _is_ogawa(path):
            formats.alembic_seconds(path)

    def read_state(self, scene: bpy.types.Scene, state: CacheState) -> CacheState:
        """Outside its file's frames, Blender holds the nearest. With Override Frame, the user decides what plays."""
        state, settings = super().read_state(scene, state), self.settings
        if state.faults or not self.path or settings.is_sequence or settings.override_frame:
            return state
        try:
            span = _frames_in(self.path, scene.render.fps / scene.render.fps_base, self.modifier.object_path)
        except (ImportError, RuntimeError):
            return replace(state, unmeasured="its file is whole, but this Blender cannot tell which frames it holds")
        if not span:
            return state
        stretch = scene.render.frame_map_new / scene.render.frame_map_old
        first, last = (round((each + settings.frame_offset) * stretch) for each in span)
        if first <= scene.frame_start and last >= scene.frame_end:
            return state
        poses = self._poses(np.linspace(*span, _POSES) + settings.frame_offset)
        if all(np.array_equal(each, poses[0]) for each in poses):
            return state
        waits = first > scene.frame_start and (len(poses[0]) > 0 or first > scene.frame_end)
        last = last if len(poses[-1]) or last < scene.frame_start else max(last, scene.frame_end)
        return replace(state, first_played=first if waits else None, last_played=last, edition=2)

    def _poses(self, frames: Array) -> list[Array]:
        """Its points on these frames of its own time. A file's times are also those of objects that stand still."""
        poses = []
        with changed([self.settings], "override_frame", True):
            for frame in frames:
                with changed([self.settings], "frame", frame):
                    depsgraph = bpy.context.evaluated_depsgraph_get()
                    points, matrix = self.points(depsgraph), np.array(self.owner.evaluated_get(depsgraph).matrix_world)
                    poses.append(np.vstack([points, matrix[:3, :3]]) if len(points) else points)
        return poses

    def faults_in_playing(self, scene: bpy.types.Scene, frame: int) -> list[tuple[int, str]]:
        """Blender lists a file's objects once it has played a frame from it. With no list, nothing can be said."""
        with frame_restored(scene):
            scene.frame_set(frame)
            paths = {each.path for each in self.settings.object_paths}
        if not paths or self.modifier.object_path in paths:
            return []
        return [(frame, f'is in a file that has no object at the path "{self.modifier.object_path}"')]


def _is_ogawa(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(5) == b"Ogawa"


def _frames_in(path: Path, fps: float, object_path: str) -> tuple[float, float] | None:
    """Blender reads Alembic by seconds, and takes USD's time codes for frames."""
    if _is_ogawa(path):
        seconds = formats.alembic_seconds(path)
        return seconds and (seconds[0] * fps, seconds[1] * fps)
    bpy.utils.expose_bundled_modules()
    from pxr import Usd

    stage = Usd.Stage.Open(str(path))
    if stage.HasAuthoredTimeCodeRange():
        return stage.GetStartTimeCode(), stage.GetEndTimeCode()
    prim = stage.GetPrimAtPath(object_path)
    owners = (prim, prim.GetParent()) if prim else ()
    times = [time for owner in owners if owner for each in owner.GetAttributes() for time in each.GetTimeSamples()]
    return (min(times), max(times)) if times else None


def _refers_to_layers(path: Path) -> bool:
    """True too where this Blender has no USD module to ask."""
    try:
        bpy.utils.expose_bundled_modules()
        from pxr import UsdUtils

        return any(UsdUtils.ExtractExternalReferences(str(path))[kind] for kind in range(3))
    except (ImportError, RuntimeError):
        return True
