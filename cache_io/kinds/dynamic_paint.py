"""A Dynamic Paint surface that paints or moves vertices."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Array
from ...scene.forces import with_modifier
from ...scene.shapes import read
from .simulation import Simulation


class DynamicPaint(Simulation):
    kind = "dynamic paint"
    is_painted = True
    found_on = ("DYNAMIC_PAINT",)
    has_own_points = True

    @classmethod
    def settings_in(cls, modifier: Any) -> Sequence[Any]:
        surfaces = modifier.canvas_settings.canvas_surfaces if modifier.canvas_settings else ()
        return [each for each in surfaces if each.is_active and each.surface_format == "VERTEX"]

    def end_at(self, frame: int) -> None:
        """Blender overwrites the cache's range with the surface's, whenever it plays."""
        self.settings.frame_end = frame

    def touched_by(self, objects: list[Any]) -> list[Any]:
        return with_modifier(objects, "DYNAMIC_PAINT")

    def points(self, depsgraph: bpy.types.Depsgraph) -> Array:
        if self.settings.surface_type != "PAINT":
            return super().points(depsgraph)
        paint = self.owner.evaluated_get(depsgraph).data.color_attributes.get(self.settings.output_name_a)
        colours = read(paint.data, "color", 4) if paint else np.empty((0, 4), np.float32)
        return np.vstack([super().points(depsgraph), colours[:, :3] * colours[:, 3:]])
