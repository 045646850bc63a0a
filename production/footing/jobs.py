"""The jobs of a solve. Each runs in a Blender of its own; `production/footing/flow.py` is the other side."""

import hashlib
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import scipy

from ... import __version__
from ...cache_io.save_as import open_at, save
from ...checks.footing import figures, limits
from ...checks.footing.brief import Brief, Refused
from ...checks.footing.judge import findings_of, judge
from ...checks.footing.performance import Performance
from ...checks.footing.phases import runs
from ...core.files import sha256, write_atomically
from ...core.findings import Report
from ...core.progress import Steps, portion
from ...scene.footing.character import Character
from ...scene.footing.layer import remove_layer
from ...scene.footing.members import find_rig
from ...scene.footing.playback import record_performance
from ...scene.footing.shot import Reading, opened_shot
from ...scene.footing.skin import Marks
from .briefing import doubts_about
from .evidence import Evidence
from .flow import Reopen
from .plots import plot_clearance, plot_speed
from .request import Request

# The search is imported where it is used: SciPy's optimiser takes long to load, and `reopen` needs none of it.

Json = dict[str, Any]


def read(blend: str, candidate: str, request: Json, scripts: bool) -> Steps[Json]:
    from ...scene.footing.reading import read_rig
    from .search import Search

    asked, scene = Request.from_json(request), open_at(Path(blend), Path(candidate), scripts=scripts)
    try:
        with read_rig(_unmoved(scene, asked), asked.choices) as reading:
            measured = yield from Search.measure_source(reading, asked)
    except Refused as refusal:
        return Report((refusal.finding,)).to_json()
    return Report(details=_description(reading, measured.problem.brief)).to_json()


def search(blend: str, candidate: str, request: Json, folder: str, scripts: bool) -> Steps[Json]:
    """Solve, and save the scene with its layer as `candidate` if the live playback passes."""
    digest = sha256(Path(blend))
    scene = open_at(Path(blend), Path(candidate), scripts=scripts)
    report = yield from search_scene(scene, Request.from_json(request), Evidence(Path(folder)), digest)
    if not report.refusals:
        save(Path(candidate))
    return report.to_json()


def search_scene(scene: bpy.types.Scene, request: Request, evidence: Evidence, source_sha256: str) -> Steps[Report]:
    from ...scene.footing.reading import read_rig
    from .search import Search

    started, attempts = time.process_time(), {}
    try:
        with read_rig(_unmoved(scene, request), request.choices) as reading:
            work = yield from portion(Search.measure_source(reading, request), 0, 0.3)
            brief, source = work.problem.brief, work.problem.source
            source.save(evidence.source)
            digest = evidence.seal_protocol(_protocol(request, reading, brief, work.problem.depths, source_sha256))
            marks = np.linspace(0.3, 1, len(request.methods) + 1)
            for method, start, end in zip(request.methods, marks, marks[1:], strict=False):
                attempts[method] = yield from portion(work.run(method, evidence, digest), start, end)
    except Refused as refusal:
        return Report((refusal.finding,), details={"source_sha256": source_sha256})
    if results := {method: attempt.result for method, attempt in attempts.items() if attempt.result}:
        write_atomically(evidence.folder / "clearance.svg", plot_clearance(brief, source, results))
        write_atomically(evidence.folder / "speed.svg", plot_speed(brief, source, results))
    details = {
        **_description(reading, brief),
        "source_sha256": source_sha256,
        "protocol_sha256": digest,
        "method": request.method,
        "proposal": attempts[request.method].proposal,
        "methods": {method: attempt.row for method, attempt in attempts.items()},
        "search_cpu_seconds": time.process_time() - started,
    }
    return Report((*doubts_about(brief), *attempts[request.method].findings), details=details)


def reopen(job: Reopen) -> Steps[Json]:
    """Play the saved result, judge it by the sealed protocol, and compare it with the playback before saving."""
    candidate, folder, scripts, digest, proposal = (
        str(job.candidate),
        str(job.folder),
        job.scripts,
        job.digest,
        job.proposal,
    )
    evidence = Evidence(Path(folder))
    protocol = evidence.protocol(digest)
    brief, character = Brief.from_json(protocol["brief"]), Character.from_json(protocol["character"])
    scene = open_at(Path(candidate), Path(candidate), scripts=scripts)
    try:
        with opened_shot(scene, character.members, character.terrain) as shot:
            shot.headroom = protocol["headroom"]
            reading = Reading(shot, character, Marks.from_json(protocol["marks"]))
            result = yield from record_performance(reading, "Judging the saved result")
    except Refused as refusal:
        return Report((refusal.finding,)).to_json()
    verdict = judge(brief, Performance.load(evidence.source), result, "reopened")
    replay = figures.replay(brief, Performance.load(evidence.playback(proposal)), result)
    return Report((*verdict.findings, *findings_of(replay, brief, result.frames, "reopened"))).to_json()


def film(candidate: str, folder: str, digest: str, methods: Json, scripts: bool) -> Steps[Json]:
    from .film import render_comparison

    evidence = Evidence(Path(folder))
    protocol = evidence.protocol(digest)
    scene = open_at(Path(candidate), Path(candidate), scripts=scripts)
    remove_layer(scene.objects[protocol["character"]["rig"]])
    layers = {method: evidence.layer(row["proposal"]) for method, row in methods.items() if "frames" in row}
    return (yield from render_comparison(scene, Brief.from_json(protocol["brief"]), layers, evidence))


def _unmoved(scene: bpy.types.Scene, request: Request) -> bpy.types.Scene:
    """A move always starts from the original performance, so an earlier layer is taken off."""
    remove_layer(find_rig(scene, request.choices.rig))
    return scene


def _description(reading: Reading, brief: Brief) -> Json:
    frames = reading.shot.frames
    return {
        "character": asdict(reading.character),
        "move": brief.move,
        "cuts": frames[list(brief.cuts)],
        "support": {
            foot: [frames[[run.start, run.stop - 1]] for run in runs(phases)]
            for foot, phases in zip(brief.feet, brief.support.T, strict=True)
        },
    }


def _protocol(request: Request, reading: Reading, brief: Brief, depths: Any, source_sha256: str) -> Json:
    return {
        "source_sha256": source_sha256,
        "method_sha256": method_sha256(),
        "versions": {"stagecheck": __version__, "blender": bpy.app.version_string, "scipy": scipy.__version__},
        "request": request.to_json(),
        "limits": {limit.id: {"value": brief.limits.of(limit), "unit": limit.unit} for limit in limits.LIMITS},
        "first_frame": reading.shot.frames[0],
        "depth_candidates": depths,
        "character": asdict(reading.character),
        "brief": brief.to_json(),
        "headroom": reading.shot.headroom,
        "marks": asdict(reading.marks),
    }


def method_sha256() -> str:
    """A hash of the code that proposes and the code that judges, to tell whether two solves used one method."""
    package = Path(__file__).parents[2]
    files = sorted(path for folder in ("solvers", "checks") for path in (package / folder / "footing").glob("*.py"))
    return hashlib.sha256("".join(path.read_text(encoding="utf-8") for path in files).encode()).hexdigest()
