"""Find out whether each bake still fits the scene: by its record if it has one that holds, else by simulating again."""

import math
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import bpy

from ...cache_io.bake_record import Comparison, Record
from ...cache_io.fingerprint import Fingerprint
from ...cache_io.journal import Shelf
from ...cache_io.played_inputs import played_inputs
from ...cache_io.provenance import record_as_found
from ...cache_io.resimulation import Playback, frames_of_bakes, quick_frames
from ...cache_io.save_as import save_as
from ...checks.stale_bake import STALE, Audit
from ...core.limits import Limits
from ...core.progress import Steps, portion
from ...scene.dependencies import Dependencies
from ...scene.held_frame import starts_in_motion
from ...scene.simulations import Cache
from . import comparisons
from .options import Options
from .stretches import exact_frames


@dataclass(frozen=True)
class Evidence:
    """What is known before anything is simulated again."""

    fingerprints: Mapping[str, Fingerprint]
    records: Sequence[Mapping[str, Record]]  # the scene's own, and the accepted version's
    comparisons: Path  # the file that has those of earlier runs, accepted or not
    is_older_file: bool
    shelf: Shelf  # where the right frames of a stale bake wait for its repair


def audit(
    scene: bpy.types.Scene, bakes: Sequence[Cache], evidence: Evidence, limits: Limits, options: Options, work: Path
) -> Steps[tuple[list[Audit], dict[str, Record]]]:
    """Returns an audit of each bake, and their records. The open file may end as a scratch copy."""
    audits = {each.subject: Audit(each.subject, unmeasured=why) for each in bakes if (why := each.why_not_audited)}
    if limits.is_off(STALE.id):
        return list(audits.values()), {}
    sources = (*evidence.records, comparisons.recall(evidence.comparisons))
    leave_candidate = cache(partial(save_as, work / "audit" / Path(bpy.data.filepath).name, linking=True))
    records, origins, doubtful = {}, {}, []
    vouchers: dict[str, list[Record]] = {}
    for bake in (each for each in bakes if each.subject not in audits):
        subject, fingerprint = bake.subject, evidence.fingerprints[bake.subject]
        now = record_as_found(scene, bake, fingerprint, options.scripts)
        known = [each[subject] for each in sources if subject in each and each[subject].has_outcome(now.outcome)]
        if not fingerprint.is_complete:
            leave_candidate()
            played = yield from portion(played_inputs(scene, bake, frames_of_bakes(scene, [bake])), 0, 0.1)
            now = replace(now, played_inputs=played)
        is_trusted = not options.resimulate and bool(fingerprint.is_complete or now.played_inputs)
        needed = frames_of_bakes(scene, [bake])
        fitting = (each for each in known if is_trusted and _holds(each, now, needed, subject, limits))
        if record := next(fitting, None):
            audits[subject], records[subject] = _audit(scene, bake, record.comparison, by_record=True), record
        else:
            records[subject], origins[subject] = now, _origin(known, now, subject, limits, evidence.is_older_file)
            doubtful.append(bake)
            vouchers[subject] = [] if options.resimulate else known

    groups = Dependencies(scene).independent_groups(doubtful) if doubtful else []
    for number, group in enumerate(groups):
        leave_candidate()
        is_quick = options.quick and not options.resimulate
        frames = quick_frames(scene, group) if is_quick else frames_of_bakes(scene, group)
        folder = work / "audit" / str(number)
        begin, middle, end = (0.1 + 0.9 * (number + done) / len(groups) for done in (0, 0.9, 1))
        exact = None
        if not is_quick and not options.scripts:
            exact = yield from portion(
                exact_frames(scene, group, vouchers, evidence.shelf, work, folder), begin, middle
            )
        if exact and exact.start.reach >= frames[-1]:
            found = {
                each.subject: Comparison(0.0, frames.start, frames[-1], **vars(origins[each.subject])) for each in group
            }
        else:
            playback = Playback(scene, group, frames, folder, exact.start if exact else None)
            found = yield from portion(
                _compare(scene, group, playback, origins, limits), middle if exact else begin, end
            )
        shutil.rmtree(folder)
        for bake in group:
            audits[bake.subject] = _audit(scene, bake, found[bake.subject], by_record=False)
            inputs = exact.frame_inputs if exact else ""
            records[bake.subject] = replace(records[bake.subject], comparison=found[bake.subject], frame_inputs=inputs)
        comparisons.remember(evidence.comparisons, {subject: records[subject] for subject in found})
    return [audits[each.subject] for each in bakes], records


