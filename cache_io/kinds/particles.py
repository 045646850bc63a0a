"""A particle emitter with physics."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...checks.cache_state import CacheState
from ...core.arrays import Array
from ...scene.shapes import read
from .simulation import Simulation


class Particles(Simulation):
    kind = "particles"
    found_on = ("PARTICLE_SYSTEM",)
    has_own_points = has_particles = can_run_dry = True
    has_own_range = False  # it always claims the longest range that Blender has

    @classmethod
    def settings_in(cls, modifier: Any) -> Sequence[Any]:
        system = modifier.particle_system
        has_physics = system.settings.type == "EMITTER" and system.settings.physics_type not in ("NO", "KEYED")
        return [system] if has_physics else []

    @property
    def stuff(self) -> str:
        return "particles"

    @property
    def _last_death(self) -> int:
        return int(self.settings.settings.frame_end + self.settings.settings.lifetime)

    def fingerprinted_range(self, scene: bpy.types.Scene) -> object:
        """With its pre-roll. A record without that may be of a bake that lost it, and so vouches for nothing."""
        cached, first_birth = super().fingerprinted_range(scene), self.settings.settings.frame_start
        return (cached, first_birth) if first_birth < self.cache.frame_start else cached

    def shown_in_part(self) -> list[Any]:
        return [self.settings.settings]

    def size(self) -> int:
        return self.settings.settings.count

    def effort(self) -> int:
        return self.size()

    def points(self, depsgraph: bpy.types.Depsgraph) -> Array:
        particles = self.owner.evaluated_get(depsgraph).particle_systems[self.settings.name].particles
        born, dead = read(particles, "birth_time"), read(particles, "die_time")
        frame = depsgraph.scene_eval.frame_current_final
        return read(particles, "location", 3)[(born < frame) & (frame < dead)]

    def wanted_frames(self) -> list[int]:
        first_birth, last_death = int(self.settings.settings.frame_start), self._last_death
        return [frame for frame in super().wanted_frames() if first_birth < frame <= last_death]

    def state(self, scene: bpy.types.Scene, home: Path) -> CacheState:
        state, is_over = super().state(scene, home), self.cache.frame_end >= self._last_death
        return replace(state, last_played=max(state.last_played, scene.frame_end)) if is_over else state
