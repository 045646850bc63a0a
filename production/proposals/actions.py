"""Proposals for any scene: the actions in an owner's own `.blend`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import Failure
from ...core.findings import Report
from ...core.progress import Steps
from ...core.scratch import scratch
from ..gate.commit import commit
from ..gate.options import Options
from ..gate.sources import Handed
from ..store.store import Store
from ..workers.launch import run_job
from .inbox import Proposal
from .medium import Contents, Edit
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

    def commit(self, head: str, edits: Sequence[Edit], message: str) -> Steps[Report]:
        takes = [(edit.contents.source, sorted(edit.subjects)) for edit in edits]
        return commit(_Merged(self.scene, head, takes, self.options), message, self.options)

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

    def hand_over(self, candidate: Path, work: Path) -> Steps[Handed]:
        store, merged = Store.beside(self.path), work / "merged" / self.path.name
        if store.head() != self.head:
            raise Failure(f"{self.head} is no longer the accepted version.")
        job = MergeActions(store.blend(self.head), self.takes, merged)
        yield from run_job(job, work / "logs", self.options.allowance)
        return Handed(merged)
