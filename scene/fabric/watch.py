"""Follow one fabric through the render, and measure what it crosses and how far it stretches."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...checks.rendered_fabric import COLLISION, SELF, Shown
from ...core.arrays import Array, Mask
from ..shapes import matrix_of, read, transformed
from ..view.sight import Sight
from .contact import Contact
from .discovery import Fabric, exempt_of, stands_for
from .drawn import Drawn
from .memory import Figures, Memory, digest
from .meshes import Mesh, closest, sides_of
from .stretch import Edges
from .worst import Worst

_BLOWN_UP = (
    4.0  # the mean edge's growth. Past it nearly every triangle crosses every other, which would fill the memory.
)


class _Other(NamedTuple):
    """What a fabric may cross: another fabric, itself, or an object. `kind` is that of the fault."""

    key: Any
    kind: str
    name: str
    originals: list[Any]

    def matrix(self, drawn: Drawn) -> Array | None:
        return None if isinstance(self.key, Fabric) else matrix_of(self.key.evaluated_get(drawn.depsgraph))


class Watch:
    """`facts` and `worst` are whole after the last frame. Its rest is the first frame on which it is asked.

    A frame's figures are recalled under a hash of its meshes, those of every frame before it, and the rest pose.
    What sets a record is measured anyway, for its faces and for how the camera sees it.
    """

    def __init__(self, fabric: Fabric, fabrics: Sequence[Fabric], sight: Sight, memory: Memory) -> None:
        self.fabric, self._fabrics = fabric, fabrics
        self.facts = Shown(fabric.cache.subject, is_soft_body=fabric.cache.modifier.type == "SOFT_BODY")
        self.worst = Worst(self.facts.worst, sight)
        self._contacts: dict[Any, Contact] = {}
        self._bodies: list[Any] = []
        self._edges: Edges | None = None
        self._memory, self._key = memory, memory.seed

    def rest(self, drawn: Drawn) -> None:
        """Note lengths and authored crossings, for whatever is here for the first time."""
        shown = _shown(self.fabric, drawn)
        if not drawn.glance(shown).points.is_measurable:
            return
        if self._edges is None:
            mesh = drawn.mesh(shown)
            self._edges = Edges(self._sides(shown, drawn), mesh.vertices, self._simulated_edge(drawn))
            self._bodies = self._rendered_bodies(mesh, drawn)
            self._key, self.facts.is_rendered = digest(self._key, self._edges.digest), True
        for key, kind, name, originals in self._others(drawn):
            if key not in self._contacts and (other := drawn.mesh(originals)).is_measurable:
                theirs = _exempt(key if isinstance(key, Fabric) else None, originals, drawn)
                own = _exempt(self.fabric, shown, drawn)
                contact = Contact(drawn.mesh(shown), other, own, theirs, is_collider=not isinstance(key, Fabric))
                self._contacts[key], self._key = contact, digest(self._key, contact.digest)
                self.facts.is_excused |= contact.is_excused
                self.facts.colliders += [name] * (kind == COLLISION)

    def measure(self, frame: int, drawn: Drawn) -> Figures:
        self.rest(drawn)
        shown = _shown(self.fabric, drawn)
        if not len((glance := drawn.glance(shown)).points.vertices):
            return Figures(0, 0, 0, 0)
        met = [each for each in self._others(drawn) if each.key in self._contacts]
        met = [each for each in met if drawn.glance(each.originals).points.is_measurable]
        theirs = (digest(f"{each.kind} {each.name}".encode(), drawn.glance(each.originals).digest) for each in met)
        self._key = digest(self._key, glance.digest, *theirs)
        known = self._memory.recall(self._key)

        if known and self.worst.has_stretched(known.worst):
            stretch = [known.worst, known.mean]
        else:
            stretch = self._stretch(frame, shown, drawn) if glance.points.is_measurable else [np.nan, np.nan]
        if not stretch[1] <= _BLOWN_UP:
            self.facts.blown_up_from = frame if self.facts.blown_up_from is None else self.facts.blown_up_from
            return Figures(0, 0, *stretch)
        if known and self.worst.has_crossed(known.in_colliders, known.in_fabric):
            depths = [known.in_colliders, known.in_fabric]
            for each in met:
                self._contacts[each.key].follow(glance.points, drawn.glance(each.originals).points, each.matrix(drawn))
        else:
            depths = [self._depth(frame, kind, shown, met, drawn) for kind in (COLLISION, SELF)]
        figures = Figures(*depths, *stretch)
        if self.facts.rebuilt_from is None:
            self._memory.keep(self._key, figures)
        return figures

    def _depth(self, frame: int, kind: str, shown: list[Any], met: list[_Other], drawn: Drawn) -> float:
        mesh, crossings = drawn.mesh(shown), []
        for each in (each for each in met if each.kind == kind):
            if crossing := self._contacts[each.key].crossing(mesh, drawn.mesh(each.originals), each.matrix(drawn)):
                crossings.append((each.name, drawn.renders(each.originals[0]), crossing))
        self.worst.note_crossings(frame, kind, crossings, mesh, shown[0], drawn)
        return max((float(each.depths.max()) for _, _, each in crossings), default=0.0)

    def _others(self, drawn: Drawn) -> Iterator[_Other]:
        own, colliders = self.fabric, {*self.fabric.colliders}
        for fabric in self._fabrics:
            is_collider = fabric is not own and bool(colliders & {*fabric.meshes})
            if (shown := _shown(fabric, drawn)) and self._is_beside(shown[0], drawn):
                colliders -= {*fabric.meshes}
                if is_collider or fabric is own or not {*fabric.colliders} & {*own.meshes}:
                    yield _Other(fabric, COLLISION if is_collider else SELF, fabric.cache.subject, shown)
        for each in (*(each for each in own.colliders if each in colliders), *self._bodies):
            if each in colliders or drawn.renders(each):
                yield _Other(each, COLLISION, each.name_full, [each])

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

    def _stretch(self, frame: int, shown: list[Any], drawn: Drawn) -> list[float]:
        mesh, sides, edges = drawn.mesh(shown), self._sides(shown, drawn), self._edges
        # A tear gives the same sides other vertices. A mesh that is built anew has no lengths to compare.
        is_torn = bool(self.fabric.cache.node_dynamics)
        if not edges or sides.shape != edges.ends.shape or not (is_torn or np.array_equal(sides, edges.ends)):
            self.facts.rebuilt_from = frame if self.facts.rebuilt_from is None else self.facts.rebuilt_from
            return [0, 0]
        edges.ends = sides
        stretch = edges.stretch(mesh.vertices)
        self.worst.note_stretch(frame, stretch, edges, mesh, shown[0], drawn)
        return [float(stretch.max()), float(stretch.mean())]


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
