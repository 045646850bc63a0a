"""A finding about a merged book, which nobody has, put in the terms of one owner's own copy."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.findings import Finding
from . import layout
from .book.cues import Cue
from .book.model import Actor, Book, Piece
from .plan import check_book
from .plan.refusals import starting_at

_SUSPECTS = 6  # the owner's new cues that are tried as the cause, nearest in time first
_SHIFTS = [sign * 0.5 * step for step in range(1, 13) for sign in (1, -1)]


def without_place(message: str) -> str:
    """A message without the file and line that it starts with."""
    return re.sub(r"^.*?:[0-9]+: ", "", message)


@dataclass(frozen=True)
class OwnCopy:
    """`book` is the owner's file, in which they changed `subjects`. `merged` is `accepted` with their change in it."""

    book: Book
    subjects: set[str]
    accepted: Book
    merged: Book
    scene: Path

    def addressed(self, finding: Finding, *, is_theirs: bool) -> Finding:
        """`is_theirs` says that the owner may change what the finding blames."""
        blamed = self._cue_on(finding.details.get("line"))
        said = without_place(finding.cause) if "line" in finding.details else finding.cause
        subject, said, fix = (self._renumbered(text) for text in (finding.subject, said, finding.fix))
        finding = replace(finding, subject=subject, cause=said, fix=fix)
        if blamed and is_theirs and (line := self._own_line(blamed)):
            return self._at(line, finding)
        if finding.status == "passed" or finding.frame is None:
            return replace(finding, details={key: each for key, each in finding.details.items() if key != "line"})
        if is_theirs and not blamed:
            return self._at(self._line_of(self._nearest(finding.frame)[:1]), finding)
        return self._redirected(finding)

    def _redirected(self, finding: Finding) -> Finding:
        """The finding blames what is another's. It moves to the owner's change that brought it about."""
        theirs = f"ask whoever may change {finding.owner or finding.subject}: {finding.fix}"
        if _has(self._refusals(self.accepted), finding):
            cause = f"{finding.subject} is refused without this proposal too: {finding.cause}"
            return self._at(self._line_of([]), replace(finding, cause=cause, fix=f"First {theirs}"), retime={})
        suspects = self._nearest(finding.frame or 1)[:_SUSPECTS]
        if finding.stage == "plan":
            suspects = [cue for cue in suspects if not _has(self._refusals(self._with(cue)), finding)]
        what = f"this {suspects[0].do}" if suspects else "this change"
        start = self._free_start(suspects[0]) if suspects and finding.stage == "plan" else None
        fix, retime = (f"Alter {what}, or {theirs}", {}) if start is None else starting_at(suspects[0], start)
        cause = f"With {what}, {finding.subject} is refused: {finding.cause}"
        return self._at(self._line_of(suspects), replace(finding, cause=cause, fix=fix), retime=retime)

    def _at(self, line: int, finding: Finding, **details: object) -> Finding:
        cause = f"{self.book.path.name}:{line}: {finding.cause}"
        return replace(finding, cause=cause, details={**finding.details, **details, "line": line})

    def _renumbered(self, text: str) -> str:
        def place(found: re.Match[str]) -> str:
            if not (cue := self._cue_on(int(found[1]))):
                return found[0]
            whose = "" if text.startswith(f"{cue.owner},") else f"by {cue.owner} "
            return f"on line {line}" if (line := self._own_line(cue)) else f"{whose}at {cue.at - cue.act_start:g} s"

        return re.sub(r"on line (\d+)", place, text)

    def _cue_on(self, line: int | None) -> Cue | None:
        return next((cue for cue in self.merged.cues if cue.line == line), None)

    def _own_line(self, cue: Cue) -> int | None:
        return _line_in(self.book, cue)

    def _nearest(self, frame: int) -> list[Cue]:
        """The cues that the owner has added or changed, by their distance in time from a frame."""
        time = (frame - 1) / layout.FPS
        new = [cue for cue in self.merged.cues if cue.owner in self.subjects and not _line_in(self.accepted, cue)]
        return sorted(new, key=lambda cue: (cue.at > time, max(cue.at - time, time - cue.end, 0)))

    def _line_of(self, cues: list[Cue]) -> int:
        """Of the first of these cues; or else of an entry that the owner changed, or of any cue of theirs."""
        before: dict[str, Actor | Piece] = {**self.accepted.cast, **self.accepted.scenery}
        entries: list[Actor | Piece] = [*self.book.cast.values(), *self.book.scenery.values()]
        lines = [self._own_line(cue) for cue in cues]
        lines += [
            each.line
            for each in entries
            if (each.name if each.name in self.book.cast else "scenery") in self.subjects
            and (each.name not in before or replace(before[each.name], line=each.line) != each)
        ]
        lines += [cue.line for cue in self.book.cues if cue.owner in self.subjects]
        return next(filter(None, lines), 1)

    def _free_start(self, cue: Cue) -> float | None:
        """The nearest start at which the planner refuses nothing."""
        starts = (
            cue.at + shift for shift in _SHIFTS if cue.at + shift >= 0 and cue.end + shift <= self.merged.duration
        )
        return next((at for at in starts if not self._refusals(self._with(cue, replace(cue, at=at)))), None)

    def _with(self, cue: Cue, *instead: Cue) -> Book:
        return replace(self.merged, cues=[*(each for each in self.merged.cues if each is not cue), *instead])

    def _refusals(self, book: Book) -> tuple[Finding, ...]:
        return check_book(book, self.scene).refusals


def _line_in(book: Book, cue: Cue) -> int | None:
    return next((each.line for each in book.cues if replace(cue, line=each.line) == each), None)


def _has(findings: tuple[Finding, ...], one: Finding) -> bool:
    return any((each.check, each.owner, each.frame) == (one.check, one.owner, one.frame) for each in findings)
