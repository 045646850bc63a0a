"""Take frames from the accepted version, where nothing that they depend on has changed."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import bpy

from ...cache_io import baking, bodies
from ...cache_io.fingerprint import Fingerprint
from ...cache_io.folders import link_or_copy
from ...cache_io.location import folder_of, name_of
from ...cache_io.names import BODIES_FILE, frames_in
from ...cache_io.provenance import Record, hash_frames, outcome_of
from ...cache_io.resimulation import Bake
from ...cache_io.state import frames_in_memory
from ...scene.simulations import Simulation


def reuse(
    scene: bpy.types.Scene,
    wanted: Sequence[Bake],
    fingerprints: Mapping[str, Fingerprint],
    records: Mapping[str, Record],
    folder: Path,
) -> dict[str, Record]:
    """Adopt what can be had from the cache `folder`, whose bakes `records` describe. Returns the records of those."""
    fitting = {
        each: record
        for each in wanted
        if isinstance(each, Simulation) and (record := records.get(each.subject)) and record.is_reusable
        if record.inputs == fingerprints[each.subject].inputs and record.blender == bpy.app.version_string
    }
    taken = _take_frames(scene, {each: record for each, record in fitting.items() if each.modifier}, folder)
    for world in filter(bodies.can_keep, fitting):
        is_loaded = bodies.load(scene, world, folder.with_name(BODIES_FILE))
        if is_loaded and outcome_of(scene, world) == fitting[world].outcome:
            taken.append(world)
    return {each.subject: record for each, record in fitting.items() if each in taken}


def keep_bodies(scene: bpy.types.Scene, made: Sequence[Bake], records: Mapping[str, Record], work: Path) -> Path | None:
    """Write a new rigid-body bake to a file, for the next commit to reuse. Call it last: it can spoil the open bake."""
    for world in (each for each in made if isinstance(each, Simulation) and bodies.can_keep(each)):
        if (record := records[world.subject]).is_reusable:
            held = frames_in_memory(world)
            bodies.write(world, work / BODIES_FILE)
            if (frames_in_memory(world), outcome_of(scene, world)) == (held, record.outcome):  # as read back
                return work / BODIES_FILE
    return None


def _take_frames(scene: bpy.types.Scene, fitting: Mapping[Simulation, Record], folder: Path) -> list[Simulation]:
    available = frames_in(folder) if fitting else {}
    found = {
        simulation: frames
        for simulation, record in fitting.items()
        if (frames := available.get(name_of(simulation))) and hash_frames(frames) == record.outcome
    }

    def bring_frames() -> None:
        for simulation, frames in found.items():
            baking.delete_frames(simulation)
            own, name = folder_of(simulation), name_of(simulation)
            own.mkdir(exist_ok=True)
            for frame, path in frames.items():
                link_or_copy(path, own / name.of(frame))

    if found:
        baking.adopt(scene, list(found), bring_frames)
    return list(found)
