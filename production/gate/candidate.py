"""The workers that make a candidate and reopen it: when each starts, and its share of the progress."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...checks.absolute_path import RELATIVE
from ...checks.catalogue import all_checks, needed_tracks
from ...core.findings import Finding
from ...core.limits import Limits
from ...core.progress import Progress, Steps, portion
from ...core.recording import Earlier, Recording
from ..store.store import Store
from ..workers.launch import Standby, run_job
from . import comparisons
from .earlier_bakes import stored_bakes
from .messages import SAVED, Prepare, Prepared, Reopen
from .options import Options, Treatment
from .own_folder import shelf_of
from .sources import Handed, Source

_KEPT_BY_A_VERSION = {"replay", "missing_file"}  # their tracks give its trace and its outside files


@dataclass
class Candidate:
    """The fresh process starts beside the baking one, and opens the candidate as soon as that is saved."""

    source: Source
    path: Path
    work: Path
    options: Options
    treatment: Treatment
    prepared: Prepared = field(init=False)
    _handed: Handed = field(init=False)
    _fresh: Standby[Path] | None = None

    @property
    def limits(self) -> Limits:
        return self.prepared.limits

    @property
    def earlier_playbacks(self) -> list[Earlier]:
        """The baking worker's, and what the artist saw before that."""
        seen, unseen = self._handed.seen, {*self._handed.unseen, *self.prepared.changed}
        return [Earlier(Recording(self.prepared.recording)), *([Earlier(seen, unseen)] if seen else [])]

    def bake_and_record(self) -> Steps[Recording]:
        self._handed = yield from portion(self.source.hand_over(self.path, self.work), 0, 0.1)
        self.prepared = yield from portion(self._prepare(self._handed.blend, self.work, self.treatment), 0.1, 0.8)
        return self._recording(self.prepared.recording)

    def repair_and_record(self, repair: Treatment) -> Steps[Recording]:
        before = self.prepared
        after = yield from portion(self._prepare(self.path, self.work / "repair", repair), 0.45, 0.8, "Repairing: ")
        self.prepared = replace(
            after,
            baked=[each for each in dict.fromkeys(before.baked + after.baked) if each not in after.reused],
            reused=[each for each in dict.fromkeys(before.reused + after.reused) if each not in after.baked],
            kept={**{name: own for name, own in before.kept.items() if name not in after.fresh}, **after.kept},
            changed=before.changed + after.changed,
            relative=before.relative + after.relative,
        )
        return self._recording(after.recording)

    def reopen_and_record(self, known: tuple[Finding, ...]) -> Steps[Recording]:
        assert self._fresh
        yield Progress("Judging", 0.8, known)
        folder = yield from portion(self._fresh.wait(), 0.8, 1, "Reopened: ")
        yield Progress("Judging", 1)
        return self._recording(folder)

    def close(self) -> None:
        if self._fresh:
            self._fresh.close()

    def _prepare(self, blend: Path, work: Path, treatment: Treatment) -> Steps[Prepared]:
        self.close()
        options, tracks = self.options, needed_tracks(treatment.checks)
        self._fresh = Standby(Reopen, work / "logs", options.allowance, lambda: self._reopening(work, treatment))
        working = self.source.path
        known = [*stored_bakes(working)], shelf_of(Store.beside(working)), comparisons.file_for(working)
        job = Prepare(blend, working, self.path, work, tracks, options, treatment, *known)
        return self._fresh.beside(run_job(job, work / "logs", options.allowance))

    def _reopening(self, work: Path, treatment: Treatment) -> Reopen | None:
        """None until the candidate is saved. Nothing is recorded for a check that is off, unless a version keeps it."""
        if not (work / SAVED).exists():
            return None
        off = {*json.loads((work / SAVED).read_bytes())} - _KEPT_BY_A_VERSION
        checks = [check.id for check in all_checks(treatment.checks) if check.id not in off]
        figures = comparisons.file_for(self.source.path).with_suffix(".fabric.json")
        kept = None if self.options.resimulate else figures
        return Reopen(self.path, work, needed_tracks(checks), self.options.scripts, kept)

    def _recording(self, folder: Path) -> Recording:
        recording = Recording(folder)
        recording.note(RELATIVE, [*self._handed.relative, *self.prepared.relative])
        return recording


def play(blend: Path, work: Path, options: Options, checks: Collection[str] | None = None) -> Steps[Recording]:
    """Record a saved file in a fresh process."""
    job = Reopen(blend, work, needed_tracks(checks), options.scripts)
    return Recording((yield from run_job(job, work / "logs", options.allowance)))
