"""The writer's answers: who is still waiting, and what each owner has been told."""

import time
from dataclasses import replace

from ...core.errors import BadInput
from ...core.findings import Finding, Report
from ...core.progress import Progress
from .inbox import Inbox, Proposal, State


class Answers:
    def __init__(self, inbox: Inbox) -> None:
        self.started = time.monotonic()
        self.open: list[Proposal] = []  # earliest first
        self.committed: str | None = None
        self._inbox = inbox
        self._told: dict[str, Report] = {}
        for owner in inbox.owners():
            if inbox.answer(owner).details["state"] in ("waiting", "checking"):
                try:
                    self.open.append(inbox.proposal(owner))
                except BadInput as error:
                    self.tell(Proposal(owner, "", "", "proposal.json", "", 0.0), "refused", failed(owner, error))
        self.open.sort(key=lambda proposal: proposal.submitted)

    def tell(
        self, proposal: Proposal, state: State, findings: tuple[Finding, ...], version: str | None = None
    ) -> Progress:
        findings = tuple(replace(finding, owner=proposal.owner) for finding in findings)
        seconds = time.monotonic() - self.started
        self._told[proposal.owner] = self._inbox.tell(proposal, state, seconds, findings, version)
        if state == "checking":
            return Progress(f"{proposal.owner}: {state}")
        if proposal in self.open:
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
            self.tell(proposal, "waiting", (unmeasured,))

    def report(self) -> Report:
        findings = [finding for answer in self._told.values() for finding in answer.findings]
        owners = [
            {**answer.details, "version": answer.version, "file": self._inbox.findings_path(owner)}
            for owner, answer in self._told.items()
        ]
        if waiting := [each["owner"] for each in owners if each["state"] == "waiting"]:
            cause = f"The deadline came before an answer for {', '.join(waiting)}."
            findings.append(refusal("deadline", self._inbox.folder.name, cause, "Merge again."))
        return Report(tuple(findings), self.committed, {"owners": owners})


def refusal(check: str, subject: str, cause: str, fix: str) -> Finding:
    return Finding(check, "refused", subject, cause=cause, fix=fix, stage="plan")


def failed(subject: str, error: object) -> tuple[Finding, ...]:
    return tuple(
        refusal("proposal", subject, line, "Put that right, and propose again.") for line in str(error).splitlines()
    )
