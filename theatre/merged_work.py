"""What owners have put into a play since its book was last played. Playing the book again must not undo it."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..core.errors import BadInput
from ..core.findings import Finding, Report
from ..core.progress import Steps
from ..core.scratch import scratch
from ..production.proposals.inbox import Inbox
from ..production.store.store import Store
from ..production.workers.launch import run_job
from .book.model import Book
from .book.parts import Part, parts_of, text_of
from .book.reading import read_book
from .last_run import ACCEPTED, Run, last_run
from .messages import ReadStoredBook
from .own_copy import without_place
from .plan import check_book

_AFRESH = "To leave that work out, play with --afresh; its version stays in the store."


def book_in(scene: Path, version: str) -> Steps[str]:
    """The text of the book from which a version was built."""
    with scratch() as logs:
        text = yield from run_job(ReadStoredBook(Store.beside(scene).blend(version)), logs, name="book")
    if text is None:
        raise BadInput(f"{version} of {scene.name} holds no cue book.")
    return text


def with_merged_cues(book: Book, planned: Report, scene: Path) -> Steps[tuple[Book, Report]]:
    """The book with the cues that were merged into its play, and the planner's answer in place of `planned`."""
    written, accepted = yield from _texts(scene, last_run(scene))
    if written == accepted:
        return book, planned
    base, theirs, ours = (
        _entries(parts_of(book.path, text)) if text else {} for text in (written, accepted, book.text)
    )
    merged = [key for key in theirs | base if not _holds(ours.get(key), base.get(key), theirs.get(key))]
    if not merged:
        return book, planned
    if clashes := [key for key in merged if ours.get(key) != base.get(key)]:
        cause = "The book and a merged proposal change {} in different ways."
        return book, _conflicts(scene, ((each, cause.format(each)) for each in _subjects(clashes)))
    entries = theirs | {key: ours.get(key) for key in ours | theirs if key not in merged}
    names = ", ".join(_subjects(merged))
    try:
        book = read_book(book.path, accepted if entries == theirs else text_of(_parts(entries)))
        planned = check_book(book, scene)
        faults = [each.cause for each in planned.refusals]
    except BadInput as error:
        faults = str(error).splitlines()
    if faults:  # their line numbers are of a text that nobody has
        causes = (f"With what was merged for {names}: {without_place(each)}" for each in faults)
        return book, _conflicts(scene, ((book.path.name, cause) for cause in causes))
    cause = f"What was merged for {names} stays in the play. The whole book is {scene.stem}{ACCEPTED}."
    return book, Report((*planned.findings, Finding("proposal", "passed", names, cause=cause, stage="plan")))


def later_versions(scene: Path, run: Run) -> list[str]:
    """Those that hold what no book does, newest first. With no record of a run, any merge may."""
    history = Store.beside(scene).history()
    if "version" not in run:
        return list(itertools.takewhile(Inbox(scene).is_merge, history))
    return [version for version in history if int(version[1:]) > int(run["version"][1:])]


def would_undo(scene: Path, later: list[str]) -> Finding:
    store = Store.beside(scene)
    named = ", ".join(f'{version} ("{store.manifest(version).message}")' for version in reversed(later))
    cause = f"Building the play again would undo what was merged or committed into it: {named}."
    fix = f"Play the book into another folder. {_AFRESH}"
    return Finding("conflict", "refused", scene.name, cause=cause, fix=fix, stage="plan")


def _texts(scene: Path, run: Run) -> Steps[tuple[str, str]]:
    """The book as its author last played it, empty if unknown, and as it was accepted."""
    if written := run.get("written"):
        return written, run["accepted"]
    store, inbox = Store.beside(scene), Inbox(scene)
    history = list(itertools.dropwhile(lambda version: version != run.get("version"), store.history()))
    if not history or not inbox.is_merge(history[0]):
        return "", ""
    played = next(itertools.filterfalse(inbox.is_merge, history), None)
    return (yield from book_in(scene, played)) if played else "", (yield from book_in(scene, history[0]))


def _holds(ours: Any, base: Any, theirs: Any) -> bool:
    """Whether our entry has what theirs changes from the base: the cues that it adds, and none that it takes away."""
    if theirs in (base, ours):
        return True
    lists = [each or [] for each in (ours, base, theirs)]
    if not all(isinstance(each, list) and all(isinstance(cue, tuple) for cue in each) for each in lists):
        return False
    ours, base, theirs = lists
    return all((cue in ours) == (cue in theirs) for cue in base + theirs if (cue in base) != (cue in theirs))


def _entries(parts: dict[str, Part]) -> dict[tuple[str, str], Any]:
    return {(subject, key): value for subject, part in parts.items() for key, value in part.items()}


def _parts(entries: dict[tuple[str, str], Any]) -> dict[str, Part]:
    parts: dict[str, Part] = {}
    for (subject, key), value in entries.items():
        if value is not None:
            parts.setdefault(subject, {})[key] = value
    return parts


def _subjects(keys: list[tuple[str, str]]) -> list[str]:
    return sorted({subject for subject, _ in keys})


def _conflicts(scene: Path, causes: Iterable[tuple[str, str]]) -> Report:
    fix = f"Bring the merged cues into the book from {scene.with_suffix(ACCEPTED)}. {_AFRESH}"
    return Report(tuple(Finding("conflict", "refused", it, cause=cause, fix=fix, stage="plan") for it, cause in causes))
