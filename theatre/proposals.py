"""Proposals for a play: the cues in an owner's own copy of the book."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import BadInput
from ..core.findings import Report
from ..core.progress import Steps
from ..core.toml.document import read_text
from ..production.gate.options import Options
from ..production.gate.sources import blend_path
from ..production.proposals.actions import Actions
from ..production.proposals.inbox import Proposal
from ..production.proposals.medium import Contents, Edit
from ..production.proposals.writer import merge_proposals
from .book.parts import parts_of, text_of
from .book.reading import read_book
from .last_run import last_run
from .merged_work import book_in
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
        """Checked by itself first, so that its owner hears at once, and by their own line numbers."""
        yield from ()
        path, text = self._book.with_name(Path(proposal.name).name), read_text(copy)
        refusals = check_book(read_book(path, text), self.scene).refusals
        return Contents(parts_of(path, text), refusals=refusals)

    def commit(self, head: str, edits: Sequence[Edit], message: str) -> Steps[Report]:
        run = last_run(self.scene)
        if run.get("version") != head:
            raise BadInput(f"{head} holds edits that its cue book does not, and cues would undo them. Propose actions.")
        parts = dict((yield from self.version(head)).parts)
        for edit in edits:
            parts |= {subject: edit.contents.parts.get(subject, {}) for subject in edit.subjects}
        book = read_book(self._book, text_of(parts))
        stage = Path(run["stage"]) if run["stage"] else None
        staging = Staging(stage, self.commands, self.scene.stem, message, self.options, is_merge=True)
        return (yield from play(book, self.scene.parent, staging, None))
