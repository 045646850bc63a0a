"""Proposals for any scene: the actions in an owner's own `.blend`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import Failure
from ...core.findings import Finding, Report
from ...core.progress import Steps
from ...core.scratch import scratch
from ..gate.commit import commit, validate
from ..gate.options import Options
from ..gate.sources import Handed
from ..store.store import Store
from ..workers.launch import run_job
from .inbox import Proposal
from .medium import Contents, Edit, subjects_of
from .messages import Animation, MergeActions, ReadAnimation


@dataclass(frozen=True)
class Actions:
    scene: Path
    options: Options
    suffix: str = ".blend"

    def version(self, name: str) -> Steps[Contents]:
        return self._read(Store.beside(self.scene).blend(name))

    def proposed(self, proposal: Proposal, copy: Path) -> Steps[Contents]:
        return self._read(copy)

    def merge(self, head: str, accepted: Contents, edits: Sequence[Edit]) -> "_Merged":
        takes = [(edit.contents.source, sorted(edit.subjects)) for edit in edits]
        return _Merged(self.scene, head, takes, self.options)

    def _read(self, blend: Path) -> Steps[Contents]:
        with scratch() as logs:
            found = yield from run_job(ReadAnimation(blend), logs, self.options.allowance)
        return Contents(found.parts, found.fixed, found)


@dataclass(frozen=True)
class _Merged:
    """A source for the gate: an accepted version, with other files' actions put in."""

    path: Path
    head: str
    takes: list[tuple[Animation, list[str]]]
    options: Options

    def foreseen(self) -> tuple[Finding, ...]:
        return ()  # what an action does shows only in playback

    def validate(self) -> Steps[Report]:
        return validate(self, self.options)

    def commit(self, message: str) -> Steps[Report]:
        return commit(self, message, self.options)

    def addressed(self, finding: Finding, edit: Edit, may_change: Callable[[str], bool]) -> Finding:
        if finding.stage == "plan" or any(map(may_change, subjects_of(finding))):
            return finding
        own = ", ".join(sorted(edit.subjects))
        fix = f"Change the keys of {own} up to that frame, or ask whoever may change {finding.subject}: {finding.fix}"
        return replace(finding, cause=f"With the new keys of {own}: {finding.cause}", fix=fix, repair=None)

    def hand_over(self, candidate: Path, work: Path) -> Steps[Handed]:
        store, merged = Store.beside(self.path), work / "merged" / self.path.name
        if store.head() != self.head:
            raise Failure(f"{self.head} is no longer the accepted version.")
        job = MergeActions(store.blend(self.head), self.takes, merged)
        yield from run_job(job, work / "logs", self.options.allowance)
        return Handed(merged)
