"""A simulation zone of Geometry Nodes."""

from collections.abc import Sequence
from typing import Any, Literal

from .nodes import Nodes


class NodeSimulation(Nodes):
    kind = "node simulation"
    is_programmed = can_run_dry = True

    @classmethod
    def settings_in(cls, modifier: Any) -> Sequence[Any]:
        return [each for each in modifier.bakes if each.node and each.node.type != "BAKE"]

    @property
    def node_dynamics(self) -> Literal["fabric", "strands"] | None:
        """The assets may be renamed, or lie inside a group of the user's."""
        solving = _groups_in(self.settings.node.id_data)
        if not any(node.bl_idname == "GeometryNodeXPBDSolver" for group in solving for node in group.nodes):
            return None
        grows_hair = any(group.name.startswith("Hair Dynamics") for group in _groups_in(self.modifier.node_group))
        return "strands" if grows_hair or self.owner.type == "CURVES" else "fabric"

    def amount(self, depsgraph: Any) -> int:
        if points := super().amount(depsgraph):
            return points
        geometry = self.owner.evaluated_get(depsgraph).evaluated_geometry()
        return bool(geometry.volume and geometry.volume.grids) + bool(geometry.grease_pencil)

    @property
    def is_baked(self) -> bool:
        return bool(self.frame_files())

    @property
    def can_bake(self) -> bool:
        return not self.is_linked


def _groups_in(tree: Any) -> set[Any]:
    """A node group, and all that it uses."""
    found, waiting = {tree}, [tree]
    while waiting:
        new = {getattr(node, "node_tree", None) for node in waiting.pop().nodes} - {None, *found}
        found |= new
        waiting.extend(new)
    return found
