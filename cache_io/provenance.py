"""Where a bake came from: make its record, and keep that in the scene."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import bpy

from ..core.hashing import hash_files
from ..core.litter import is_litter
from ..scene.as_rendered import as_rendered
from ..scene.file_caches import FileCache
from ..scene.probes.points import points_of
from ..scene.recorder import frame_restored
from ..scene.shapes import matrices
from ..scene.simulations import Simulation, scene_frames
from .bake_record import Record, from_json, to_json
from .digests import digest
from .fingerprint import Fingerprint
from .location import frames_of, is_on_disk

_PROPERTY = "stagecheck_bakes"


def record_of(scene: bpy.types.Scene, bake: Simulation | FileCache, fingerprint: Fingerprint, scripts: bool) -> Record:
    """For a bake that has just been made. One that scripts may have shaped can never stand in for a new one."""
    is_reusable = fingerprint.is_complete and not scripts
    return Record(fingerprint.inputs, outcome_of(scene, bake), bpy.app.version_string, is_reusable=is_reusable)


def outcome_of(scene: bpy.types.Scene, simulation: Simulation | FileCache) -> str:
    """A hash of the bake's files. Where it is in memory, what it plays on a few frames stands in."""
    if isinstance(simulation, FileCache):
        files = simulation.path.rglob("*") if simulation.path else ()
        return hash_files(sorted(path for path in files if path.is_file() and not is_litter(path.name)))
    if is_on_disk(simulation):
        return hash_frames(frames_of(simulation))
    poses = hashlib.sha256()
    frames = scene_frames(scene, simulation.cache.frame_start, simulation.cache.frame_end)
    with frame_restored(scene), as_rendered(scene):
        for frame in (*frames[:: max(len(frames) // 8, 1)], frames[-1]):
            scene.frame_set(frame)
            if simulation.kind == "rigid body":
                poses.update(matrices(simulation.settings.collection.all_objects).tobytes())
            else:
                poses.update(points_of(simulation, bpy.context.evaluated_depsgraph_get()).tobytes())
    if simulation.kind == "rigid body":  # in another order, the bodies play each other's frames
        return f"{poses.hexdigest()} {digest([each.name_full for each in simulation.settings.collection.all_objects])}"
    return poses.hexdigest()


def hash_frames(frames: Mapping[int, Path]) -> str:
    return hash_files(frames[frame] for frame in sorted(frames))


def records_in(scene: bpy.types.Scene) -> dict[str, Record]:
    """Records that cannot be read count as none: the bakes are then simulated again and compared."""
    try:
        return from_json(json.loads(scene.get(_PROPERTY, "{}")))
    except (ValueError, TypeError):
        return {}


def keep_records(scene: bpy.types.Scene, records: Mapping[str, Record]) -> None:
    if records:
        scene[_PROPERTY] = json.dumps(to_json({**records_in(scene), **records}))
