"""Proposals for a play: the cues in an owner's own copy of the book."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.errors import BadInput
from ..core.findings import Finding, Report
from ..core.progress import Steps
from ..core.toml.document import read_text
from ..production.gate.options import Options
from ..production.gate.sources import blend_path
from ..production.proposals.actions import Actions
from ..production.proposals.inbox import Proposal
from ..production.proposals.medium import Contents, Edit, subjects_of
from ..production.proposals.writer import merge_proposals
from .book.model import Book
from .book.parts import parts_of, text_of
from .book.reading import read_book
from .last_run import last_run
from .merged_work import book_in
from .own_copy import OwnCopy, without_place
from .plan import check_book
from .play import Staging, play


def merge(scene: Path, options: Options, deadline: float | None = None, *, commands: bool = False) -> Steps[Report]:
    """Cues go first: they rebuild the scene, and actions can then be laid over the result."""
    scene = blend_path(scene)
    return merge_proposals(scene, [Cues(scene, options, commands), Actions(scene, options)], deadline)


@dataclass(frozen=True)
class Cues:
    scene: Path
    options: Options
    commands: bool
    suffix: str = ".toml"

    @property
    def _book(self) -> Path:
        """Paths in every copy of the book lead from the folder of the original."""
        if "book" not in (run := last_run(self.scene)):
            raise BadInput(f"{self.scene.name} was not made by `stagecheck play` in this folder, so it takes no cues.")
        return Path(run["book"])

    def version(self, name: str) -> Steps[Contents]:
        return Contents(parts_of(self._book, (yield from book_in(self.scene, name))))

    def proposed(self, proposal: Proposal, copy: Path) -> Steps[Contents]:
        yield from ()
        path, text = self._book.with_name(Path(proposal.name).name), read_text(copy)
        own = read_book(path, text)
        return Contents(parts_of(path, text), source=own)

    def merge(self, head: str, accepted: Contents, edits: Sequence[Edit]) -> "_MergedBook":
        run = last_run(self.scene)
        if run.get("version") != head:
            raise BadInput(f"{head} holds edits that its cue book does not, and cues would undo them. Propose actions.")
        parts = dict(accepted.parts)
        for edit in edits:
            parts |= {subject: edit.contents.parts.get(subject, {}) for subject in edit.subjects}
        try:
            before, book = (read_book(self._book, text_of(each)) for each in (dict(accepted.parts), parts))
        except BadInput as error:
            causes = (f"With the others' cues: {without_place(each)}" for each in str(error).splitlines())
            raise BadInput("\n".join(causes)) from None
        stage = Path(run["stage"]) if run["stage"] else None
        staging = Staging(stage, self.commands, self.scene.stem, gate=self.options, is_merge=True)
        return _MergedBook(self.scene, before, book, staging)


@dataclass(frozen=True)
class _MergedBook:
    scene: Path
    accepted: Book
    book: Book
    staging: Staging

    def foreseen(self) -> tuple[Finding, ...]:
        return check_book(self.book, self.scene).refusals

    def validate(self) -> Steps[Report]:
        return play(self.book, self.scene.parent, replace(self.staging, is_trial=True), None)

    def commit(self, message: str) -> Steps[Report]:
        return play(self.book, self.scene.parent, replace(self.staging, message=message), None)

    def addressed(self, finding: Finding, edit: Edit, may_change: Callable[[str], bool]) -> Finding:
        copy = OwnCopy(edit.contents.source, edit.subjects, self.accepted, self.book, self.scene)
        return copy.addressed(finding, is_theirs=any(map(may_change, subjects_of(finding))))
