"""The two jobs of the gate: prepare a candidate, and reopen it."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeGuard

import bpy

from ...cache_io import provenance, state
from ...cache_io.cache_paths import carry_in
from ...cache_io.fingerprint import fingerprints
from ...cache_io.forecast import require_short_bakes
from ...cache_io.names import cache_folder
from ...cache_io.save_as import open_at, save
from ...checks.cache_state import CACHES
from ...checks.stale_bake import AUDITS, STALE
from ...core.files import write_atomically
from ...core.findings import Stage
from ...core.limits import Limits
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
from ...scene.simulations import Cache, Simulation
from . import comparisons
from .audit import Evidence, audit
from .bake_plan import plan_bakes
from .baking import bake_all
from .earlier_bakes import EarlierBakes
from .early_refusals import early_refusals
from .messages import SAVED, BakeOrder, Prepare, Prepared, Reopen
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
    # A reused bake is linked to the stored files, which an open scene must never adopt.
    trusted = job.stored_bakes if asked.is_whole and not asked.export and not job.options.resimulate else []
    reused, bodies = reuse(scene, plan.baked, prints, [] if scripts else trusted, linking=asked.is_stored)
    baked = [each for each in plan.baked if each.subject not in reused]
    order = _bake_order(scene, job, limits)
    made = yield from portion(bake_all(scene, baked, work, order), 0.01, 0.6)
    records = dict(reused)
    for each in baked:
        record = provenance.record_of(scene, each, prints[each.subject], scripts)
        records[each.subject] = replace(record, frame_inputs=made.frame_inputs.get(each.subject, ""))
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
        known = provenance.records_in(scene), *(each.records for each in trusted)
        evidence = Evidence(prints, known, job.comparisons, is_older_file, job.shelf)
        auditing = audit(scene, _sound(plan.kept, recording), evidence, limits, job.options, work)
        audits, audited = yield from portion(auditing, 0.9, 1)
        recording.note(AUDITS, audits)
        records |= audited
    if asked.is_stored and not bodies:
        bodies = keep_bodies(scene, baked, records, work)
    return Prepared(
        recording=recording.folder,
        limits=limits,
        blender=bpy.app.version_string,
        found=found,
        repairs=plan.repairs,
        baked=[each.subject for each in baked],
        reused=list(reused),
        kept=made.kept,
        fresh=plan.fresh,
        changed=plan.changed,
        relative=relative,
        exported=exported,
        bakes=records,
        bodies=bodies,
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


def _bake_order(scene: bpy.types.Scene, job: Prepare, limits: Limits) -> BakeOrder:
    known = provenance.records_in(scene), comparisons.recall(job.comparisons)
    earlier = [
        *job.stored_bakes,
        *(EarlierBakes("the working cache", each, cache_folder(job.working)) for each in known),
    ]
    return BakeOrder(earlier, job.shelf, limits, job.options.scripts, job.options.resimulate, job.options.strict)


def _has_frames(bake: Cache) -> TypeGuard[Simulation]:
    return isinstance(bake, Simulation) and not bake.is_world


def _sound(bakes: list[Cache], recording: Recording) -> list[Cache]:
    """Those whose files are whole. The others are refused already, and would only differ for that reason."""
    states = recording.facts(CACHES)["caches"] if bakes else ()
    broken = {each.subject for each in states if each.faults}
    return [each for each in bakes if each.subject not in broken]
