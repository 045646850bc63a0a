"""An Ocean modifier that reads baked images."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...checks.cache_state import CacheState
from .. import formats
from ..bphys import faults_in
from ..names import files_by_frame
from .file_cache import FileCache

_FRAME = re.compile(r"(?:disp|foam|normal|spray|spray_inverse)_(-?\d+)\.exr")


class Ocean(FileCache):
    kind = "ocean"
    found_on = ("OCEAN",)
    path_types = (bpy.types.OceanModifier,)

    @classmethod
    def settings_in(cls, modifier: Any) -> Sequence[Any]:
        return [modifier] if modifier.is_cached else []

    @staticmethod
    def own_files(holder: Any, path: Path) -> Sequence[Path]:
        return [file for file in sorted(path.glob("*.exr")) if _FRAME.fullmatch(file.name)]

    def read_state(self, scene: bpy.types.Scene, state: CacheState) -> CacheState:
        """Where a frame's displacement is gone, Blender moves the vertices by whatever its memory held."""
        wanted = range(self.settings.frame_start, self.settings.frame_end + 1)
        found = files_by_frame(self.path, _FRAME) if self.path else {}
        displaced = {frame: files for frame, files in found.items() if any(each.stem[:4] == "disp" for each in files)}
        state = replace(state, frames=len(wanted), last_played=self.settings.frame_end, can_rebake=False)
        return state.with_faults(faults_in(wanted, displaced, formats.check_ocean_file))
