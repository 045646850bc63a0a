"""The jobs of a solve. Each runs in a Blender of its own; `messages.py` says what they are asked."""

import time

import bpy
import numpy as np

from ...cache_io.save_as import open_at, save
from ...checks.footing import figures
from ...checks.footing.brief import Brief, Refused
from ...checks.footing.judge import findings_of, judge
from ...checks.footing.performance import Performance
from ...checks.footing.phases import runs
from ...core.files import sha256, write_atomically
from ...core.findings import Finding, Report
from ...core.limits import Limits
from ...core.messages import unstructure
from ...core.progress import Steps, portion
from ...scene.footing.accepted import keep_accepted
from ...scene.footing.baking import bake_layer
from ...scene.footing.layer import remove_layer
from ...scene.footing.members import find_rig
from ...scene.footing.playback import record_performance
from ...scene.footing.shot import Reading, opened_shot
from ...scene.settings import register_settings
from ...scene.settings.gate import limits_in_force
from .acceptance import acceptance_of
from .briefing import doubts_about
from .evidence import Evidence
from .film import render_comparison
from .messages import BakeMove, FilmMoves, Found, Proposed, ReadCharacter, Rendered, ReopenMove, Searched, SearchMove
from .plots import plot_clearance, plot_speed
from .protocol import seal, unseal
from .request import Request
from .saved_settings import completed

# The search is imported where it is used: SciPy's optimiser takes long to load, and `reopen` needs none of it.


def read(job: ReadCharacter) -> Steps[tuple[Found | None, tuple[Finding, ...]]]:
    from ...scene.footing.reading import read_rig
    from .search import Search

    register_settings()
    scene = open_at(job.blend, job.candidate, scripts=job.scripts)
    request = completed(job.request, scene)
    try:
        with read_rig(_unmoved(scene, request), request.choices) as reading:
            measured = yield from Search.measure_source(reading, request)
    except Refused as refusal:
        return None, (refusal.finding,)
    return _found(reading, measured.problem.brief), ()


def search(job: SearchMove) -> Steps[Searched]:
    register_settings()
    digest = sha256(job.blend)
    scene = open_at(job.blend, job.candidate, scripts=job.scripts)
    limits = limits_in_force(scene, job.working)
    searched = yield from search_scene(scene, job.request, Evidence(job.evidence), digest, limits)
    if not Report(searched.findings).refusals:
        save(job.candidate)
    return searched


def search_scene(
    scene: bpy.types.Scene, request: Request, evidence: Evidence, source_sha256: str, in_force: Limits
) -> Steps[Searched]:
    from ...scene.footing.reading import read_rig
    from .search import Search

    started, attempts = time.process_time(), {}
    request = completed(request, scene)
    try:
        with read_rig(_unmoved(scene, request), request.choices) as reading:
            work = yield from portion(Search.measure_source(reading, request, in_force), 0, 0.3)
            brief, source = work.problem.brief, work.problem.source
            source.save(evidence.source)
            digest = seal(evidence, request, reading, work.problem, source_sha256)
            marks = np.linspace(0.3, 1, len(request.methods) + 1)
            for method, start, end in zip(request.methods, marks, marks[1:], strict=False):
                attempts[method] = yield from portion(work.run(method, evidence, digest), start, end)
            if (chosen := attempts[request.method]).passed and chosen.result:
                accepted = acceptance_of(request, reading, brief, chosen.result)
                evidence.write("accepted", unstructure(accepted))
                keep_accepted(scene.objects[brief.rig], accepted)
    except Refused as refusal:
        return Searched((refusal.finding,), source_sha256)
    if results := {method: attempt.result for method, attempt in attempts.items() if attempt.result}:
        write_atomically(evidence.folder / "clearance.svg", plot_clearance(brief, source, results))
        write_atomically(evidence.folder / "speed.svg", plot_speed(brief, source, results))
    proposed = Proposed(
        **vars(_found(reading, brief)),
        protocol_sha256=digest,
        method=request.method,
        proposal=attempts[request.method].proposal,
        methods={method: attempt.row for method, attempt in attempts.items()},
        limits=brief.limits,
        search_cpu_seconds=time.process_time() - started,
    )
    return Searched((*doubts_about(brief), *attempts[request.method].findings), source_sha256, proposed, request.render)


def reopen(job: ReopenMove) -> Steps[tuple[Finding, ...]]:
    evidence = Evidence(job.evidence)
    brief, character, marks, headroom = unseal(evidence, job.proposed.protocol_sha256)
    scene = open_at(job.candidate, job.candidate, scripts=job.scripts)
    try:
        with opened_shot(scene, character.members, character.terrain) as shot:
            shot.headroom = headroom
            result = yield from record_performance(Reading(shot, character, marks), "Judging the saved result")
    except Refused as refusal:
        return (refusal.finding,)
    verdict = judge(brief, Performance.load(evidence.source), result, "reopened")
    replay = figures.replay(brief, Performance.load(evidence.playback(job.proposed.proposal)), result)
    return *verdict.findings, *findings_of(replay, brief, result.frames, "reopened")


def bake(job: BakeMove) -> Steps[str]:
    scene = open_at(job.candidate, job.candidate, scripts=job.scripts)
    name = (yield from bake_layer(scene.objects[job.rig])).name
    save(job.candidate)
    return str(name)


def film(job: FilmMoves) -> Steps[Rendered]:
    evidence = Evidence(job.evidence)
    brief = unseal(evidence, job.proposed.protocol_sha256).brief
    scene = open_at(job.candidate, job.candidate, scripts=job.scripts)
    remove_layer(scene.objects[brief.rig])
    rows = job.proposed.methods
    layers = {method: evidence.layer(row["proposal"]) for method, row in rows.items() if "frames" in row}
    return render_comparison(scene, brief, layers, evidence)


def _unmoved(scene: bpy.types.Scene, request: Request) -> bpy.types.Scene:
    """A move always starts from the original performance, so an earlier layer is taken off."""
    remove_layer(find_rig(scene, request.choices.rig))
    return scene


def _found(reading: Reading, brief: Brief) -> Found:
    frames = reading.shot.frames
    support = {
        foot: [frames[[run.start, run.stop - 1]].tolist() for run in runs(phases)]
        for foot, phases in zip(brief.feet, brief.support.T, strict=True)
    }
    return Found(reading.character, brief.move.tolist(), frames[list(brief.cuts)].tolist(), support)
