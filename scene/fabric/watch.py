"""Follow one fabric through the render, and keep the worst of each kind of fault."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...checks.faces import Faces
from ...checks.rendered_fabric import COLLISION, SELF, STRETCH, Fault, Shown
from ...core.arrays import Array, Mask
from ..shapes import matrix_of, read, transformed
from ..view.sight import Sight
from .contact import Contact
from .depths import Crossing
from .discovery import Fabric, exempt_of, stands_for
from .drawn import Drawn
from .meshes import Mesh, closest, sides_of, spread
from .stretch import Edges

_BLOWN_UP = (
    4.0  # the mean edge's growth. Past it nearly every triangle crosses every other, which would fill the memory.
)
_SIGHT_LINES = 400
_UNSEEN_STRETCH = 0.1  # less is not worth a look through the camera


class Watch:
    """`facts` and `faces` are whole after the last frame. Its rest is the first frame on which it is asked."""

    def __init__(self, fabric: Fabric, fabrics: Sequence[Fabric], sight: Sight) -> None:
        self.fabric, self._fabrics, self._sight = fabric, fabrics, sight
        self.facts = Shown(fabric.cache.subject, is_soft_body=fabric.cache.modifier.type == "SOFT_BODY")
        self.faces: dict[str, Faces] = {}
        self._contacts: dict[Any, Contact] = {}
        self._bodies: list[Any] = []
        self._edges: Edges | None = None

    def rest(self, drawn: Drawn) -> None:
        """Note lengths and authored crossings, for whatever is here for the first time."""
        shown = _shown(self.fabric, drawn)
        if not (mesh := drawn.mesh(shown)).is_measurable:
            return
        if self._edges is None:
            self._edges = Edges(self._sides(shown, drawn), mesh.vertices, self._simulated_edge(drawn))
            self._bodies = self._rendered_bodies(mesh, drawn)
            self.facts.is_rendered = True
        for key, kind, name, originals in self._others(drawn):
            if key not in self._contacts and (other := drawn.mesh(originals)).is_measurable:
                theirs = _exempt(key if isinstance(key, Fabric) else None, originals, drawn)
                own = _exempt(self.fabric, shown, drawn)
                self._contacts[key] = Contact(mesh, other, own, theirs, is_collider=not isinstance(key, Fabric))
                self.facts.is_excused |= self._contacts[key].is_excused
                self.facts.colliders += [name] * (kind == COLLISION)

    def measure(self, frame: int, drawn: Drawn) -> tuple[list[float], list[float]]:
        """The depth in its colliders and in fabric; and the growth of its worst and its mean edge."""
        self.rest(drawn)
        shown, depths = _shown(self.fabric, drawn), {COLLISION: 0.0, SELF: 0.0}
        if not len((mesh := drawn.mesh(shown)).triangles):
            return [0, 0], [0, 0]
        stretch = self._stretch(frame, mesh, shown, drawn) if mesh.is_measurable else [np.nan, np.nan]
        if not stretch[1] <= _BLOWN_UP:
            self.facts.blown_up_from = frame if self.facts.blown_up_from is None else self.facts.blown_up_from
            return [0, 0], stretch
        found: dict[str, list[tuple[str, bool, Crossing]]] = {COLLISION: [], SELF: []}
        for key, kind, name, originals in self._others(drawn):
            if key in self._contacts and (other := drawn.mesh(originals)).is_measurable:
                matrix = None if isinstance(key, Fabric) else matrix_of(key.evaluated_get(drawn.depsgraph))
                if crossing := self._contacts[key].crossing(mesh, other, matrix):
                    found[kind].append((name, drawn.renders(originals[0]), crossing))
                    depths[kind] = max(depths[kind], float(crossing.depths.max()))
        for kind, crossings in found.items():
            self._note(frame, kind, crossings, mesh, shown[0], drawn)
        return [depths[COLLISION], depths[SELF]], stretch

    def _others(self, drawn: Drawn) -> Iterator[tuple[Any, str, str, list[Any]]]:
        """What it may cross: a key, the kind of fault, a name, and the objects."""
        own, colliders = self.fabric, {*self.fabric.colliders}
        for fabric in self._fabrics:
            is_collider = fabric is not own and bool(colliders & {*fabric.meshes})
            if (shown := _shown(fabric, drawn)) and self._is_beside(shown[0], drawn):
                colliders -= {*fabric.meshes}
                if is_collider or fabric is own or not {*fabric.colliders} & {*own.meshes}:
                    yield fabric, COLLISION if is_collider else SELF, fabric.cache.subject, shown
        for each in (*(each for each in own.colliders if each in colliders), *self._bodies):
            if each in colliders or drawn.renders(each):
                yield each, COLLISION, each.name_full, [each]

    def _is_beside(self, original: Any, drawn: Drawn) -> bool:
        """Whether it is drawn in the same space as this fabric."""
        return drawn.instancers[original] == drawn.instancers[_shown(self.fabric, drawn)[0]]

    def _rendered_bodies(self, mesh: Mesh, drawn: Drawn) -> list[Any]:
        hidden = (drawn.mesh([each]) for each in self.fabric.colliders if not drawn.renders(each))
        if not (proxies := [each for each in hidden if each.is_measurable]):
            return []
        taken = {*self.fabric.colliders, *(each for fabric in self._fabrics for each in fabric.meshes)}
        return [
            each
            for each in drawn.instancers
            if each not in taken and each.type == "MESH" and self._is_beside(each, drawn)
            if any(stands_for(proxy, mesh, each.evaluated_get(drawn.depsgraph)) for proxy in proxies)
        ]

    def _simulated_edge(self, drawn: Drawn) -> float | None:
        """The median, if another probe measures those edges. A fine edge on a thick fold stretches with no fault."""
        owner = self.fabric.cache.owner
        if not self.fabric.cache.is_fabric or not owner.data.polygons:
            return None
        vertices = transformed(read(owner.data.vertices, "co", 3), matrix_of(owner.evaluated_get(drawn.depsgraph)))
        return float(np.median(Edges(sides_of([owner.data]), vertices).rest))

    @staticmethod
    def _sides(shown: list[Any], drawn: Drawn) -> Array:
        return sides_of(each.evaluated_get(drawn.depsgraph).data for each in shown)

    def _stretch(self, frame: int, mesh: Mesh, shown: list[Any], drawn: Drawn) -> list[float]:
        sides, edges = self._sides(shown, drawn), self._edges
        # A tear gives the same sides other vertices. A mesh that is built anew has no lengths to compare.
        is_torn = bool(self.fabric.cache.node_dynamics)
        if not edges or sides.shape != edges.ends.shape or not (is_torn or np.array_equal(sides, edges.ends)):
            self.facts.rebuilt_from = frame if self.facts.rebuilt_from is None else self.facts.rebuilt_from
            return [0, 0]
        edges.ends = sides
        stretch = edges.stretch(mesh.vertices)
        worst, known = int(stretch.argmax()), self.facts.worst.get(STRETCH)
        if not known or stretch[worst] > known.size:
            ends = drawn.placed(shown[0], mesh.vertices[sides[:, worst]])
            scale = self._sight.pixels_per_unit(frame, drawn.depsgraph, ends)
            if stretch[worst] > _UNSEEN_STRETCH:
                scale *= self._sight.sees(frame, drawn.depsgraph, ends, slack=float(edges.rest[worst]))
            grown = max(math.dist(*mesh.vertices[sides[:, worst]]) - float(edges.rest[worst]), 0)
            self.facts.worst[STRETCH] = Fault(frame, float(stretch[worst]), "", grown * float(scale.max()))
            heat = edges.at_vertices(stretch, len(mesh.vertices))
            self.faces[STRETCH] = Faces(mesh.vertices[mesh.triangles], heat[mesh.triangles])
        return [float(stretch[worst]), float(stretch.mean())]

    def _note(
        self, frame: int, kind: str, crossings: list[tuple[str, bool, Crossing]], mesh: Mesh, one: Any, drawn: Drawn
    ) -> None:
        """Keep the deepest crossing, and the deepest that the camera sees."""

        def keep(key: str, fault: Fault) -> None:
            self.facts.worst[key] = fault
            triangles = np.unique(np.concatenate([each.triangles for _, _, each in crossings]))
            corners = drawn.placed(one, mesh.corners(triangles).reshape(-1, 3))
            self.faces[key] = Faces(corners.reshape(-1, 3, 3).astype(np.float32))

        def record(key: str) -> float:
            return self.facts.worst[key].size if key in self.facts.worst else 0.0

        for name, renders, crossing in crossings:
            if (depth := float(crossing.depths.max())) > record(kind):
                keep(kind, Fault(frame, depth, name, 0.0))
            if renders and len(deeper := np.flatnonzero(crossing.depths > record(seen := f"{kind} seen"))):
                places = drawn.placed(one, crossing.places[deeper])
                scale = self._sight.pixels_per_unit(frame, drawn.depsgraph, places)
                framed = np.flatnonzero(scale)
                framed = framed[np.argsort(-crossing.depths[deeper[framed]])][spread(len(framed), _SIGHT_LINES)]
                for row in framed[self._sight.sees(frame, drawn.depsgraph, places[framed])][:1]:
                    depth = float(crossing.depths[deeper[row]])
                    keep(seen, Fault(frame, depth, name, depth * float(scale[row])))


def _shown(fabric: Fabric, drawn: Drawn) -> list[Any]:
    return [each for each in fabric.meshes if drawn.renders(each)]


def _exempt(fabric: Fabric | None, originals: list[Any], drawn: Drawn) -> Mask:
    """A group on a simulated mesh that does not render holds for the closest vertices of those that do."""
    exempt = np.concatenate([exempt_of(each.evaluated_get(drawn.depsgraph)) for each in originals])
    if fabric and (owner := fabric.cache.owner) not in originals:
        evaluated = owner.evaluated_get(drawn.depsgraph)
        if (theirs := exempt_of(evaluated)).any():
            exempt |= theirs[closest(drawn.mesh(originals).vertices, Mesh.of(evaluated).vertices)[1]]
    return exempt
