"""The two jobs of the gate: prepare a candidate, and reopen it."""

import json
from functools import partial
from pathlib import Path
from typing import TypeGuard

import bpy

from ...cache_io import provenance, state
from ...cache_io.cache_paths import carry_in
from ...cache_io.fingerprint import fingerprints
from ...cache_io.forecast import require_short_bakes
from ...cache_io.names import BODIES_FILE
from ...cache_io.save_as import open_at, save
from ...checks.cache_state import CACHES
from ...checks.stale_bake import AUDITS, STALE
from ...core.files import write_atomically
from ...core.findings import Stage
from ...core.progress import Progress, Steps, portion
from ...core.recording import Recording
from ...scene.as_rendered import as_rendered
from ...scene.blendfile import saved_with
from ...scene.inventory import inventory
from ...scene.outside_files import written_relative
from ...scene.probes import rendered_fabric
from ...scene.recorder import Attach, record
from ...scene.settings import register_settings
from ...scene.settings.gate import limits_in_force
from ...scene.simulations import RIGID_WORLD, Cache, Simulation
from .audit import Evidence, audit
from .bake_plan import plan_bakes
from .baking import bake_all
from .early_refusals import early_refusals
from .messages import SAVED, Prepare, Prepared, Reopen
from .reuse import keep_bodies, reuse
from .scene_capacity import require_capacity


def prepare(job: Prepare) -> Steps[Prepared]:
    yield Progress("Opening the scene")
    register_settings()
    asked, work, scripts = job.treatment, job.work, job.options.scripts
    is_older_file = saved_with(job.source) < bpy.app.version[:2]
    relative: list[str] = []
    scene = open_at(
        job.source,
        job.candidate,
        scripts=scripts,
        before_moving=lambda: relative.extend(written_relative(bpy.context.scene)),
    )
    require_capacity(scene)
    require_short_bakes(scene, job.candidate, work / "bake-1" / job.candidate.name)  # and in a scratch copy
    limits = limits_in_force(scene, job.working)
    if asked.is_whole:
        carry_in()
    plan = plan_bakes(scene, asked)
    if plan.baked and asked.is_whole:
        yield Progress("Baking", 0, early_refusals(scene, limits, work))

    prints = fingerprints(scene, plan.baked + (plan.kept if asked.is_whole else []))
    accepted = job.accepted_bakes
    reused = {} if scripts else reuse(scene, plan.baked, prints, accepted, job.accepted_caches, linking=asked.is_stored)
    baked = [each for each in plan.baked if each.subject not in reused]
    yield from portion(bake_all(scene, baked, work, scripts), 0.01, 0.6)
    records = reused | {
        each.subject: provenance.record_of(scene, each, prints[each.subject], scripts) for each in baked
    }
    provenance.keep_records(scene, records)

    yield Progress("Saving the candidate", 0.6)
    save(job.candidate)
    write_atomically(work / SAVED, json.dumps([*filter(limits.is_off, limits.severity)]))
    found = inventory(scene)
    exported = {each.subject: each.frame_files() for each in baked if asked.export and _has_frames(each)}
    recording = yield from portion(
        record_exposed(scene, job.tracks, work, "live", job.working.parent, scripts), 0.6, 0.9
    )
    if asked.is_whole and not limits.is_off(STALE.id):
        evidence = Evidence(prints, (provenance.records_in(scene), accepted), job.comparisons, is_older_file)
        auditing = audit(scene, _sound(plan.kept, recording), evidence, limits, job.options, work)
        audits, audited = yield from portion(auditing, 0.9, 1)
        recording.note(AUDITS, audits)
        records |= audited
    bodies = keep_bodies(scene, baked, records, work) if asked.is_stored else None
    return Prepared(
        recording=recording.folder,
        limits=limits,
        blender=bpy.app.version_string,
        found=found,
        repairs=plan.repairs,
        baked=[each.subject for each in baked],
        reused=list(reused),
        fresh=plan.fresh,
        changed=plan.changed,
        relative=relative,
        exported=exported,
        bakes=records,
        bodies=job.accepted_caches.with_name(BODIES_FILE) if RIGID_WORLD in reused else bodies,
    )


def reopen(job: Reopen) -> Steps[Path]:
    register_settings()
    yield Progress("Reopening the saved file")
    scene = open_at(job.blend, job.blend, scripts=job.scripts)
    recording = yield from record_exposed(
        scene, job.tracks, job.work, "reopened", job.blend.parent, job.scripts, job.figures
    )
    return recording.folder


def record_exposed(
    scene: bpy.types.Scene,
    tracks: list[str],
    work: Path,
    stage: Stage,
    home: Path,
    scripts: bool = True,
    figures: Path | None = None,
) -> Steps[Recording]:
    with as_rendered(scene):
        played = [track for track in tracks if track != "audits"]
        own: dict[str, Attach] = {"caches": partial(state.attach, home=home)}
        if figures:
            own["rendered_fabric"] = partial(rendered_fabric.attach, kept=figures)
        return (yield from record(scene, played, work / stage, stage, own, is_scripted=scripts, is_bare=True))


def _has_frames(bake: Cache) -> TypeGuard[Simulation]:
    return isinstance(bake, Simulation) and not bake.is_world


def _sound(bakes: list[Cache], recording: Recording) -> list[Cache]:
    """Those whose files are whole. The others are refused already, and would only differ for that reason."""
    states = recording.facts(CACHES)["caches"] if bakes else ()
    broken = {each.subject for each in states if each.faults}
    return [each for each in bakes if each.subject not in broken]
