"""Where a bake came from: make its record, and keep that in the scene."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from ..core.hashing import hash_files
from ..scene.as_rendered import as_rendered, only
from ..scene.dependencies import Dependencies
from ..scene.simulations import Cache, Simulation
from ..scene.temporary import frame_restored
from .bake_record import Record, from_json, to_json
from .fingerprint import Fingerprint

_PROPERTY = "stagecheck_bakes"


def record_of(scene: bpy.types.Scene, bake: Cache, fingerprint: Fingerprint, scripts: bool) -> Record:
    """For a bake that has just been made. One that scripts may have shaped can never stand in for a new one."""
    found = record_as_found(scene, bake, fingerprint, scripts)
    return replace(found, is_own=True, is_reusable=fingerprint.is_complete and not scripts)


def record_as_found(scene: bpy.types.Scene, bake: Cache, fingerprint: Fingerprint, scripts: bool) -> Record:
    """A record that vouches for nothing yet."""
    poses = _poses(scene, bake, alone=not scripts) if isinstance(bake, Simulation) and not bake.is_on_disk else ""
    return Record(fingerprint.inputs, outcome_of(scene, bake), bpy.app.version_string, poses=poses)


def outcome_of(scene: bpy.types.Scene, bake: Cache) -> str:
    return bake.outcome(partial(_play, scene))


def _poses(scene: bpy.types.Scene, bake: Simulation, alone: bool) -> str:
    needed = Dependencies(scene).inputs([bake.owner]) if alone else set(scene.objects)
    needed |= {each for each in scene.objects if each.instance_type == "COLLECTION"}
    poses = hashlib.sha256()
    for depsgraph in _play(scene, bake.frames(scene), needed):
        poses.update(bake.pose(depsgraph).tobytes())
    return poses.hexdigest()


def _play(
    scene: bpy.types.Scene, frames: Iterable[int], needed: Collection[Any] | None = None
) -> Iterator[bpy.types.Depsgraph]:
    with frame_restored(scene), as_rendered(scene), only(scene, needed or set(scene.objects)):
        for frame in frames:
            scene.frame_set(frame)
            yield bpy.context.evaluated_depsgraph_get()


def hash_frames(frames: Mapping[int, Path]) -> str:
    return hash_files(frames[frame] for frame in sorted(frames))


def records_in(scene: bpy.types.Scene) -> dict[str, Record]:
    """Records that cannot be read count as none: the bakes are then simulated again and compared."""
    try:
        return from_json(json.loads(scene.get(_PROPERTY, "{}")))
    except (ValueError, LookupError, TypeError):
        return {}


def keep_records(scene: bpy.types.Scene, records: Mapping[str, Record]) -> None:
    if records:
        scene[_PROPERTY] = json.dumps(to_json({**records_in(scene), **records}))
