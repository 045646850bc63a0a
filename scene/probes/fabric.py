"""How far each cloth stretches, and how deep it goes into or through its colliders.

Arrays: `stretch (cloths, 2)`, the longest and the mean edge as multiples of their rest lengths; `depth (cloths,)`; and
`collider (cloths,)`, the index of the deepest one.
"""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.cloth_stretch import Cloth, FabricFacts
from ...core.arrays import Array
from ...core.recording import Timeline
from ..collisions import Collider, colliders_of
from ..frame_batches import Arrays, Run, Vertices
from ..shapes import world_vertices
from ..simulations import Simulation, cloths_of, objects_of, scene_frames
from ..temporary import frame_restored
from . import Probe

_EDGES = 1000  # measured on each frame, evenly spread
_VERTICES = 64  # tested against each collider on each frame


class _Fabric:
    def __init__(self, scene: bpy.types.Scene, cloth: Simulation, objects: list[Any]) -> None:
        self.cloth = cloth
        scene.frame_set(scene_frames(scene, *cloth.span).start)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        evaluated = cloth.owner.evaluated_get(depsgraph)
        vertices, mesh = world_vertices(evaluated), evaluated.data
        edges, in_faces = np.empty((len(mesh.edges), 2), np.int32), np.empty(len(mesh.loops), np.int32)
        mesh.edges.foreach_get("vertices", edges.ravel())
        mesh.loops.foreach_get("edge_index", in_faces)
        edges = edges[np.unique(in_faces)] if len(in_faces) else edges  # beside faces, a loose edge is a sewing spring
        self.count, self.ends = len(vertices), edges[:: len(edges) // _EDGES + 1].T.copy()
        lengths = self._lengths(vertices)
        shortest = np.median(lengths) / 2 + 1e-9 if len(lengths) else 0  # slivers say nothing
        self.rest = np.maximum(lengths, shortest)
        self.tested = slice(None, None, len(vertices) // _VERTICES + 1)
        self.colliders = [Collider(each, depsgraph, vertices[self.tested]) for each in colliders_of(cloth, objects)]

    def stretch(self, run: Run) -> Array:
        """`(frames, 2)`."""
        vertices = run.vertices(self.cloth.owner)
        if not self._fits(vertices):
            return np.ones((len(run.frames), 2), np.float32)
        stretch = self._lengths(vertices) / self.rest
        return np.stack([stretch.max(axis=1), stretch.mean(axis=1)], axis=1)

    def deepest(self, depsgraph: bpy.types.Depsgraph) -> tuple[float, int]:
        """It asks the colliders themselves, so it cannot wait for the end of a run."""
        if not self.colliders or not self._fits(vertices := world_vertices(self.cloth.owner.evaluated_get(depsgraph))):
            return 0, 0
        depths = [collider.depth(depsgraph, vertices[self.tested]) for collider in self.colliders]
        return max(depths), depths.index(max(depths))

    def _fits(self, vertices: Array) -> bool:
        return vertices.shape[-2] == self.count and len(self.rest) > 0

    def _lengths(self, vertices: Array) -> Array:
        """`(..., edges)` from `(..., vertices, 3)`."""
        by_axis = np.ascontiguousarray(vertices.T)  # so that each vertex is fetched for all frames at once
        with np.errstate(all="ignore"):
            x, y, z = np.square(by_axis.take(self.ends[0], axis=1) - by_axis.take(self.ends[1], axis=1))
            return np.ascontiguousarray(np.sqrt(x + y + z).T)


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[FabricFacts] | None:
    cloths = [each for each in cloths_of(scene) if each.owner.type == "MESH"]
    if not (cloths := [each for each in cloths if each.is_evaluated]):
        return None
    with frame_restored(scene):
        fabrics = [_Fabric(scene, cloth, objects_of(scene)) for cloth in cloths]

    def depths(depsgraph: bpy.types.Depsgraph) -> Arrays:
        return (np.array([fabric.deepest(depsgraph) for fabric in fabrics], np.float32),)

    def measure(run: Run) -> dict[str, Array]:
        stretch = np.stack([fabric.stretch(run) for fabric in fabrics], axis=1).astype(np.float32)
        (deepest,) = run.arrays[depths]
        return {"stretch": stretch, "depth": deepest[..., 0], "collider": deepest[..., 1].astype(np.int32)}

    facts = [Cloth(name=each.cloth.subject, colliders=[one.name for one in each.colliders]) for each in fabrics]
    return Probe({"cloths": facts}, reads=[depths, *(Vertices(cloth.owner) for cloth in cloths)], measure=measure)
