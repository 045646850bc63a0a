"""Where a bake came from: make its record, and keep that in the scene."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import bpy

from ..core.hashing import hash_files
from ..scene.as_rendered import as_rendered
from ..scene.simulations import Cache
from ..scene.temporary import frame_restored
from .bake_record import Record, from_json, to_json
from .fingerprint import Fingerprint

_PROPERTY = "stagecheck_bakes"


def record_of(scene: bpy.types.Scene, bake: Cache, fingerprint: Fingerprint, scripts: bool) -> Record:
    """For a bake that has just been made. One that scripts may have shaped can never stand in for a new one."""
    is_reusable = fingerprint.is_complete and not scripts
    return Record(fingerprint.inputs, outcome_of(scene, bake), bpy.app.version_string, is_reusable=is_reusable)


def outcome_of(scene: bpy.types.Scene, bake: Cache) -> str:
    def play(frames: Iterable[int]) -> Iterator[bpy.types.Depsgraph]:
        with frame_restored(scene), as_rendered(scene):
            for frame in frames:
                scene.frame_set(frame)
                yield bpy.context.evaluated_depsgraph_get()

    return bake.outcome(play)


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
