"""The jobs that open versions to compare them: their settings, and a ghost of one."""

import hashlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...cache_io.save_as import open_at
from ...core.arrays import Array
from ...core.errors import BadInput
from ...core.progress import Progress, Steps
from ...scene.as_rendered import as_rendered
from ...scene.shapes import read, transformed
from ...scene.simulations import playable_caches
from .ghost import Ghost, RecordGhost
from .settings import describe
from .why import Change, CompareSettings, changes

_MOST_GHOST_MB = 2000
_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT", "META")


def compare_settings(job: CompareSettings) -> Steps[list[Change]]:
    described = []
    for done, blend in enumerate((job.before, job.after)):
        yield Progress(f"Reading the settings of {blend.parent.name}", done / 2)
        scene = open_at(blend, blend, scripts=job.scripts)
        scene.frame_set(1)  # data is hashed as it stands, animated or not
        described.append(describe(scene))
    return list(changes(*described))


def record_ghost(job: RecordGhost) -> Steps[Ghost]:
    scene, version = open_at(job.blend, job.blend, scripts=job.scripts), job.blend.parent.name
    show, names, size = range(scene.frame_start, scene.frame_end + 1), {}, 0
    with as_rendered(scene):
        swarms = [each for each in playable_caches(scene) if each.subject in job.subjects and each.is_particle_system]
        for done, frame in enumerate(show):
            yield Progress(f"Playing {version}, frame {frame}", done / len(show))
            scene.frame_set(frame)
            depsgraph = bpy.context.evaluated_depsgraph_get()
            parts = [*_surfaces(depsgraph, set(job.subjects))]
            parts += [(each.points(depsgraph), np.empty((0, 3), np.int32)) for each in swarms]
            points, triangles = _joined(parts)
            name = hashlib.sha256(triangles.tobytes()).hexdigest()[:16]
            if not (shared := job.folder / f"{name}.npy").exists():
                np.save(shared, triangles)
                size += triangles.nbytes
            np.save(job.folder / f"{frame}.npy", points)
            names[frame], size = name, size + points.nbytes
            if size + points.nbytes * (len(show) - done - 1) > _MOST_GHOST_MB * 1e6:
                raise BadInput(f"The ghost would take over {_MOST_GHOST_MB:,} MB. Ask for one of selected objects.")
    if not size:
        raise BadInput(f"Nothing of {', '.join(job.subjects[:5])} is rendered in {version}, so it has no ghost.")
    return Ghost(version, job.subjects, job.folder, names)


def _surfaces(depsgraph: bpy.types.Depsgraph, subjects: set[str]) -> Iterator[tuple[Array, Array]]:
    """Of the subjects that render, and of what they instance."""
    for instance in depsgraph.object_instances:
        shown: Any = instance.object
        owner = (instance.parent if instance.is_instance else shown).original
        is_wanted = not subjects.isdisjoint((owner.name_full, shown.original.name_full))
        if is_wanted and not owner.hide_render and shown.type in _SURFACES and isinstance(shown.data, bpy.types.Mesh):
            points = transformed(read(shown.data.vertices, "co", 3), np.array(instance.matrix_world, np.float32))
            yield points, read(shown.data.loop_triangles, "vertices", 3, dtype=np.int32)


def _joined(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    starts = np.cumsum([0, *(len(points) for points, _ in parts)])
    points = np.concatenate([np.empty((0, 3)), *(points for points, _ in parts)])
    triangles = np.concatenate(
        [np.empty((0, 3), int), *(own + at for (_, own), at in zip(parts, starts, strict=False))]
    )
    return points.astype(np.float32), triangles.astype(np.int32)
