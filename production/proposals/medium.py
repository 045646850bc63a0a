"""What the writer needs of a kind of proposal, so that it can treat actions and cues alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from ...core.findings import Finding, Report
from ...core.progress import Steps
from .inbox import Proposal


@dataclass(frozen=True)
class Contents:
    """A file by subject. `parts` can be proposed, and are compared for equality; `fixed` cannot, and has aspects.

    `source` is whatever the medium needs in order to take parts from the file.
    """

    parts: Mapping[str, Any]
    fixed: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    source: Any = None

    def changed_from(self, other: "Contents") -> set[str]:
        return {
            subject for subject in {*self.parts, *other.parts} if self.parts.get(subject) != other.parts.get(subject)
        }

    def unmergeable(self, base: "Contents") -> dict[str, str]:
        """For each subject that was edited in a way that no proposal can carry, what happened to it."""
        edits = dict.fromkeys(self.fixed.keys() - base.fixed.keys(), "was added")
        edits |= dict.fromkeys(base.fixed.keys() - self.fixed.keys(), "was removed")
        for subject in self.fixed.keys() & base.fixed.keys():
            now, then = self.fixed[subject], base.fixed[subject]
            if aspects := [aspect for aspect in now if now[aspect] != then.get(aspect, now[aspect])]:
                edits[subject] = f"has another {', '.join(aspects)}"
        return edits


@dataclass(frozen=True)
class Edit:
    """A proposal that has been read, with the subjects that it changes from its base."""

    proposal: Proposal
    contents: Contents
    base: Contents

    @property
    def subjects(self) -> set[str]:
        return self.contents.changed_from(self.base)


class Merge(Protocol):
    """An accepted version, with the subjects of some edits replaced."""

    def foreseen(self) -> tuple[Finding, ...]:
        """The refusals that are known without baking."""

    def validate(self) -> Steps[Report]: ...

    def commit(self, message: str) -> Steps[Report]: ...

    def addressed(self, finding: Finding, edit: Edit, may_change: Callable[[str], bool]) -> Finding:
        """The finding in the terms of that edit's file, with a fix that its owner may make."""


class Medium(Protocol):
    @property
    def suffix(self) -> str:
        """Of the proposals that it reads."""

    def version(self, name: str) -> Steps[Contents]: ...

    def proposed(self, proposal: Proposal, copy: Path) -> Steps[Contents]: ...

    def merge(self, head: str, accepted: Contents, edits: Sequence[Edit]) -> Merge: ...


def subjects_of(finding: Finding) -> list[str]:
    """Whoever may change one of these can act on the finding."""
    return [each for each in (finding.subject, finding.owner, finding.details.get("control")) if each]
