"""How far each cloth and soft body stretches, on every edge of the mesh that is simulated.

Array: `stretch (fabrics, 2)`, the growth of the worst and of the mean edge. The faces of the worst frame are kept.
"""

from pathlib import Path

import bpy
import numpy as np

from ...checks.cloth_stretch import SIMULATED, FabricFacts
from ...checks.faces import Faces, keep_faces
from ...core.arrays import Array
from ...core.recording import Timeline
from ..fabric.discovery import fabric_caches
from ..fabric.meshes import Mesh
from ..fabric.stretch import Edges, edges_of
from ..frame_batches import Run, Vertices
from ..shapes import world_vertices
from ..simulations import Cache
from ..temporary import frame_restored
from . import Probe


class _Simulated:
    def __init__(self, scene: bpy.types.Scene, cache: Cache, show: range) -> None:
        self.cache, self._show = cache, show
        scene.frame_set(cache.frames(scene).start)
        evaluated = cache.owner.evaluated_get(bpy.context.evaluated_depsgraph_get())
        vertices, self._triangles, data = world_vertices(evaluated), Mesh.of(evaluated).triangles, evaluated.data
        self._edges = Edges(edges_of(data), vertices)
        self._worst, self._shape = -np.inf, vertices

    def stretch(self, run: Run) -> Array:
        """`(frames, 2)`."""
        vertices = run.vertices(self.cache.owner)
        if vertices.shape[1:] != self._shape.shape or not len(self._edges.rest):
            return np.zeros((len(run.frames), 2), np.float32)
        stretch = self._edges.stretch(vertices)
        worst = stretch.max(axis=1)
        shown = np.where(np.array(run.frames) >= self._show.start, worst, -np.inf)
        if shown.max() > self._worst:
            self._worst, self._shape = shown.max(), vertices[shown.argmax()].copy()
        return np.stack([worst, stretch.mean(axis=1)], axis=1)

    def faces(self) -> Faces:
        heat = self._edges.at_vertices(self._edges.stretch(self._shape), len(self._shape))
        return Faces(self._shape[self._triangles], heat[self._triangles])


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[FabricFacts] | None:
    if not (caches := [each for each in fabric_caches(scene) if each.is_fabric and each.is_evaluated]):
        return None
    with frame_restored(scene):
        fabrics = [_Simulated(scene, cache, timeline.show) for cache in caches]

    def measure(run: Run) -> dict[str, Array]:
        return {"stretch": np.stack([fabric.stretch(run) for fabric in fabrics], axis=1).astype(np.float32)}

    def close() -> None:
        for row, fabric in enumerate(fabrics):
            keep_faces(folder, SIMULATED, row, fabric.faces())

    facts: FabricFacts = {"cloths": [{"name": each.subject} for each in caches]}
    return Probe(facts, reads=[Vertices(each.owner) for each in caches], measure=measure, close=close)
