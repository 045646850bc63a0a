"""Take frames from the accepted version, where nothing that they depend on has changed."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import bpy

from ...cache_io import baking
from ...cache_io.fingerprint import Fingerprint
from ...cache_io.folders import link_or_copy
from ...cache_io.location import folder_of, name_of
from ...cache_io.names import frames_in
from ...cache_io.provenance import Record, hash_frames
from ...cache_io.resimulation import Bake
from ...scene.simulations import Simulation


def reuse(
    scene: bpy.types.Scene,
    wanted: Sequence[Bake],
    fingerprints: Mapping[str, Fingerprint],
    records: Mapping[str, Record],
    folder: Path,
) -> dict[str, Record]:
    """Adopt what can be had from the cache `folder`, whose bakes `records` describe. Returns the records of those."""
    available, found = frames_in(folder) if records else {}, {}
    for simulation in (
        each for each in wanted if isinstance(each, Simulation) and each.modifier and each.subject in records
    ):
        record, frames = records[simulation.subject], available.get(name_of(simulation))
        fits = record.inputs == fingerprints[simulation.subject].inputs and record.blender == bpy.app.version_string
        if fits and record.is_reusable and frames and hash_frames(frames) == record.outcome:
            found[simulation] = frames

    def bring_frames() -> None:
        for simulation, frames in found.items():
            baking.delete_frames(simulation)
            own, name = folder_of(simulation), name_of(simulation)
            own.mkdir(exist_ok=True)
            for frame, path in frames.items():
                link_or_copy(path, own / name.of(frame))

    if found:
        baking.adopt(scene, list(found), bring_frames)
    return {simulation.subject: records[simulation.subject] for simulation in found}
