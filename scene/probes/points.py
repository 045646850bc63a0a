"""The points of every cache but the rigid bodies': vertices, particles, hair tips, instances, paint and smoke.

Facts: `subjects`, in the order of their arrays. Arrays: `"0"`, `"1"`... `(points, 3)`, and `counts (subjects,)`. Where
the number of points changes during the shot, an even sample of them is kept.
"""

from functools import partial
from pathlib import Path

import bpy
import numpy as np

from ...checks.replay import PointFacts
from ...core.arrays import Array, Singles
from ...core.recording import Timeline
from ..frame_batches import Arrays, Read, Run, Vertices
from ..simulations import Cache, caches_of, cloths_of
from . import Probe

_SAMPLE = 2048


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[PointFacts] | None:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    simulations = [each for each in caches_of(scene) if each.modifier and each.is_evaluated and each.can_play]
    if not simulations:
        return None
    sizes = [len(each.points(depsgraph)) if each.keeps_points else _SAMPLE for each in simulations]
    cloths = cloths_of(scene)
    reads: list[Read] = [
        Vertices(each.owner) if each in cloths and each.owner.type == "MESH" else partial(_sampled, each, size)
        for each, size in zip(simulations, sizes, strict=True)
    ]

    def measure(run: Run) -> dict[str, Array]:
        rows, counts = {}, np.empty((len(run.frames), len(reads)), int)
        for index, (own, size) in enumerate(zip(reads, sizes, strict=True)):
            if isinstance(own, Vertices):
                vertices = run.vertices(own.owner)
                rows[str(index)], counts[:, index] = evenly(vertices, size), vertices.shape[1]
            else:
                rows[str(index)], counts[:, index : index + 1] = run.arrays[own]
        return {**rows, "counts": counts}

    return Probe({"subjects": [each.subject for each in simulations]}, reads=reads, measure=measure)


def _sampled(simulation: Cache, size: int, depsgraph: bpy.types.Depsgraph) -> Arrays:
    points = simulation.points(depsgraph)
    return evenly(points, size), np.array([len(points)])


def evenly(points: Array, size: int) -> Singles:
    """Exactly `size` of `(..., points, 3)`, evenly spread, repeating some if there are too few."""
    if not (count := points.shape[-2]):
        return np.zeros((*points.shape[:-2], size, 3), np.float32)
    steps = np.arange(size, dtype=np.int64)  # NumPy 1 on Windows has 32 bits by default, too few for the product
    chosen = points if count == size else points[..., steps * count // max(size, 1), :]
    return chosen.astype(np.float32, copy=False)
