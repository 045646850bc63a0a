"""The one writer: read each proposal, refuse what is not the owner's to change, and commit the rest together."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...core.errors import BadInput, StagecheckError
from ...core.files import make_folder
from ...core.findings import Finding, Report
from ...core.locks import Busy, locked
from ...core.progress import Progress, Steps, relayed
from ..store.store import Store
from .answers import Answers, failed, refusal
from .inbox import Inbox, Proposal
from .medium import Contents, Edit, Medium, Merge, subjects_of
from .remits import Remits


def merge_proposals(scene: Path, media: Sequence[Medium], deadline: float | None = None) -> Steps[Report]:
    """Answer every waiting proposal. After `deadline` seconds, those still open are told so, and go on waiting."""
    inbox = Inbox.of(scene)
    make_folder(inbox.folder)
    try:
        with locked(inbox.folder / ".writer.lock", wait_seconds=0):
            writer = _Writer(inbox)
            try:
                yield from _until(writer.work(media), writer.answers.started + (deadline or float("inf")))
            finally:
                writer.answers.postpone(deadline)
    except Busy:
        raise BadInput(f"Another writer is merging the proposals of {scene.name}. Wait for it.") from None
    return writer.answers.report()


def _until(work: Steps[None], end: float) -> Steps[None]:
    with closing(work):
        for progress in work:
            yield progress
            if time.monotonic() > end and not progress.is_final:
                return


class _Writer:
    """Its answers are those of taking the proposals one at a time, as they were submitted. Batches only save bakes."""

    def __init__(self, inbox: Inbox) -> None:
        self.inbox, self.store, self.remits = inbox, Store.beside(inbox.scene), Remits.beside(inbox.scene)
        self.answers = Answers(inbox)
        self.versions: dict[tuple[str, str], Contents] = {}
        self.tried_alone: set[str] = set()

    def work(self, media: Sequence[Medium]) -> Steps[None]:
        queues = []
        for medium in media:  # all that can be said without a bake is said before the first
            edits = []
            for proposal in [each for each in self.answers.open if each.copy.endswith(medium.suffix)]:
                self.inbox.sweep(proposal)
                if edit := (yield from self._read(medium, proposal)):
                    edits.append(edit)
            queues.append((yield from self._sifted(medium, edits)))
        for medium, (batch, later) in zip(media, queues, strict=True):
            batches = [_in_order(batch + later)]
            while batches:
                batches[:1] = yield from self._attempt(medium, batches[0])
        for proposal in list(self.answers.open):
            refusals = failed(proposal.owner, f"{proposal.name} is of no kind that merges.")
            yield self.answers.tell(proposal, "refused", refusals)

    def _read(self, medium: Medium, proposal: Proposal) -> Steps[Edit | None]:
        try:
            contents = yield from medium.proposed(proposal, self.inbox.copy_of(proposal))
            edit = Edit(proposal, contents, (yield from self._version(medium, proposal.base)))
            refusals = tuple(self._overreach(edit))
        except (StagecheckError, OSError) as error:
            refusals = failed(proposal.owner, str(error).replace(str(self.inbox.copy_of(proposal)), proposal.name))
        yield self.answers.tell(proposal, "refused" if refusals else "checking", refusals)
        return None if refusals else edit

    def _version(self, medium: Medium, name: str) -> Steps[Contents]:
        if (medium.suffix, name) not in self.versions:
            self.versions[medium.suffix, name] = yield from medium.version(name)
        return self.versions[medium.suffix, name]

    def _merge(self, medium: Medium, head: str, edits: list[Edit]) -> Steps[Merge]:
        return medium.merge(head, (yield from self._version(medium, head)), edits)

    def _overreach(self, edit: Edit) -> Iterator[Finding]:
        owner = edit.proposal.owner
        for subject, what in sorted(edit.contents.unmergeable(edit.base).items()):
            cause = f"{subject} {what}, and a proposal can change only actions."
            yield refusal("remit", subject, cause, "Undo that edit, or have it committed with the whole scene.")
        for subject in sorted(edit.subjects):
            if not self.remits.covers(owner, subject):
                cause = f"{subject} is changed from {edit.proposal.base}, and is outside {owner}'s remit "
                cause += f"({', '.join(self.remits.patterns(owner)) or 'which is empty'})."
                yield refusal(
                    "remit", subject, cause, f"Undo that edit, or widen the remit in {self.remits.path.name}."
                )

    def _sifted(self, medium: Medium, edits: list[Edit]) -> Steps[tuple[list[Edit], list[Edit]]]:
        """Those that can go in together, and those that must first see whether an earlier one is accepted."""
        head, batch, later = self.store.accepted(), list[Edit](), list[Edit]()
        for edit in edits:
            try:
                accepted = yield from self._version(medium, head)
            except (StagecheckError, OSError) as error:
                yield self.answers.tell(edit.proposal, "refused", failed(head, error))
                continue
            wanted = edit.subjects & edit.contents.changed_from(accepted)
            if taken := wanted & accepted.changed_from(edit.base):
                yield self.answers.tell(edit.proposal, "refused", _conflicts(taken, edit.proposal.base, head))
            elif not wanted:
                cause = f"{head} has all of it already."
                same = Finding("proposal", "passed", edit.proposal.name, cause=cause, stage="plan")
                yield self.answers.tell(edit.proposal, "accepted", (same,), head)
            elif any(wanted & other.subjects for other in batch):
                later.append(edit)
            elif not (refusals := (yield from self._foreseen(medium, head, [*batch, edit]))):
                batch.append(edit)
            elif not batch or (yield from self._foreseen(medium, head, [edit])):
                yield self.answers.tell(edit.proposal, "refused", refusals)
            else:
                yield self.answers.tell(edit.proposal, "checking", refusals)
                later.append(edit)
        return batch, later

    def _foreseen(self, medium: Medium, head: str, edits: list[Edit]) -> Steps[tuple[Finding, ...]]:
        """What the owner of the last edit must put right, if it comes after the others."""
        try:
            merge = yield from self._merge(medium, head, edits)
            return self._addressed(merge, edits[-1], merge.foreseen())
        except (StagecheckError, OSError) as error:
            return failed(edits[-1].proposal.name, error)

    def _attempt(self, medium: Medium, edits: list[Edit]) -> Steps[list[list[Edit]]]:
        """Try these edits as one version. Returns the batches that are still to try."""
        head = self.store.accepted()
        batch, later = yield from self._sifted(medium, edits)
        if not batch:
            return []
        report, told = yield from self._gate(medium, head, batch)
        if report.refusals and self.store.head() != head:
            return [_in_order(batch + later)]  # someone else has committed
        if report.refusals and len(batch) > 1:
            suspects = [edit for edit in batch if any(self._concerns(each, edit) for each in report.refusals)]
            return (yield from self._parted(medium, head, _in_order(batch + later), suspects or batch))
        for edit, findings in zip(batch, told, strict=True):
            yield self.answers.tell(
                edit.proposal, "refused" if report.refusals else "accepted", findings, report.version
            )
        return [later]

    def _parted(self, medium: Medium, head: str, edits: list[Edit], suspects: list[Edit]) -> Steps[list[list[Edit]]]:
        """After a batch is refused. A suspect that passes alone has collided, and must not get in ahead of another."""
        sound = list(edits)
        for edit in suspects:
            if edit is not sound[0] and edit.proposal.owner not in self.tried_alone:
                self.tried_alone.add(edit.proposal.owner)
                report, [findings] = yield from self._gate(medium, head, [edit], is_trial=True)
                if report.refusals:
                    yield self.answers.tell(edit.proposal, "refused", findings)
                    sound.remove(edit)
        cut = len(sound) if sound != edits else max(sound.index(suspects[-1]), 1)
        return [sound[:cut], sound[cut:]]

    def _gate(
        self, medium: Medium, head: str, batch: list[Edit], *, is_trial: bool = False
    ) -> Steps[tuple[Report, list[tuple[Finding, ...]]]]:
        """The verdict, and each owner's share. An owner hears of a refusal while the gate is still running."""

        def share(edit: Edit, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
            own = (each for each in findings if self._concerns(each, edit) or (each.status == "refused" and alone))
            return self._addressed(merge, edit, tuple(own))

        def pass_on(progress: Progress) -> Progress:
            for edit in batch:
                if own := share(edit, Report(progress.findings).refusals):
                    self.answers.tell(edit.proposal, "checking", own)
            owners = ", ".join(edit.proposal.owner for edit in batch)
            return replace(progress, label=f"{owners}: {progress.label}", findings=())

        alone = len(batch) == 1
        try:
            merge = yield from self._merge(medium, head, batch)
            report = yield from relayed(merge.validate() if is_trial else merge.commit(_message(batch)), pass_on)
        except (StagecheckError, OSError) as error:
            return Report(refusals := failed("the merged scene", error)), [refusals] * len(batch)
        self.answers.committed = report.version or self.answers.committed
        return report, [share(edit, report.findings) for edit in batch]

    def _concerns(self, finding: Finding, edit: Edit) -> bool:
        return any(self.remits.covers(edit.proposal.owner, subject) for subject in subjects_of(finding))

    def _addressed(self, merge: Merge, edit: Edit, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        may_change = partial(self.remits.covers, edit.proposal.owner)
        return tuple(merge.addressed(each, edit, may_change) for each in findings)


def _in_order(edits: list[Edit]) -> list[Edit]:
    return sorted(edits, key=lambda edit: edit.proposal.submitted)


def _conflicts(subjects: set[str], base: str, head: str) -> tuple[Finding, ...]:
    cause, fix = (
        f"has changed since {base}, in another way.",
        f"Make the edit again on a copy of {head}, and propose that.",
    )
    return tuple(refusal("conflict", each, f"{each} {cause}", fix) for each in sorted(subjects))


def _message(batch: list[Edit]) -> str:
    return "; ".join(f"{edit.proposal.owner}: {edit.proposal.message or edit.proposal.name}" for edit in batch)
