"""Validate & Commit."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..checks.catalogue import loosened
from ..checks.findings import Finding, Report
from ..checks.limits import Limits
from ..checks.progress import Progress, Steps, portion
from .gate import DEFAULTS, Options, Proof, prove
from .sealing import seal
from .sources import Source, as_source
from .store import HeadMoved, Store

Scene = Source | os.PathLike[str] | str


def commit(scene: Scene, message: str = "", options: Options = DEFAULTS) -> Steps[Report]:
    """Prove the scene, and only then make it the accepted version. The working file and its caches never change."""
    source = as_source(scene)
    store = Store.beside(source.path)
    with store.staging() as staging, scratch() as work:
        parent = store.head()
        candidate = staging / source.path.name
        proof = yield from portion(prove(source, candidate, work, options), 0, 0.95)
        report = _against_head(proof, store, parent)
        if not report.refusals:
            yield Progress("Storing the version", 0.95)
            try:
                return seal(store, candidate, replace(proof, report=report), parent, message, work / "logs")
            except HeadMoved as winner:
                report = replace(report, findings=(*report.findings, _lost_race(parent, str(winner))))
        store.keep_refusal(report)
        return report


def validate(scene: Scene, options: Options = DEFAULTS) -> Steps[Report]:
    """All that a commit does, short of making a version. Nothing is written beside the scene."""
    source = as_source(scene)
    store = Store.beside(source.path)
    head = store.head()
    with scratch() as work:
        proof = yield from prove(source, work / "candidate" / source.path.name, work, options)
        return _against_head(proof, store, head)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="stagecheck-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def _against_head(proof: Proof, store: Store, head: str | None) -> Report:
    """Point out each limit that is looser than the accepted version's."""
    if head is None:
        return proof.report
    accepted = Limits.from_json(store.manifest(head).limits)
    return replace(proof.report, findings=(*proof.report.findings, *loosened(proof.limits, accepted, head)))


def _lost_race(parent: str | None, winner: str) -> Finding:
    cause = f"Someone else committed {winner} while this commit, which began from {parent or 'nothing'}, was measured."
    return Finding("head_moved", "refused", "HEAD", cause=cause, fix=f"Look at {winner}, then commit again.")
