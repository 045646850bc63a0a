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
from ...scene.fluid_outline import grid, outline
from ...scene.forces import has_field, with_modifier
from ...scene.paths import absolute
from ...scene.shapes import read
from ...scene.temporary import changed
from .. import formats
from ..bphys import faults_in
from ..names import files_by_frame
from .file_cache import FolderBake

_FRAME = re.compile(r".*_(-?\d+)\.[a-z.]+")
_SCATTER = 0.02  # of the domain's longest side
_THIN = 1e-4  # a density or a flame that no render shows


class Fluid(FolderBake):
    kind = "fluid"
    found_on = ("FLUID",)
    path_types = (bpy.types.FluidDomainSettings,)
    can_play = FLUIDS_PLAY
    has_own_points = can_run_dry = True

    @classmethod
    def settings_in(cls, modifier: Any) -> Sequence[Any]:
        return [modifier.domain_settings] if modifier.fluid_type == "DOMAIN" else []

    @property
    def path(self) -> Path:
        return absolute(self.settings.cache_directory, self.settings.id_data.library)

    @property
    def stuff(self) -> str:
        return "smoke or fire" if self.settings.domain_type == "GAS" else "liquid"

    def amount(self, depsgraph: bpy.types.Depsgraph) -> int:
        evaluated = self.owner.evaluated_get(depsgraph)
        domain = evaluated.modifiers[self.modifier.name].domain_settings
        if domain.domain_type == "GAS":
            return _cells(domain.density_grid) or _cells(domain.flame_grid)
        drops = sum(len(each.particles) for each in evaluated.particle_systems if each.settings.type == "FLIP")
        # A domain with no liquid to mesh keeps its own box.
        vertices = len(evaluated.data.vertices)
        return drops or (vertices if domain.use_mesh and vertices != len(self.owner.data.vertices) else 0)

    @property
    def is_baked(self) -> bool:
        """One of the Replay type is only ever cached as far as it was played."""
        if self.settings.cache_type == "REPLAY":
            return files_by_frame(self.path / "data", _FRAME).keys() >= set(self._stored)
        return self.settings.has_cache_baked_data

    @property
    def can_bake(self) -> bool:
        return self.can_play and not self.is_linked

    @property
    def why_not_audited(self) -> str | None:
        return super().why_not_audited or (None if self.can_play else "only the Blender application simulates fluids")

    @property
    def _stored(self) -> range:
        """The numbers of its files."""
        return range(self.settings.cache_frame_start, self.settings.cache_frame_end + 1)

    @property
    def _offset(self) -> int:
        return 0 if self.settings.cache_type == "REPLAY" else self.settings.cache_frame_offset

    @property
    def _stages(self) -> list[str]:
        """What Blender makes from its data. Each has a folder and a bake button of this name."""
        domain = self.settings
        if domain.domain_type == "GAS":
            return ["noise"] * domain.use_noise
        has_particles = domain.use_spray_particles or domain.use_foam_particles or domain.use_bubble_particles
        return ["mesh"] * domain.use_mesh + ["particles"] * has_particles

    def frames(self, scene: bpy.types.Scene) -> range:
        return range(self._stored.start + self._offset, self._stored.stop + self._offset)

    def longest_name(self, scene: bpy.types.Scene) -> str | None:
        last = self.settings.cache_frame_end
        return f"{self.folder_name}/particles/fluid_particles_{last:04d}.vdb" if self.can_bake else None

    def unnamed_inputs(self, objects: list[Any]) -> list[Any]:
        return [*with_modifier(objects, "FLUID"), *filter(has_field, objects)]

    def points(self, depsgraph: bpy.types.Depsgraph) -> Array:
        if self.settings.domain_type != "GAS":
            return super().points(depsgraph)
        domain = self.owner.evaluated_get(depsgraph).modifiers[self.modifier.name].domain_settings
        return np.repeat(grid(domain.density_grid)[:, None], 3, axis=1)

    def audited_points(self, depsgraph: bpy.types.Depsgraph) -> Array:
        evaluated, cell = self.owner.evaluated_get(depsgraph), self._side / self.settings.resolution_max
        return outline(evaluated, evaluated.modifiers[self.modifier.name].domain_settings, cell)

    @property
    def scatter(self) -> float:
        return _SCATTER * self._side

    @property
    def _side(self) -> float:
        """The longest, from its mesh as modelled: its evaluated bounds follow the fluid."""
        size = np.ptp(read(self.owner.data.vertices, "co", 3), axis=0) * np.abs(self.owner.matrix_world.to_scale())
        return float(size.max())

    def read_state(self, scene: bpy.types.Scene, state: CacheState) -> CacheState:
        """A fault is put down to the scene's frame, which an offset parts from the file's number."""
        shown, offset = self.shown_frames(scene), self._offset
        wanted = range(shown.start - offset, shown.stop - offset)
        has_guides = self._is_guided and self.settings.has_cache_baked_guide
        faults = {
            part: list(faults_in(wanted, files_by_frame(self.path / part, _FRAME), formats.check_fluid_file))
            for part in ("data", *self._stages, "config", *["guiding"] * has_guides)
        }
        reason = f"its {len(wanted)} frames are whole, but only the Blender application can play a fluid"
        return replace(
            state,
            frames=len(wanted),
            last_played=self.frames(scene).stop - 1,
            can_rebake=self.can_bake,
            unmeasured=None if self.can_play else reason,
            edition=1 if any(map(faults.get, ("data", "mesh", "noise"))) else 2,
        ).with_faults((frame + offset, f"of its {part} {fault}") for part in faults for frame, fault in faults[part])

    @property
    def _is_guided(self) -> bool:
        """By effectors, whose velocities are baked before its data. Blender offers no such bake with the type All."""
        domain = self.settings
        return domain.use_guide and domain.guide_source == "EFFECTOR" and domain.cache_type != "ALL"

    def empty(self) -> None:
        """A bake in stages stays one: each stage reads the last one's rounded files, and so gives another result."""
        super().empty()
        domain = self.settings
        is_in_stages = self._is_guided or (domain.cache_type == "MODULAR" and domain.cache_resumable)
        offset = self._offset
        domain.cache_directory = self.own_folder  # first: what follows frees whatever the folder holds
        domain.cache_type, domain.cache_frame_offset = "MODULAR" if is_in_stages else "ALL", offset
        domain.cache_resumable |= is_in_stages
        self._call("free_all")  # else Blender resumes at the old bake's last frame

    def bake(self) -> set[str]:
        if self.settings.cache_type != "MODULAR":
            return self._call("bake_all")
        stages = [*["guides"] * self._is_guided, "data", *self._stages]
        return {result for each in stages for result in self._call(f"bake_{each}")}

    def switches(self) -> dict[str, int]:
        names = (name for name in dir(self.settings) if name.startswith(("has_cache_baked_", "cache_frame_pause_")))
        return {name: int(getattr(self.settings, name)) for name in names if not name.endswith("_any")}

    def restart(self, last: int) -> None:
        """Playing an empty fluid simulates nothing, so it is baked."""
        self.empty()
        end = max(min(last - self._offset, self._stored[-1]), self._stored[0])
        with changed([self.settings], "cache_frame_end", end):
            self.bake()

    def _call(self, operator: str) -> set[str]:
        with bpy.context.temp_override(object=self.owner, active_object=self.owner):
            return getattr(bpy.ops.fluid, operator)()


def _cells(values: Any) -> int:
    return int(np.count_nonzero(grid(values) > _THIN))
