"""Find out whether each bake still fits the scene: by its record if it has one that holds, else by simulating again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import bpy

from ...cache_io.bake_record import Record
from ...cache_io.fingerprint import Fingerprint
from ...cache_io.provenance import outcome_of
from ...cache_io.resimulation import Playback, frames_of_bakes, sample_of
from ...cache_io.save_as import save_as
from ...checks.stale_bake import STALE, Audit
from ...core.limits import Limits
from ...core.progress import Steps
from ...scene.dependencies import Dependencies
from ...scene.held_frame import starts_in_motion
from ...scene.simulations import Cache


@dataclass(frozen=True)
class Evidence:
    """What is known before anything is simulated again."""

    fingerprints: Mapping[str, Fingerprint]
    records: Sequence[Mapping[str, Record]]  # the scene's own, and the accepted version's
    is_older_file: bool
    compare_all: bool


def audit(
    scene: bpy.types.Scene, bakes: Sequence[Cache], evidence: Evidence, limits: Limits, work: Path
) -> Steps[tuple[list[Audit], dict[str, Record]]]:
    """Returns an audit of each bake, and records of those that fit. The open file may end as a scratch copy."""
    audits, records, doubtful = {}, {}, []
    for bake in bakes:
        if reason := bake.why_not_audited:
            audits[bake.subject] = Audit(bake.subject, unmeasured=reason)
            continue
        now = Record(evidence.fingerprints[bake.subject].inputs, outcome_of(scene, bake), bpy.app.version_string)
        known = [each[bake.subject] for each in evidence.records if bake.subject in each]
        same_frames = [record for record in known if record.has_outcome(now.outcome)]
        holds = next((record for record in same_frames if record.inputs == now.inputs), None)
        if holds and evidence.fingerprints[bake.subject].is_complete and not evidence.compare_all:
            audits[bake.subject], records[bake.subject] = (
                Audit(bake.subject, compared=holds.compared, by_record=True),
                holds,
            )
        else:
            changed = _changed(now.inputs, same_frames[0].inputs) if same_frames and not holds else ()
            is_other_blender = same_frames[0].blender != now.blender if same_frames else evidence.is_older_file
            audits[bake.subject] = Audit(bake.subject, changed=changed, is_other_blender=is_other_blender)
            records[bake.subject] = now
            doubtful.append(bake)

    if doubtful:
        save_as(work / "audit" / Path(bpy.data.filepath).name, linking=True)
    for number, group in enumerate(_groups(scene, doubtful)):
        in_full = evidence.compare_all or any(audits[each.subject].changed for each in group)
        measured = yield from _compare(scene, group, in_full, audits, limits, work / "audit" / str(number))
        audits |= measured
        for subject, result in measured.items():
            records[subject] = replace(records[subject], compared=result.compared)
            if result.unmeasured or result.mm > limits.of(STALE, subject):
                del records[subject]
    return list(audits.values()), records


def _groups(scene: bpy.types.Scene, bakes: list[Cache]) -> list[list[Cache]]:
    return Dependencies(scene).independent_groups(bakes) if bakes else []


def _changed(now: Mapping[str, str], then: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(sorted(name for name in {*now, *then} if now.get(name) != then.get(name)))


def _compare(
    scene: bpy.types.Scene, group: list[Cache], in_full: bool, audits: Mapping[str, Audit], limits: Limits, folder: Path
) -> Steps[dict[str, Audit]]:
    sample, whole = sample_of(scene, group), frames_of_bakes(scene, group)
    playback = Playback(scene, group, whole if in_full else sample, folder)
    limits_mm = {each.subject: limits.of(STALE, each.subject) for each in group}
    yield from playback.record()
    found = yield from playback.simulate(limits_mm, at_least=len(sample))
    results = {
        subject: replace(
            audits[subject], mm=each.mm, frame=each.frame, compared=len(playback.frames), frames=len(whole)
        )
        for subject, each in found.items()
    }
    # A difference that no known change explains may be Blender's own. Accuse a bake only if the simulation repeats.
    if suspects := [name for name, each in results.items() if each.mm > limits_mm[name] and not each.changed]:
        again = yield from playback.simulate(limits_mm, at_least=len(playback.frames))
        is_racy = any(each.is_world for each in group) and starts_in_motion(scene)
        for name in suspects:
            if is_racy or again[name].mm > limits_mm[name]:
                why = "a body moves on the cache's first frames" if is_racy else "two runs of it differ"
                results[name] = replace(results[name], unmeasured=f"Blender does not repeat it exactly: {why}")
    return results
