"""A Mantaflow domain of liquid or gas."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.cache_state import CacheState
from ...core.arrays import Array
from ...scene.compat import FLUIDS_PLAY
from ...scene.forces import has_field, with_modifier
from ...scene.paths import absolute
from .. import formats
from ..bphys import faults_in
from ..names import files_by_frame
from .file_cache import FolderBake

_FRAME = re.compile(r".*_(-?\d+)\.[a-z.]+")


class Fluid(FolderBake):
    kind = "fluid"
    found_on = ("FLUID",)
    path_types = (bpy.types.FluidDomainSettings,)
    can_play = FLUIDS_PLAY
    has_own_points = True

    @classmethod
    def settings_in(cls, modifier: Any) -> Sequence[Any]:
        return [modifier.domain_settings] if modifier.fluid_type == "DOMAIN" else []

    @property
    def path(self) -> Path:
        return absolute(self.settings.cache_directory, self.settings.id_data.library)

    @property
    def is_baked(self) -> bool:
        """One of the Replay type is only ever cached as far as it was played."""
        if self.settings.cache_type == "REPLAY":
            return files_by_frame(self.path / "data", _FRAME).keys() >= set(self.frames(bpy.context.scene))
        return self.settings.has_cache_baked_data

    @property
    def can_bake(self) -> bool:
        return self.can_play and not self.is_linked

    @property
    def why_not_audited(self) -> str:
        return super().why_not_audited or "a fluid is too costly, and too little repeatable"

    def frames(self, scene: bpy.types.Scene) -> range:
        return range(self.settings.cache_frame_start, self.settings.cache_frame_end + 1)

    def longest_name(self, scene: bpy.types.Scene) -> str | None:
        last = self.settings.cache_frame_end
        return f"{self.folder_name}/particles/fluid_particles_{last:04d}.vdb" if self.can_bake else None

    def unnamed_inputs(self, objects: list[Any]) -> list[Any]:
        return [*with_modifier(objects, "FLUID"), *filter(has_field, objects)]

    def points(self, depsgraph: bpy.types.Depsgraph) -> Array:
        if self.settings.domain_type != "GAS":
            return super().points(depsgraph)
        domain = self.owner.evaluated_get(depsgraph).modifiers[self.modifier.name].domain_settings
        return np.repeat(np.array(domain.density_grid, np.float32)[:, None], 3, axis=1)

    def read_state(self, scene: bpy.types.Scene, state: CacheState) -> CacheState:
        domain, wanted = self.settings, self.shown_frames(scene)
        is_liquid = domain.domain_type == "LIQUID"
        parts = {"data": True, "mesh": is_liquid and domain.use_mesh, "noise": not is_liquid and domain.use_noise}
        last_played = domain.cache_frame_end + domain.cache_frame_offset
        state = replace(state, frames=len(wanted), last_played=last_played, can_rebake=self.can_bake).with_faults(
            (frame, f"of its {part} {fault}")
            for part in filter(parts.__getitem__, parts)
            for frame, fault in faults_in(wanted, files_by_frame(self.path / part, _FRAME), formats.check_fluid_file)
        )
        reason = f"its {len(wanted)} frames are whole, but only the Blender application can play a fluid"
        return state if self.can_play or state.faults else replace(state, unmeasured=reason)

    def empty(self) -> None:
        super().empty()
        self.settings.cache_directory = self.own_folder  # first: changing the type frees whatever the folder holds
        self.settings.cache_type = "ALL"

    def bake(self) -> set[str]:
        with bpy.context.temp_override(object=self.owner, active_object=self.owner):
            return bpy.ops.fluid.bake_all()
