"""A fabric's worst fault of each kind so far: its frame, its faces, and how large the camera sees it."""

import math
from typing import Any

import numpy as np

from ...checks.faces import Faces
from ...checks.rendered_fabric import COLLISION, SELF, STRETCH, Fault
from ...core.arrays import Array
from ..view.sight import Sight
from .depths import Crossing
from .drawn import Drawn
from .meshes import Mesh, spread
from .stretch import Edges

_SIGHT_LINES = 400
_UNSEEN_STRETCH = 0.1  # less is not worth a look through the camera


class Worst:
    def __init__(self, faults: dict[str, Fault], sight: Sight) -> None:
        self._faults, self._sight = faults, sight
        self.faces: dict[str, Faces] = {}

    def has_stretched(self, growth: float) -> bool:
        return STRETCH in self._faults and growth <= self._record(STRETCH)

    def has_crossed(self, in_colliders: float, in_fabric: float) -> bool:
        """Whether as much has been found already, and where the camera sees it."""
        depths = {COLLISION: in_colliders, SELF: in_fabric}
        return all(depth <= min(self._record(kind), self._record(f"{kind} seen")) for kind, depth in depths.items())

    def note_stretch(self, frame: int, stretch: Array, edges: Edges, mesh: Mesh, one: Any, drawn: Drawn) -> None:
        if self.has_stretched(stretch[worst := int(stretch.argmax())]):
            return
        ends = mesh.vertices[edges.ends[:, worst]]
        placed = drawn.placed(one, ends)
        scale = self._sight.pixels_per_unit(frame, drawn.depsgraph, placed)
        if stretch[worst] > _UNSEEN_STRETCH:
            scale *= self._sight.sees(frame, drawn.depsgraph, placed, slack=float(edges.rest[worst]))
        grown = max(math.dist(*ends) - float(edges.rest[worst]), 0)
        self._faults[STRETCH] = Fault(frame, float(stretch[worst]), "", grown * float(scale.max()))
        heat = edges.at_vertices(stretch, len(mesh.vertices))
        self.faces[STRETCH] = Faces(mesh.vertices[mesh.triangles], heat[mesh.triangles])

    def note_crossings(
        self, frame: int, kind: str, crossings: list[tuple[str, bool, Crossing]], mesh: Mesh, one: Any, drawn: Drawn
    ) -> None:
        """Keep the deepest crossing, and the deepest that the camera sees."""

        def keep(key: str, fault: Fault) -> None:
            self._faults[key] = fault
            triangles = np.unique(np.concatenate([each.triangles for _, _, each in crossings]))
            corners = drawn.placed(one, mesh.corners(triangles).reshape(-1, 3))
            self.faces[key] = Faces(corners.reshape(-1, 3, 3).astype(np.float32))

        for name, renders, crossing in crossings:
            if (depth := float(crossing.depths.max())) > self._record(kind):
                keep(kind, Fault(frame, depth, name, 0.0))
            if renders and len(deeper := np.flatnonzero(crossing.depths > self._record(seen := f"{kind} seen"))):
                places = drawn.placed(one, crossing.places[deeper])
                scale = self._sight.pixels_per_unit(frame, drawn.depsgraph, places)
                framed = np.flatnonzero(scale)
                framed = framed[np.argsort(-crossing.depths[deeper[framed]])][spread(len(framed), _SIGHT_LINES)]
                for row in framed[self._sight.sees(frame, drawn.depsgraph, places[framed])][:1]:
                    depth = float(crossing.depths[deeper[row]])
                    keep(seen, Fault(frame, depth, name, depth * float(scale[row])))

    def _record(self, key: str) -> float:
        return self._faults[key].size if key in self._faults else 0.0
