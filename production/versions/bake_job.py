"""The job that lists the bakes of a stored scene, for an open scene to take over."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import bpy

from ...cache_io import bodies, provenance
from ...cache_io.bake_record import Records
from ...cache_io.kinds.file_cache import FolderBake
from ...cache_io.names import BODIES_FILE
from ...cache_io.save_as import open_at, save
from ...checks import replay
from ...core.progress import Progress, Steps, portion
from ...scene.as_rendered import as_rendered
from ...scene.recorder import record
from ...scene.simulations import Cache, Simulation, caches_of
from ..workers.job import Job


@dataclass(frozen=True)
class StoredBake:
    """A point cache has `frames`, the rigid bodies one `file`, and any other kind a `folder` with its `switches`."""

    shape: str  # of what it was baked for
    outcome: str
    span: tuple[int, int] | None
    frames: Mapping[int, Path]
    file: Path | None
    folder: Path | None
    switches: Mapping[str, int]


@dataclass(frozen=True)
class StoredBakes:
    bakes: Mapping[str, StoredBake]  # by subject
    records: Records
    recording: Path | None


@dataclass(frozen=True)
class ListBakes(Job[StoredBakes], function=".bake_job:list_bakes"):
    """The stored scene is only read. With `is_played`, its playback is recorded too."""

    blend: Path
    work: Path
    is_played: bool
    scripts: bool


def list_bakes(job: ListBakes) -> Steps[StoredBakes]:
    yield Progress("Opening the stored scene")
    scene, recording = open_at(job.blend, job.blend, scripts=job.scripts), None
    if job.is_played:
        with as_rendered(scene):
            recording = yield from portion(record(scene, replay.TRACKS, job.work / "judged", is_bare=True), 0, 0.9)
    baked = [each for each in own_bakes(scene) if each.is_baked]
    bakes = {each.subject: _stored(scene, each, job.work) for each in baked}
    for world in (each for each in baked if isinstance(each, Simulation) and bodies.can_keep(each)):
        save(job.work / job.blend.name)  # Blender writes the bodies' frames beside the open file
        bodies.write(world, job.work / BODIES_FILE)
    return StoredBakes(bakes, provenance.records_in(scene), recording.folder if recording else None)


def own_bakes(scene: bpy.types.Scene) -> list[Cache]:
    """The caches that this file bakes itself."""
    with as_rendered(scene):
        found = [each for each in caches_of(scene) if each.can_bake and each.is_evaluated]
    return [each for each in found if not (isinstance(each, Simulation) and each.cache.use_external)]


def shape_of(bake: Cache) -> str:
    """A bake plays only on a simulation that has the same."""
    if not isinstance(bake, Simulation):
        return bake.kind
    members = [each.name_full for each in bake.settings.collection.all_objects] if bake.is_world else bake.size()
    return f"{bake.kind} {members}"


def _stored(scene: bpy.types.Scene, bake: Cache, work: Path) -> StoredBake:
    shape, outcome = shape_of(bake), provenance.outcome_of(scene, bake)
    if isinstance(bake, FolderBake):
        return StoredBake(shape, outcome, None, {}, None, bake.path, bake.switches())
    assert isinstance(bake, Simulation)
    frames = {} if bake.is_world else bake.frame_files()
    return StoredBake(
        shape, outcome, bake.span, frames, work / BODIES_FILE if bodies.can_keep(bake) else None, None, {}
    )
