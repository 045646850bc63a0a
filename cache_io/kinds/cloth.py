"""The Cloth modifier."""

from typing import Any

from .simulation import Simulation


class Cloth(Simulation):
    kind = "cloth"
    found_on = ("CLOTH",)
    is_fabric = keeps_points = can_resume = True

    @property
    def pin_group(self) -> str:
        return self.settings.settings.vertex_group_mass

    def unstored_paths(self) -> list[str]:
        return [*super().unstored_paths(), self.settings.settings.path_from_id("use_dynamic_mesh")]

    def touched_by(self, objects: list[Any]) -> list[Any]:
        collisions = self.settings.collision_settings
        if not collisions.use_collision:
            return []
        return super().touched_by(list(collisions.collection.all_objects) if collisions.collection else objects)
