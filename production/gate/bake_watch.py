"""Judge cloth while it bakes, so that a fault shows on its own frame and not when the bake is over.

It measures the simulated mesh as the report will, but the report's own findings come from the playback. A crossing is
never more than a warning here: whether it is refused depends on what the camera sees of the meshes that render.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

import bpy
import numpy as np

from ...checks import finite
from ...checks.cloth_collision import DEPTH
from ...checks.cloth_stretch import EXPLOSION, FIX, STRETCH
from ...core.arrays import Array
from ...core.findings import Finding, Report
from ...core.limits import Limits
from ...scene.as_rendered import finishes_of
from ...scene.dependencies import Dependencies
from ...scene.fabric.contact import Contact
from ...scene.fabric.discovery import exempt_of, fabrics_of
from ...scene.fabric.meshes import Mesh
from ...scene.fabric.stretch import Edges, edges_of
from ...scene.shapes import world_vertices
from ...scene.simulations import Simulation, cloths_of
from ...scene.temporary import changed
from .strictness import strictly

_BATCH_SECONDS, _BATCH_FRAMES = 0.25, 64  # quick frames are judged several at a time
_CROSSING_SHARE = 0.01  # of the bake's time, at most, is spent looking for crossings
_TORN_PERCENT = 50  # of the mean edge: such cloth crosses everything, which could fill the memory


class BakeWatch:
    def __init__(self, scene: bpy.types.Scene, baked: Sequence[Simulation], limits: Limits, is_strict: bool) -> None:
        self._scene, self._limits, self._is_strict = scene, limits, is_strict
        owners = [each.owner for each in baked]
        self._baked = [each for each in cloths_of(scene) if each in baked and each.owner.type == "MESH"]
        dependencies = Dependencies(scene) if len(baked) > 1 and self._baked else None
        self._unread = [
            each
            for each in self._baked
            if not dependencies or sum(each.owner in dependencies.inputs([owner]) for owner in owners) == 1
        ]
        self._cloths: dict[Simulation, _Cloth] = {}
        self._told: set[tuple[str, str, str]] = set()
        self._news: list[Finding] = []
        self._next_batch = self._next_crossing = 0.0

    def bare(self, *, is_allowed: bool) -> AbstractContextManager[None]:
        """Switch off what follows each cloth that no other simulation reads. That also shortens the bake."""
        finishes = (modifier for each in self._unread if is_allowed for modifier in finishes_of(each))
        return changed(finishes, "show_viewport", False)

    def look(self, frame: int, *, is_last: bool, is_simulated: bool) -> None:
        """Call it on every frame. Those that are only played were judged when they were simulated."""
        depsgraph, now = bpy.context.evaluated_depsgraph_get(), time.monotonic()
        for each in self._baked:
            if frame == each.frames(self._scene).start and not finishes_of(each) and each.is_evaluated:
                self._cloths[each] = _Cloth(self._scene, each, depsgraph, self._limits)
        if not is_simulated or not self._scene.frame_start <= frame <= self._scene.frame_end:
            return
        for cloth in self._cloths.values():
            cloth.take(frame, depsgraph)
            if (
                now >= self._next_batch
                or len(cloth.waiting) >= _BATCH_FRAMES
                or is_last
                or frame == self._scene.frame_end
            ):
                self._tell(cloth.stretches())
        if now >= self._next_batch:
            self._next_batch = now + _BATCH_SECONDS
        if now >= self._next_crossing:
            for cloth in self._cloths.values():
                self._tell(cloth.crossings(frame, depsgraph))
            self._next_crossing = now + (time.monotonic() - now) / _CROSSING_SHARE

    def news(self) -> tuple[Finding, ...]:
        """The faults that were found since it was last asked."""
        news, self._news = tuple(self._news), []
        return news

    def _tell(self, findings: Iterator[Finding]) -> None:
        for finding in findings:
            if finding.check != DEPTH.id:
                judged = Report(self._limits.waived([finding]))
                (finding,) = (strictly(judged, self._limits) if self._is_strict else judged).findings
            if (key := (finding.check, finding.subject, finding.status)) not in self._told:
                self._told.add(key)
                self._news += [finding] * (not self._limits.is_off(finding.check))


class _Cloth:
    """Made on its cache's first frame, where it is at rest."""

    def __init__(self, scene: bpy.types.Scene, cloth: Simulation, depsgraph: Any, limits: Limits) -> None:
        self._owner, self._name, self._limits = cloth.owner, cloth.subject, limits
        self._mm_per_unit = scene.unit_settings.scale_length * 1000
        evaluated = cloth.owner.evaluated_get(depsgraph)
        self._rest = world_vertices(evaluated)
        self._edges = Edges(edges_of(evaluated.data), self._rest)
        self.waiting: dict[int, Array] = {}
        self._contacts: dict[Any, Contact] = {}
        mesh, fabrics = Mesh.of(evaluated), fabrics_of(scene) if not limits.is_off(DEPTH.id) else []
        for collider in (each for fabric in fabrics if fabric.cache == cloth for each in fabric.colliders):
            if mesh.is_measurable and (other := Mesh.of(theirs := collider.evaluated_get(depsgraph))).is_measurable:
                self._contacts[collider] = Contact(
                    mesh, other, exempt_of(evaluated), exempt_of(theirs), is_collider=True
                )

    def take(self, frame: int, depsgraph: Any) -> None:
        vertices = world_vertices(self._owner.evaluated_get(depsgraph))
        if vertices.shape == self._rest.shape and len(self._edges.rest):
            self.waiting[frame] = vertices

    def stretches(self) -> Iterator[Finding]:
        """The first waiting frame that has each fault."""
        name, waiting, self.waiting = self._name, self.waiting, {}
        if not waiting:
            return
        vertices, frames = np.stack(list(waiting.values())), list(waiting)
        stretch = self._edges.stretch(vertices)
        longest, mean = (each.astype(float) * 100 for each in (stretch.max(axis=1), stretch.mean(axis=1)))
        for row in np.flatnonzero(longest > (bound := self._limits.of(STRETCH, name)))[:1]:
            cause = f"At frame {frames[row]}, {name}'s worst edge is {longest[row]:.1f}% longer than at rest."
            yield STRETCH.finding(
                name, float(longest[row]), bound, past="warning", frame=frames[row], cause=cause, fix=FIX
            )
        if not mean.max() <= _TORN_PERCENT:
            self._contacts.clear()
        for row in np.flatnonzero(mean > (bound := self._limits.of(EXPLOSION, name)))[:1]:
            cause = f"{name} explodes from frame {frames[row]}: its edges are on average {mean[row]:.1f}% longer."
            yield STRETCH.finding(name, float(mean[row]), bound, frame=frames[row], cause=cause, fix=FIX)
        for row in np.flatnonzero(~np.isfinite(vertices).all(axis=(1, 2)))[:1]:
            yield finite.refusal(name, frames[row])

    def crossings(self, frame: int, depsgraph: Any) -> Iterator[Finding]:
        yield from self.stretches()
        if not self._contacts or not (mesh := Mesh.of(self._owner.evaluated_get(depsgraph))).is_measurable:
            return
        for collider, contact in list(self._contacts.items()):
            other = Mesh.of(collider.evaluated_get(depsgraph))
            if other.is_measurable and (crossing := contact.crossing(mesh, other)):
                mm, bound = float(crossing.depths.max()) * self._mm_per_unit, self._limits.of(DEPTH, self._name)
                if mm > bound:
                    cause = f"{self._name} goes {mm:.1f} mm into or through {collider.name_full} at frame {frame}."
                    yield DEPTH.finding(self._name, mm, bound, past="warning", frame=frame, cause=cause)
                    self._contacts.clear()
