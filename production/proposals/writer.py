"""The one writer: read each proposal, refuse what is not the owner's to change, and commit the rest together."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ...core.errors import BadInput, StagecheckError
from ...core.files import make_folder
from ...core.findings import Finding, Report
from ...core.locks import Busy, locked
from ...core.progress import Progress, Steps, relayed
from ..store.store import Store
from .inbox import Inbox, Proposal, State
from .medium import Contents, Edit, Medium
from .remits import Remits


def merge_proposals(scene: Path, media: Sequence[Medium], deadline: float | None = None) -> Steps[Report]:
    """Answer every waiting proposal. After `deadline` seconds, those still open are told so, and go on waiting."""
    inbox = Inbox.of(scene)
    make_folder(inbox.folder)
    try:
        with locked(inbox.folder / ".writer.lock", wait_seconds=0):
            writer = _Writer(inbox)
            try:
                yield from _until(writer.work(media), writer.started + (deadline or float("inf")))
            finally:
                writer.postpone(deadline)
    except Busy:
        raise BadInput(f"Another writer is merging the proposals of {scene.name}. Wait for it.") from None
    return writer.report()


def _until(work: Steps[None], end: float) -> Steps[None]:
    with closing(work):
        for progress in work:
            yield progress
            if time.monotonic() > end and not progress.is_final:
                return


class _Writer:
    def __init__(self, inbox: Inbox) -> None:
        self.inbox, self.store, self.remits = inbox, Store.beside(inbox.scene), Remits.beside(inbox.scene)
        self.started = time.monotonic()
        self.answers: dict[str, Report] = {}
        self.open: list[Proposal] = []
        self.versions: dict[tuple[str, str], Contents] = {}
        self.committed: str | None = None
        for owner in inbox.owners():
            if inbox.answer(owner).details["state"] in ("waiting", "checking"):
                try:
                    self.open.append(inbox.proposal(owner))
                except BadInput as error:
                    self._tell(Proposal(owner, "", "", "proposal.json", "", 0.0), "refused", _failed(owner, error))
        self.open.sort(key=lambda proposal: proposal.submitted)

    def work(self, media: Sequence[Medium]) -> Steps[None]:
        for medium in media:
            edits = []
            for proposal in [each for each in self.open if each.copy.endswith(medium.suffix)]:
                self.inbox.sweep(proposal)
                if edit := (yield from self._read(medium, proposal)):
                    edits.append(edit)
            batches = [edits]
            while batches:
                batches[:1] = yield from self._attempt(medium, batches[0])
        for proposal in list(self.open):
            yield self._tell(
                proposal, "refused", _failed(proposal.owner, f"{proposal.name} is of no kind that merges.")
            )

    def _read(self, medium: Medium, proposal: Proposal) -> Steps[Edit | None]:
        try:
            contents = yield from medium.proposed(proposal, self.inbox.copy_of(proposal))
            edit = Edit(proposal, contents, (yield from self._version(medium, proposal.base)))
            refusals = (*self._overreach(edit), *contents.refusals)
        except (StagecheckError, OSError) as error:
            refusals = _failed(proposal.owner, str(error).replace(str(self.inbox.copy_of(proposal)), proposal.name))
        yield self._tell(proposal, "refused" if refusals else "checking", refusals)
        return None if refusals else edit

    def _version(self, medium: Medium, name: str) -> Steps[Contents]:
        if (medium.suffix, name) not in self.versions:
            self.versions[medium.suffix, name] = yield from medium.version(name)
        return self.versions[medium.suffix, name]

    def _overreach(self, edit: Edit) -> Iterator[Finding]:
        owner = edit.proposal.owner
        for subject, what in sorted(edit.contents.unmergeable(edit.base).items()):
            cause = f"{subject} {what}, and a proposal can change only actions."
            yield _refusal("remit", subject, cause, "Undo that edit, or have it committed with the whole scene.")
        for subject in sorted(edit.subjects):
            if not self.remits.covers(owner, subject):
                cause = f"{subject} is changed from {edit.proposal.base}, and is outside {owner}'s remit "
                cause += f"({', '.join(self.remits.patterns(owner)) or 'which is empty'})."
                yield _refusal(
                    "remit", subject, cause, f"Undo that edit, or widen the remit in {self.remits.path.name}."
                )

    def _attempt(self, medium: Medium, edits: list[Edit]) -> Steps[list[list[Edit]]]:
        """Try these edits as one version. Returns the batches that are still to try."""
        if not edits:
            return []
        head, batch, later = self.store.accepted(), edits, list[Edit]()
        try:
            batch, later = yield from self._compatible(edits, head, (yield from self._version(medium, head)))
            if not batch:
                return []
            report = yield from self._relaying(medium.commit(head, batch, _message(batch)), batch)
        except (StagecheckError, OSError) as error:
            report = Report(_failed("the merged scene", error))
        if report.refusals and self.store.head() != head:
            return [batch + later]  # someone else has committed
        if report.refusals and len(batch) > 1:
            suspects = [edit for edit in batch if any(self._concerns(each, edit) for each in report.refusals)] or batch
            return [*([edit] for edit in suspects), [edit for edit in batch if edit not in suspects] + later]
        self.committed = report.version or self.committed
        for edit in batch:
            own = tuple(each for each in report.findings if each.status == "refused" or self._concerns(each, edit))
            yield self._tell(edit.proposal, "refused" if report.refusals else "accepted", own, report.version)
        return [later]

    def _compatible(self, edits: list[Edit], head: str, accepted: Contents) -> Steps[tuple[list[Edit], list[Edit]]]:
        """Those that can go in together, and those that must first see whether an earlier one takes their subject."""
        batch, later = list[Edit](), list[Edit]()
        for edit in edits:
            wanted, base = edit.subjects & edit.contents.changed_from(accepted), edit.proposal.base
            if taken := sorted(wanted & accepted.changed_from(edit.base)):
                fix = f"Make the edit again on a copy of {head}, and propose that."
                conflicts = (
                    _refusal("conflict", each, f"{each} has changed since {base}, in another way.", fix)
                    for each in taken
                )
                yield self._tell(edit.proposal, "refused", tuple(conflicts))
            elif not wanted:
                same = Finding(
                    "proposal", "passed", edit.proposal.name, cause=f"{head} has all of it already.", stage="plan"
                )
                yield self._tell(edit.proposal, "accepted", (same,), head)
            else:
                (later if any(wanted & other.subjects for other in batch) else batch).append(edit)
        return batch, later

    def _relaying(self, gate: Steps[Report], batch: list[Edit]) -> Steps[Report]:
        """Pass an owner each refusal that concerns them while the gate is still running."""
        owners = ", ".join(edit.proposal.owner for edit in batch)

        def pass_on(progress: Progress) -> Progress:
            refusals = [each for each in progress.findings if each.status == "refused"]
            for edit in batch:
                if own := tuple(each for each in refusals if len(batch) == 1 or self._concerns(each, edit)):
                    self._tell(edit.proposal, "checking", own)
            return replace(progress, label=f"{owners}: {progress.label}", findings=())

        return relayed(gate, pass_on)

    def _concerns(self, finding: Finding, edit: Edit) -> bool:
        owner = edit.proposal.owner
        subjects = (finding.subject, finding.owner or "", finding.details.get("control", ""))
        return any(subject and self.remits.covers(owner, subject) for subject in subjects)

    def _tell(
        self, proposal: Proposal, state: State, findings: tuple[Finding, ...], version: str | None = None
    ) -> Progress:
        findings = tuple(replace(finding, owner=proposal.owner) for finding in findings)
        self.answers[proposal.owner] = self.inbox.tell(
            proposal, state, time.monotonic() - self.started, findings, version
        )
        if state != "checking" and proposal in self.open:
            self.open.remove(proposal)
        return Progress(f"{proposal.owner}: {state}", 0, findings)

    def postpone(self, deadline: float | None) -> None:
        late = deadline is not None and time.monotonic() - self.started >= deadline
        cause = f"The deadline of {deadline:g} s came" if late and deadline else "The writer was stopped"
        for proposal in list(self.open):
            fix = "Nothing: it stays in the inbox for the next run."
            unmeasured = Finding(
                "deadline", "not_measured", proposal.name, cause=f"{cause} first.", fix=fix, stage="plan"
            )
            self._tell(proposal, "waiting", (unmeasured,))

    def report(self) -> Report:
        findings = [finding for answer in self.answers.values() for finding in answer.findings]
        owners = [
            {**answer.details, "version": answer.version, "file": self.inbox.findings_path(owner)}
            for owner, answer in self.answers.items()
        ]
        if waiting := [each["owner"] for each in owners if each["state"] == "waiting"]:
            cause = f"The deadline came before an answer for {', '.join(waiting)}."
            findings.append(_refusal("deadline", self.inbox.folder.name, cause, "Merge again."))
        return Report(tuple(findings), self.committed, {"owners": owners})


def _message(batch: list[Edit]) -> str:
    return "; ".join(f"{edit.proposal.owner}: {edit.proposal.message or edit.proposal.name}" for edit in batch)


def _refusal(check: str, subject: str, cause: str, fix: str) -> Finding:
    return Finding(check, "refused", subject, cause=cause, fix=fix, stage="plan")


def _failed(subject: str, error: object) -> tuple[Finding, ...]:
    return tuple(
        _refusal("proposal", subject, line, "Put that right, and propose again.") for line in str(error).splitlines()
    )
