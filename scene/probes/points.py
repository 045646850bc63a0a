"""The points of every cache but the rigid bodies': vertices, particles, hair tips, instances, paint and smoke.

Facts: `subjects`, in the order of their arrays. Arrays: `"0"`, `"1"`... `(points, 3)`, and `counts (subjects,)`. Where
the number of points can change, this has an even sample of them. The `geometry` track has them all.
"""

from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np

from ...checks.replay import PointFacts
from ...core.arrays import Array, Singles
from ...core.recording import Timeline
from ..frame_batches import Arrays, Read, Run, Vertices
from ..simulations import Cache, cloths_of, playable_caches
from . import Probe

_SAMPLE = 2048


@dataclass(frozen=True)
class CachePoints:
    """A read of a cache's points."""

    cache: Cache

    def __call__(self, depsgraph: bpy.types.Depsgraph) -> Arrays:
        return (self.cache.points(depsgraph),)


def played_caches(scene: bpy.types.Scene) -> list[Cache]:
    return [each for each in playable_caches(scene) if each.modifier]


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[PointFacts] | None:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    simulations = played_caches(scene)
    if not simulations:
        return None
    sizes = [len(each.points(depsgraph)) if each.keeps_points else _SAMPLE for each in simulations]
    cloths = cloths_of(scene)
    reads: list[Read] = [
        Vertices(each.owner) if each in cloths and each.owner.type == "MESH" else each.sampler or CachePoints(each)
        for each in simulations
    ]

    def measure(run: Run) -> dict[str, Array]:
        rows, counts = {}, np.empty((len(run.frames), len(reads)), int)
        for index, (own, size) in enumerate(zip(reads, sizes, strict=True)):
            points = run.vertices(own.owner) if isinstance(own, Vertices) else run.arrays[own][0]
            rows[str(index)], counts[:, index] = evenly(points, size), points.shape[1]
        return {**rows, "counts": counts}

    return Probe({"subjects": [each.subject for each in simulations]}, reads=reads, measure=measure)


def evenly(points: Array, size: int) -> Singles:
    """Exactly `size` of `(..., points, 3)`, evenly spread, repeating some if there are too few."""
    if not (count := points.shape[-2]):
        return np.zeros((*points.shape[:-2], size, 3), np.float32)
    steps = np.arange(size, dtype=np.int64)  # NumPy 1 on Windows has 32 bits by default, too few for the product
    chosen = points if count == size else points[..., steps * count // max(size, 1), :]
    return chosen.astype(np.float32, copy=False)