@dataclass(frozen=True)
class _Origin:
    """How the scene that a bake came from is known to differ from today's."""

    changed: tuple[str, ...]
    is_other_blender: bool


def _origin(known: list[Record], now: Record, subject: str, limits: Limits, is_older_file: bool) -> _Origin:
    fitted = [each for each in known if not each.comparison or _mm(each.comparison) <= limits.of(STALE, subject)]
    if not fitted:
        return _Origin((), is_older_file)
    then = next((each for each in fitted if each.inputs == now.inputs), fitted[0])
    changed = (name for name in {*now.inputs, *then.inputs} if now.inputs.get(name) != then.inputs.get(name))
    return _Origin(tuple(sorted(changed)), then.blender != now.blender)


def _holds(record: Record, now: Record, needed: range, subject: str, limits: Limits) -> bool:
    """Whether simulating again would tell nothing new."""
    if (record.inputs, record.poses, record.played_inputs) != (now.inputs, now.poses, now.played_inputs):
        return False
    if not (found := record.comparison):
        return record.is_own
    is_whole = found.last >= needed[-1]
    if _mm(found) <= limits.of(STALE, subject):
        return is_whole
    is_settled = is_whole or bool(found.unrepeatable) or _is_refused(limits, subject, _mm(found))
    return is_settled and found.frame <= needed[-1] and record.blender == now.blender


def _mm(comparison: Comparison) -> float:
    return math.inf if comparison.mm is None else comparison.mm


def _is_refused(limits: Limits, subject: str, mm: float) -> bool:
    """Then no later frame can change the verdict. Under a waiver it can."""
    finding = STALE.finding(subject, mm, limits.of(STALE, subject))
    return any(each.status == "refused" for each in limits.waived([finding]))


def _audit(scene: bpy.types.Scene, bake: Cache, found: Comparison | None, by_record: bool) -> Audit:
    if not found:
        return Audit(bake.subject, by_record=True)
    needed = frames_of_bakes(scene, [bake])
    return Audit(
        bake.subject,
        _mm(found),
        found.frame,
        compared=len(range(needed.start, min(needed.stop, found.last + 1))),
        frames=len(needed),
        changed=found.changed,
        by_record=by_record,
        is_other_blender=found.is_other_blender,
        unmeasured=found.unrepeatable and f"Blender does not repeat it exactly: {found.unrepeatable}",
        first_wrong=found.first_wrong,
    )


def _compare(
    scene: bpy.types.Scene,
    group: list[Cache],
    playback: Playback,
    origins: Mapping[str, _Origin],
    limits: Limits,
) -> Steps[dict[str, Comparison]]:
    scatter_mm = {each.subject: each.scatter * scene.unit_settings.scale_length * 1000 for each in group}
    yield from portion(playback.record(), 0, 0.1)
    simulating = playback.simulate(lambda name, mm: mm > scatter_mm[name] and _is_refused(limits, name, mm))
    found = yield from portion(simulating, 0.1, 0.9)
    results = {
        name: Comparison(
            each.mm if math.isfinite(each.mm) else None,
            each.frame,
            playback.frames[-1],
            first_wrong=playback.first_wrong.get(name),
            **vars(origins[name]),
        )
        for name, each in found.items()
    }
    # A difference that no known change explains may be Blender's own. Accuse a bake only if the simulation repeats.
    allowed_mm = {name: max(limits.of(STALE, name), scatter_mm[name]) for name in found}
    differing = [name for name in found if found[name].mm > allowed_mm[name]]
    for name in (name for name in found if limits.of(STALE, name) < found[name].mm <= allowed_mm[name]):
        why = f"it is {found[name].mm:.0f} mm off, and a resumed bake or another machine may be {scatter_mm[name]:.0f}"
        results[name] = replace(results[name], unrepeatable=why)
    if suspects := [name for name in differing if scatter_mm[name] or not origins[name].changed]:
        playback.frames = range(playback.frames.start, max(found[name].frame for name in suspects) + 1)
        again = yield from portion(playback.simulate(lambda *_: False), 0.9, 1)
        is_racy = any(each.is_world for each in group) and starts_in_motion(scene)
        for name in suspects:
            if is_racy or again[name].mm > allowed_mm[name]:
                why = "a body moves on the cache's first frames" if is_racy else "two runs of it differ"
                results[name] = replace(results[name], unrepeatable=why)
    return results
