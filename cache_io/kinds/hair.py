"""A particle system of hair, with dynamics."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Array
from ...scene.shapes import transformed
from .simulation import Simulation


class Hair(Simulation):
    kind = "hair"
    found_on = ("PARTICLE_SYSTEM",)
    has_own_points = True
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
        """Not `co_hair`: it reads the drawn paths, which a file that has just been opened may not have."""
        evaluated = self.owner.evaluated_get(depsgraph)
        strands = evaluated.particle_systems[self.settings.name].particles
        modifier = evaluated.modifiers[self.modifier.name]
        chosen = (strands[row] for row in range(0, len(strands), max(len(strands) // 256, 1)))
        tips = [each.hair_keys[-1].co_object(evaluated, modifier, each) for each in chosen if each.hair_keys]
        return transformed(np.array(tips).reshape(-1, 3), np.array(evaluated.matrix_world))
