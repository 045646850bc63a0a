"""A particle system of hair, with dynamics."""

from collections.abc import Callable, Sequence
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Array
from ...scene.shapes import transformed
from .simulation import Simulation


class Hair(Simulation):
    kind = "hair"
    found_on = ("PARTICLE_SYSTEM",)
    has_own_points = has_strands = True
    can_move_to_disk = False  # Blender spoils the bake on the way

    @classmethod
    def settings_in(cls, modifier: Any) -> Sequence[Any]:
        system = modifier.particle_system
        return [system] if system.settings.type == "HAIR" and system.use_hair_dynamics else []

    def shown_in_part(self) -> list[Any]:
        return [self.settings.settings]

    def size(self) -> int:
        return self.settings.settings.count

    def points(self, depsgraph: bpy.types.Depsgraph) -> Array:
        return self._keys(depsgraph, tips_only=False)

    @property
    def sampler(self) -> Callable[[bpy.types.Depsgraph], tuple[Array]]:
        """The tips of some strands, which is what stored traces have."""
        return lambda depsgraph: (self._keys(depsgraph, tips_only=True),)

    def _keys(self, depsgraph: bpy.types.Depsgraph, tips_only: bool) -> Array:
        """Not `co_hair`: it reads the drawn paths, which a file that has just been opened may not have."""
        evaluated = self.owner.evaluated_get(depsgraph)
        strands = list(evaluated.particle_systems[self.settings.name].particles)
        modifier = evaluated.modifiers[self.modifier.name]
        chosen = strands[:: max(len(strands) // 256, 1)] if tips_only else strands
        keys = ((each, key) for each in chosen for key in each.hair_keys[-1 if tips_only else 0 :])
        places = [value for each, key in keys for value in key.co_object(evaluated, modifier, each)]
        return transformed(np.array(places).reshape(-1, 3), np.array(evaluated.matrix_world))
