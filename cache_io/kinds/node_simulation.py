"""A simulation zone of Geometry Nodes."""

from collections.abc import Sequence
from typing import Any

from .nodes import Nodes


class NodeSimulation(Nodes):
    kind = "node simulation"
    gains_points = True

    @classmethod
    def settings_in(cls, modifier: Any) -> Sequence[Any]:
        return [each for each in modifier.bakes if each.node and each.node.type != "BAKE"]

    @property
    def is_baked(self) -> bool:
        return bool(self.frame_files())

    @property
    def can_bake(self) -> bool:
        return not self.is_linked
