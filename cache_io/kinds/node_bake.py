"""A Bake node. It is never baked again: what it holds was frozen on purpose."""

from collections.abc import Sequence
from typing import Any

from .nodes import Nodes


class NodeBake(Nodes):
    kind = "node bake"

    @classmethod
    def settings_in(cls, modifier: Any) -> Sequence[Any]:
        return [each for each in modifier.bakes if each.node and each.node.type == "BAKE"]

    @property
    def is_still(self) -> bool:
        return self.settings.bake_mode == "STILL"
