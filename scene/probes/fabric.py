"""How far each cloth stretches, and how deep it goes into or through its colliders.

Facts: `cloths`, each with its `name` and `colliders`. Arrays: `stretch (cloths, 2)`, the longest and the mean edge as
multiples of their rest lengths; `depth (cloths,)`; and `collider (cloths,)`, the index of the deepest one.
"""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...checks.recording import Timeline
from ..collisions import Collider, colliders_of
from ..recorder import frame_restored
from ..shapes import world_vertices
from ..simulations import Simulation, objects_of, scene_frames, simulations_of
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
        self.rest = (
            np.maximum(lengths, np.median(lengths) / 2 + 1e-9) if len(lengths) else lengths
        )  # slivers say nothing
        self.tested = slice(None, None, len(vertices) // _VERTICES + 1)
        self.colliders = [Collider(each, depsgraph, vertices[self.tested]) for each in colliders_of(cloth, objects)]

    def measure(self, depsgraph: bpy.types.Depsgraph) -> tuple[float, float, float, int]:
        vertices = world_vertices(self.cloth.owner.evaluated_get(depsgraph))
        if len(vertices) != self.count or not len(self.rest):
            return 1, 1, 0, 0
        stretch = self._lengths(vertices) / self.rest
        depths = [collider.depth(depsgraph, vertices[self.tested]) for collider in self.colliders] or [0.0]
        return stretch.max(), stretch.mean(), max(depths), depths.index(max(depths))

    def _lengths(self, vertices: NDArray[Any]) -> NDArray[Any]:
        along = vertices.take(self.ends[0], axis=0) - vertices.take(self.ends[1], axis=0)
        return np.sqrt(np.einsum("ij,ij->i", along, along))


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe | None:
    cloths = [each for each in simulations_of(scene) if each.kind == "cloth" and each.owner.type == "MESH"]
    if not (cloths := [each for each in cloths if each.is_evaluated]):
        return None
    with frame_restored(scene):
        fabrics = [_Fabric(scene, cloth, objects_of(scene)) for cloth in cloths]

    def sample(depsgraph: bpy.types.Depsgraph) -> dict[str, Any]:
        rows = np.array([fabric.measure(depsgraph) for fabric in fabrics], np.float32)
        return {"stretch": rows[:, :2], "depth": rows[:, 2], "collider": rows[:, 3].astype(np.int32)}

    facts = [{"name": each.cloth.subject, "colliders": [one.name for one in each.colliders]} for each in fabrics]
    return Probe({"cloths": facts}, sample)
