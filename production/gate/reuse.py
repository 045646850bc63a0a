"""Take frames from a stored version or a refused candidate, where nothing that they depend on has changed."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import bpy

from ...cache_io import baking, bodies
from ...cache_io.bake_record import Record
from ...cache_io.fingerprint import Fingerprint
from ...cache_io.folders import copy_file, link_or_copy
from ...cache_io.names import BODIES_FILE, frames_in
from ...cache_io.provenance import hash_frames, outcome_of
from ...scene.as_rendered import modifiers_from
from ...scene.dependencies import Dependencies
from ...scene.simulations import RIGID_WORLD, Cache, Simulation, simulations_of
from .earlier_bakes import EarlierBakes


def reuse(
    scene: bpy.types.Scene,
    wanted: Sequence[Cache],
    fingerprints: Mapping[str, Fingerprint],
    stored: Sequence[EarlierBakes],
    *,
    linking: bool,
) -> tuple[dict[str, Record], Path | None]:
    """Adopt the whole bakes that can be had. Returns their records, and the file that the rigid bodies came from."""
    reused: dict[str, Record] = {}
    bodies_file = None
    for earlier in stored:
        left = [each for each in wanted if each.subject not in reused]
        found = _reuse_from(scene, left, fingerprints, earlier.records, earlier.folder, linking=linking)
        bodies_file = earlier.folder.with_name(BODIES_FILE) if RIGID_WORLD in found else bodies_file
        reused |= found
    return reused, bodies_file


def _reuse_from(
    scene: bpy.types.Scene,
    wanted: Sequence[Cache],
    fingerprints: Mapping[str, Fingerprint],
    records: Mapping[str, Record],
    folder: Path,
    *,
    linking: bool,
) -> dict[str, Record]:
    """Adopt what can be had from the cache `folder`, whose bakes `records` describe. Returns the records of those.

    `linking` is for a new version only: a link is as read-only as the version's own file.
    """
    fitting = {
        each: record
        for each in wanted
        if isinstance(each, Simulation) and (record := records.get(each.subject)) and record.is_reusable
        if fingerprints[each.subject] == Fingerprint(dict(record.inputs), is_complete=True)
        if record.blender == bpy.app.version_string
    }
    if not fitting:
        return {}
    loaded = [each for each in fitting if bodies.can_keep(each) and _load_bodies(scene, each, fitting[each], folder)]
    available = frames_in(folder)
    found = {
        each: frames
        for each, record in fitting.items()
        if each.modifier and (frames := available.get(each.frame_name)) and hash_frames(frames) == record.outcome
    }
    sound = _with_sound_inputs(scene, [*loaded, *found], wanted, records)
    _take_frames(scene, {each: frames for each, frames in found.items() if each in sound}, linking)
    return {each.subject: record for each, record in fitting.items() if each in sound}


def keep_bodies(
    scene: bpy.types.Scene, made: Sequence[Cache], records: Mapping[str, Record], work: Path
) -> Path | None:
    """Write a new rigid-body bake to a file, for the next commit to reuse. Call it last: it can spoil the open bake."""
    for world in (each for each in made if isinstance(each, Simulation) and bodies.can_keep(each)):
        if (record := records[world.subject]).is_reusable:
            held = world.frames_in_memory()
            bodies.write(world, work / BODIES_FILE)
            if (world.frames_in_memory(), outcome_of(scene, world)) == (held, record.outcome):  # as read back
                return work / BODIES_FILE
    return None


def _load_bodies(scene: bpy.types.Scene, world: Simulation, record: Record, folder: Path) -> bool:
    return bodies.load(scene, world, folder.with_name(BODIES_FILE)) and outcome_of(scene, world) == record.outcome


def _with_sound_inputs(
    scene: bpy.types.Scene, found: list[Simulation], wanted: Sequence[Cache], records: Mapping[str, Record]
) -> list[Simulation]:
    """Those that read no simulation which now plays, or may come to play, other frames than it did for them."""
    dependencies, others = Dependencies(scene), [each for each in simulations_of(scene) if each not in found]
    inputs = {each: dependencies.inputs([each.owner]) for each in found}

    @cache
    def plays_as_before(other: Simulation) -> bool:
        record = records.get(other.subject)
        return other not in wanted and record is not None and record.has_outcome(outcome_of(scene, other))

    def reads(simulation: Simulation, other: Simulation) -> bool:
        is_later = other.owner == simulation.owner and other.modifier in modifiers_from(simulation)
        return other.owner in inputs[simulation] and not is_later

    return [each for each in found if all(plays_as_before(other) for other in others if reads(each, other))]


def _take_frames(scene: bpy.types.Scene, found: Mapping[Simulation, Mapping[int, Path]], linking: bool) -> None:
    def bring_frames() -> None:
        for simulation, frames in found.items():
            baking.delete_frames(simulation)
            own, name = simulation.folder, simulation.frame_name
            own.mkdir(exist_ok=True)
            for frame, path in frames.items():
                (link_or_copy if linking else copy_file)(path, own / name.of(frame))

    if found:
        baking.adopt(scene, list(found), bring_frames)
