"""The two jobs of the gate: prepare a candidate, and reopen it."""

import importlib
import pkgutil
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, TypeGuard

import bpy

from ...cache_io import provenance, state
from ...cache_io.cache_paths import carry_in
from ...cache_io.fingerprint import fingerprints
from ...cache_io.forecast import require_short_bakes
from ...cache_io.location import frames_of
from ...cache_io.names import BODIES_FILE
from ...cache_io.resimulation import Bake
from ...cache_io.save_as import open_at, save
from ...core.findings import Stage
from ...core.limits import Limits
from ...core.progress import Progress, Steps, portion
from ...core.recording import Recording
from ...scene import settings
from ...scene.as_rendered import as_rendered, fabric_bare
from ...scene.blendfile import saved_with
from ...scene.inventory import inventory
from ...scene.outside_files import written_relative
from ...scene.recorder import record
from ...scene.settings.gate import limits_of
from ...scene.simulations import RIGID_WORLD, Simulation
from .audit import Evidence, audit
from .bake_plan import plan_bakes
from .baking import bake_all
from .early_refusals import early_refusals
from .prove import SAVED, Task
from .reuse import keep_bodies, reuse
from .scene_capacity import require_capacity


def prepare(
    source: str, home: str, candidate: str, work: str, scripts: bool, tracks: list[str], task: dict[str, Any]
) -> Steps[dict[str, Any]]:
    """Open the source in the candidate's place, repair and bake it, save it, and record it as it is in memory.

    `home` is the working file's folder, and `task` a `production.gate.prove.Task`.
    """
    yield Progress("Opening the scene")
    register_settings()
    wanted, folder = Task(**task), Path(work)
    is_older_file = saved_with(Path(source)) < bpy.app.version[:2]
    relative: list[str] = []
    scene = open_at(
        Path(source),
        Path(candidate),
        scripts=scripts,
        before_moving=lambda: relative.extend(written_relative(bpy.context.scene)),
    )
    require_capacity(scene)
    require_short_bakes(scene, Path(candidate), folder / "bake-1" / Path(candidate).name)  # and in a scratch copy
    limits = limits_of(scene).over(Limits.from_json(wanted.project))
    if wanted.is_whole:
        carry_in()
    plan = plan_bakes(scene, wanted)
    if plan.baked and wanted.is_whole:
        yield Progress("Baking", 0, early_refusals(scene, limits, folder))

    prints = fingerprints(scene, plan.baked + (plan.kept if wanted.is_whole else []))
    accepted = provenance.from_json(wanted.accepted_bakes)
    caches = Path(wanted.accepted_caches)
    reused = {} if scripts else reuse(scene, plan.baked, prints, accepted, caches, linking=wanted.is_stored)
    baked = [each for each in plan.baked if each.subject not in reused]
    yield from portion(bake_all(scene, baked, folder, scripts), 0.01, 0.6)
    records = reused | {
        each.subject: provenance.record_of(scene, each, prints[each.subject], scripts) for each in baked
    }
    provenance.keep_records(scene, records)

    yield Progress("Saving the candidate", 0.6)
    save(Path(candidate))
    (folder / SAVED).touch()
    answer = {
        "limits": limits.to_json(),
        "blender": bpy.app.version_string,
        "found": inventory(scene),
        "baked": [each.subject for each in baked],
        "reused": list(reused),
        "repairs": plan.repairs,
        "fresh": plan.fresh,
        "changed": plan.changed,
        "relative": relative,
        "exported": {each.subject: frames_of(each) for each in baked if wanted.export and _has_frames(each)},
    }
    recording = yield from portion(record_exposed(scene, tracks, folder, "live", Path(home), scripts), 0.6, 0.9)
    if wanted.is_whole:
        evidence = Evidence(prints, (provenance.records_in(scene), accepted), is_older_file, wanted.resimulate)
        audits, audited = yield from portion(
            audit(scene, _sound(plan.kept, recording), evidence, limits, folder), 0.9, 1
        )
        recording.note("audits", [asdict(each) for each in audits])
        records |= audited
    bodies = keep_bodies(scene, baked, records, folder) if wanted.is_stored else None
    if RIGID_WORLD in reused:
        bodies = caches.with_name(BODIES_FILE)
    return {**answer, "recording": recording.folder, "bodies": bodies, "bakes": provenance.to_json(records)}


def reopen(candidate: str, work: str, tracks: list[str], scripts: bool) -> Steps[Path]:
    """Open the saved candidate as any user would, and record it."""
    register_settings()
    yield Progress("Reopening the saved file")
    scene = open_at(Path(candidate), Path(candidate), scripts=scripts)
    recording = yield from record_exposed(scene, tracks, Path(work), "reopened", Path(candidate).parent, scripts)
    return recording.folder


def register_settings() -> None:
    """A scene's settings can be read only through their classes."""
    for found in pkgutil.iter_modules(settings.__path__):
        module = importlib.import_module(f".{found.name}", settings.__name__)
        for cls in getattr(module, "CLASSES", ()):
            bpy.utils.register_class(cls)
        if hasattr(module, "register"):
            module.register()


def record_exposed(
    scene: bpy.types.Scene, tracks: list[str], work: Path, stage: Stage, home: Path, scripts: bool = True
) -> Steps[Recording]:
    with as_rendered(scene), fabric_bare(scene):
        played = [track for track in tracks if track != "audits"]
        own = {"caches": partial(state.attach, home=home)}
        return (yield from record(scene, played, work / stage, stage, own, is_scripted=scripts))


def _has_frames(bake: Bake) -> TypeGuard[Simulation]:
    return isinstance(bake, Simulation) and bake.kind != "rigid body"


def _sound(bakes: list[Bake], recording: Recording) -> list[Bake]:
    """Those whose files are whole. The others are refused already, and would only differ for that reason."""
    states = recording.facts("caches")["caches"] if bakes else ()
    broken = {each["subject"] for each in states if each["faults"]}
    return [each for each in bakes if each.subject not in broken]
