"""The points of every cache but the rigid bodies': vertices, particles, hair tips, instances, paint and smoke.

Facts: `subjects`, in the order of their arrays. Arrays: `"0"`, `"1"`... `(points, 3)`, and `counts (subjects,)`. Where
the number of points changes during the shot, an even sample of them is kept.
"""

from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...checks.replay import PointFacts
from ...core.recording import Timeline
from ..file_caches import FileCache, file_caches_of, unplayable_fluids
from ..frame_batches import Arrays, Read, Run, Vertices
from ..shapes import read, transformed, world_vertices
from ..simulations import Simulation, simulations_of
from . import Probe

_SAMPLE = 2048


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[PointFacts] | None:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    caches: list[Simulation | FileCache] = [*simulations_of(scene), *file_caches_of(scene)]
    unplayable = unplayable_fluids(scene)
    simulations = [each for each in caches if each.modifier and each.is_evaluated and each not in unplayable]
    if not simulations:
        return None
    sizes = [
        len(points_of(each, depsgraph)) if each.kind in ("cloth", "soft body", "mesh cache") else _SAMPLE
        for each in simulations
    ]
    reads: list[Read] = [
        Vertices(each.owner) if each.kind == "cloth" and each.owner.type == "MESH" else partial(_sampled, each, size)
        for each, size in zip(simulations, sizes, strict=True)
    ]

    def measure(run: Run) -> dict[str, NDArray[Any]]:
        rows, counts = {}, np.empty((len(run.frames), len(reads)), int)
        for index, (own, size) in enumerate(zip(reads, sizes, strict=True)):
            if isinstance(own, Vertices):
                vertices = run.vertices(own.owner)
                rows[str(index)], counts[:, index] = evenly(vertices, size), vertices.shape[1]
            else:
                rows[str(index)], counts[:, index : index + 1] = run.arrays[own]
        return {**rows, "counts": counts}

    return Probe({"subjects": [each.subject for each in simulations]}, reads=reads, measure=measure)


def _sampled(simulation: Simulation | FileCache, size: int, depsgraph: bpy.types.Depsgraph) -> Arrays:
    points = points_of(simulation, depsgraph)
    return evenly(points, size), np.array([len(points)])


def points_of(simulation: Simulation | FileCache, depsgraph: bpy.types.Depsgraph) -> NDArray[Any]:
    """`(points, 3)` in world space. A colour or a density counts as a place, so that it is compared in the same way."""
    evaluated = simulation.owner.evaluated_get(depsgraph)
    if simulation.kind == "particles":
        particles = evaluated.particle_systems[simulation.settings.name].particles
        born, dead = read(particles, "birth_time"), read(particles, "die_time")
        frame = depsgraph.scene_eval.frame_current_final
        return read(particles, "location", 3)[(born < frame) & (frame < dead)]
    if simulation.kind == "hair":
        # Not `co_hair`: it reads the drawn paths, which a file that has just been opened may not have.
        strands = evaluated.particle_systems[simulation.settings.name].particles
        modifier = evaluated.modifiers[simulation.modifier.name]
        chosen = (strands[row] for row in range(0, len(strands), max(len(strands) // 256, 1)))
        tips = [each.hair_keys[-1].co_object(evaluated, modifier, each) for each in chosen if each.hair_keys]
        return transformed(np.array(tips).reshape(-1, 3), np.array(evaluated.matrix_world))
    if evaluated.type == "LATTICE":
        return transformed(read(evaluated.data.points, "co_deform", 3), np.array(evaluated.matrix_world))
    if simulation.kind == "fluid" and simulation.settings.domain_type == "GAS":
        density = np.array(evaluated.modifiers[simulation.modifier.name].domain_settings.density_grid, np.float32)
        return np.repeat(density[:, None], 3, axis=1)
    if simulation.kind == "dynamic paint" and simulation.settings.surface_type == "PAINT":
        paint = evaluated.data.color_attributes.get(simulation.settings.output_name_a)
        colours = read(paint.data, "color", 4) if paint else np.empty((0, 4), np.float32)
        return np.vstack([world_vertices(evaluated), colours[:, :3] * colours[:, 3:]])
    return _geometry(evaluated) if isinstance(simulation, FileCache) else world_vertices(evaluated)


def _geometry(evaluated: bpy.types.Object) -> NDArray[Any]:
    """Nodes and imported caches give meshes, point clouds, curves and instances. An empty has only its place."""
    matrix = np.array(evaluated.matrix_world, np.float32)
    if evaluated.data is None or evaluated.type in ("CAMERA", "LIGHT", "ARMATURE"):
        return matrix[None, :3, 3]
    geometry, parts = evaluated.evaluated_geometry(), [np.empty((0, 3), np.float32)]
    for part in filter(None, (geometry.mesh, geometry.pointcloud, geometry.curves)):
        parts += [read(positions.data, "vector", 3) for positions in [part.attributes.get("position")] if positions]
    if (instances := geometry.instances_pointcloud()) and (poses := instances.attributes.get("instance_transform")):
        parts.append(read(poses.data, "value", 4, 4)[:, 3, :3])
    return transformed(np.vstack(parts), matrix)


def evenly(points: NDArray[Any], size: int) -> NDArray[np.float32]:
    """Exactly `size` of `(..., points, 3)`, evenly spread, repeating some if there are too few."""
    if not (count := points.shape[-2]):
        return np.zeros((*points.shape[:-2], size, 3), np.float32)
    steps = np.arange(size, dtype=np.int64)  # NumPy 1 on Windows has 32 bits by default, too few for the product
    chosen = points if count == size else points[..., steps * count // max(size, 1), :]
    return chosen.astype(np.float32, copy=False)
