"""Load a stored scene's bakes into the open one, which then plays the very frames that were judged.

This runs in the artist's Blender. The frames are copies, so freeing them or baking over them never reaches the store.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import bpy

from ...cache_io import baking, bodies, provenance
from ...cache_io.folders import copy_file, copy_tree
from ...cache_io.forecast import require_short_bakes
from ...cache_io.kinds.file_cache import FolderBake
from ...checks import replay
from ...checks.replay_limit import REPLAY
from ...core.findings import Finding, Report
from ...core.progress import Progress, Steps, portion, to_the_end
from ...core.recording import Recording
from ...core.scratch import claimed, scratch
from ...scene.held_frame import insert_held_frame
from ...scene.session import record_session
from ...scene.settings.gate import limits_in_force
from ...scene.simulations import Cache, Simulation, objects_of
from ...scene.temporary import frame_restored
from ..gate.open_scene import OpenScene, adopt_bakes
from ..gate.options import Options
from ..store.swap import replacement
from ..workers.launch import run_job
from .bake_job import ListBakes, StoredBake, StoredBakes, own_bakes, shape_of

_CHANGED = "The scene has changed since. Restore that version to see it whole, or bake again."


def load_bakes(blend: Path, options: Options, before_change: Callable[[], object] = lambda: None) -> Steps[Report]:
    """Load every bake that fits, and then compare what it plays here with the stored scene, on every frame."""
    working = OpenScene.now().path
    with scratch() as work:
        listing = run_job(ListBakes(blend, work, True, options.scripts), work / "logs", options.allowance)
        stored = yield from portion(listing, 0, 0.5)
        scene = bpy.context.scene
        yield Progress("Reading the open scene", 0.5, holds_scene=True)
        fitting = _fitting(scene, stored)
        wanted = [each for each in fitting if not _has_already(scene, each, stored.bakes[each.subject])]
        yield from portion(_take_over(scene, wanted, stored, before_change), 0.5, 0.6)
        findings = [_unfit(subject) for subject in sorted(stored.bakes.keys() - {each.subject for each in fitting})]
        if fitting and stored.recording:
            comparing = _compared(scene, working, fitting, Recording(stored.recording), work)
            findings += yield from portion(to_the_end(comparing), 0.6, 1)
    return Report(tuple(findings), details={"loaded": [each.subject for each in fitting]})


def load_into(
    blend: Path, wanted: Callable[[Cache], bool], options: Options, before_change: Callable[[], object]
) -> Steps[None]:
    """Load some of the bakes, and play nothing. It is for a scene that is known to be the stored one."""
    with scratch() as work:
        listing = run_job(ListBakes(blend, work, False, options.scripts), work / "logs", options.allowance)
        stored = yield from portion(listing, 0, 0.7)
        scene = bpy.context.scene
        yield from portion(_take_over(scene, [*filter(wanted, _fitting(scene, stored))], stored, before_change), 0.7, 1)


def _fitting(scene: bpy.types.Scene, stored: StoredBakes) -> list[Cache]:
    shapes = {subject: bake.shape for subject, bake in stored.bakes.items()}
    return [each for each in own_bakes(scene) if shapes.get(each.subject) == shape_of(each)]


def _has_already(scene: bpy.types.Scene, bake: Cache, stored: StoredBake) -> bool:
    return bake.is_baked and provenance.outcome_of(scene, bake) == stored.outcome


def _take_over(
    scene: bpy.types.Scene, bakes: list[Cache], stored: StoredBakes, before_change: Callable[[], object]
) -> Steps[None]:
    """The copies wait on the scene's own disk, so that the scene changes in one short step that no cancel splits."""
    if not bakes:
        return
    working = OpenScene.now().path
    with replacement(working) as new, claimed(working.parent, ".stagecheck-bake-") as waiting:
        require_short_bakes(scene, new)
        copies = {}
        for done, bake in enumerate(bakes):
            copying = _copied(stored.bakes[bake.subject], waiting / str(done), f"Copying the bake of {bake.subject}")
            copies[bake] = yield from portion(copying, done / len(bakes), (done + 1) / len(bakes))
        before_change()
        yield from to_the_end(_adopted(scene, working, new, copies))
    subjects = stored.records.keys() & {each.subject for each in bakes}
    provenance.keep_records(scene, {subject: stored.records[subject] for subject in subjects})


def _copied(bake: StoredBake, folder: Path, label: str) -> Steps[StoredBake]:
    folder.mkdir()
    for done, path in enumerate(bake.frames.values()):
        yield Progress(label, done / len(bake.frames), holds_scene=True)
        copy_file(path, folder / path.name)
    if bake.folder:
        yield Progress(label, holds_scene=True)
        copy_tree(bake.folder, folder)
    return replace(bake, frames={frame: folder / path.name for frame, path in bake.frames.items()}, folder=folder)


def _adopted(scene: bpy.types.Scene, working: Path, new: Path, copies: Mapping[Cache, StoredBake]) -> Steps[None]:
    simulations = {each: copy for each, copy in copies.items() if isinstance(each, Simulation)}
    for simulation, copy in simulations.items():
        _give_span(scene, simulation, copy)
    frames = {each.subject: copy.frames for each, copy in simulations.items() if not each.is_world}
    yield from adopt_bakes(scene, working, new, frames, world=False)
    for bake, copy in copies.items():
        if isinstance(bake, FolderBake) and copy.folder:
            with frame_restored(scene):
                bake.adopt(copy.folder, copy.switches)
    for world, copy in simulations.items():
        if world.is_world and not (copy.file and bodies.load(scene, world, copy.file)):
            yield from baking.bake(scene, [world])  # one that starts before frame 0 survives no file
    scene.frame_set(scene.frame_current)


def _give_span(scene: bpy.types.Scene, simulation: Simulation, stored: StoredBake) -> None:
    """A commit with Repair may have lengthened the cache, or inserted the held frame."""
    assert stored.span
    first, last = stored.span
    if simulation.is_world or simulation.span != stored.span:
        baking.free(simulation)
    if simulation.is_world and first < simulation.span[0]:
        insert_held_frame(scene)
    if simulation.has_own_range and simulation.span != stored.span:
        simulation.cache.frame_start = first
        simulation.end_at(last)


def _compared(
    scene: bpy.types.Scene, working: Path, bakes: list[Cache], judged: Recording, work: Path
) -> Steps[list[Finding]]:
    played, unseen = yield from record_session(scene, work / "session")
    if played.timeline.show != judged.timeline.show:
        cause = "The scene's frame range has changed since, so the loaded bake was not compared with the judged one."
        return [Finding(REPLAY.id, "not_measured", "Scene", cause=cause)]
    objects, limits = objects_of(scene), limits_in_force(scene, working)
    subjects = {subject for each in bakes for subject in each.subjects(objects)}
    apart = {name: each for name, each in replay.differences(played, judged, unseen).items() if name in subjects}
    return list(_as_warnings(replay.findings_of([apart], judged, limits, "when it was judged", _CHANGED)))


def _as_warnings(findings: Iterator[Finding]) -> Iterator[Finding]:
    return (replace(each, status="warning") if each.status == "refused" else each for each in findings)


def _unfit(subject: str) -> Finding:
    cause = f"The bake of {subject} was not loaded: that simulation is gone, or has other points or bodies now."
    return Finding("cache_state", "warning", subject, cause=cause, fix=_CHANGED)
