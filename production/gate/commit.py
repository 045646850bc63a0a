"""Validate & Commit."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...checks.limit_warnings import loosened
from ...core.errors import BadInput, Failure
from ...core.files import remove_tree, write_atomically
from ...core.findings import Finding, Report
from ...core.limits import Limits
from ...core.path_limit import require_short
from ...core.progress import Progress, Steps, portion
from ...core.reserves import blame_full_disk
from ...core.scratch import scratch
from ..store.manifest import LONGEST_RECORD
from ..store.stable_path import follow_head
from ..store.store import HeadMoved, Store
from .capacity import require_room
from .options import DEFAULTS, Options, Treatment
from .prove import Proof, prove
from .refused_candidate import REFUSAL, drop_candidate, keep_candidate, kept_megabytes, note_bakes
from .sealing import renumber, seal
from .sources import Source, as_source
from .strictness import strictly

Scene = Source | os.PathLike[str] | str


def commit(scene: Scene, message: str = "", options: Options = DEFAULTS) -> Steps[Report]:
    """Prove the scene, and only then make it the accepted version. The working file and its caches never change."""
    source = as_source(scene)
    store = Store.beside(source.path)
    require_short([store.folder / "v0000" / LONGEST_RECORD])
    with store.staging() as staging:
        parent = store.head()
        report = yield from propose(source, staging, parent, message, options)
        return conclude(store, staging, parent, report)


def validate(scene: Scene, options: Options = DEFAULTS) -> Steps[Report]:
    """All that a commit does, short of making a version. Nothing is written beside the scene."""
    source = as_source(scene)
    head = Store.beside(source.path).head()
    with scratch() as work:
        remove_tree(folder := Path(options.keep_in or work / "candidate"))
        report = (yield from _prove(source, folder / source.path.name, work, head, options, Treatment())).report
        if options.keep_in:
            write_atomically(folder / REFUSAL, report.dumps())
        return report


def propose(source: Source, staging: Path, parent: str | None, message: str, options: Options) -> Steps[Report]:
    """Build a whole version in `staging`, if the scene passes. Nothing else changes, so it can be done twice."""
    candidate = staging / source.path.name
    require_short([staging / LONGEST_RECORD])
    with scratch() as work:
        proof = yield from portion(_prove(source, candidate, work, parent, options, Treatment(is_stored=True)), 0, 0.95)
        if proof.report.refusals:
            note_bakes(staging, proof.prepared.bakes)
            return proof.report
        yield Progress("Storing the version", 0.95)
        return seal(Store.beside(source.path), candidate, proof, parent, message, work / "logs", options)


def conclude(store: Store, staging: Path, parent: str | None, report: Report) -> Report:
    """Store what was proposed and, unless it is a take, advance `HEAD` to it. Or keep the refusal."""
    is_take = report.details.get("take", False)
    while report.version:
        try:
            if is_take:
                store.add_take(staging, report.version)
            else:
                store.accept(staging, parent, report.version)
            drop_candidate(store, staging)
            return replace(report, findings=(*report.findings, *follow_head(store)))
        except HeadMoved:
            if is_take or store.head() == parent:  # only its number is gone
                report = renumber(staging, report, store.next_version())
            else:
                report = replace(report, version=None, findings=(*report.findings, _lost_race(store, parent)))
    with suppress(OSError):  # the verdict matters more than our copy of it
        store.keep_refusal(report)
        keep_candidate(store, staging, report)
        report = replace(report, details={**report.details, "kept_mb": kept_megabytes(store)})
    return report


def _prove(
    source: Source, candidate: Path, work: Path, head: str | None, options: Options, task: Treatment
) -> Steps[Proof]:
    """The gate, with room to work in. Its report also points out each limit that is looser than the head's."""
    store = Store.beside(source.path)
    accepted = store.manifest(head) if head else None
    require_room(source.path, candidate.parent, options.allowance)
    try:
        proof = yield from prove(source, candidate, work, options, task)
    except Failure:
        blame_full_disk(candidate.parent, work)
        raise
    if proof.report.refusals:
        blame_full_disk(candidate.parent, work)
    report, limits = proof.report, proof.prepared.limits
    if accepted:
        looser = loosened(limits, Limits.from_json(accepted.limits), accepted.version, report.findings)
        report = replace(report, findings=(*report.findings, *looser))
    return replace(proof, report=strictly(report, limits) if options.strict else report)


def _lost_race(store: Store, parent: str | None) -> Finding:
    winner = named = store.head() or "nothing"
    with suppress(BadInput):
        named = f'{winner} ("{message}")' if (message := store.manifest(winner).message) else winner
    cause = f"Someone else committed {named} while this commit, which began from {parent or 'nothing'}, was measured."
    fix = f"Nothing is lost: the working file is as it was. Look at {winner}, then commit again."
    return Finding("head_moved", "refused", "HEAD", cause=cause, fix=fix)
