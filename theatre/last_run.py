"""What `play` remembers of the last play that was accepted in a folder."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from ..core.errors import BadInput
from ..core.files import read_json, write_json
from ..production.store.store import Store

RECORD_FORMAT = 1
ACCEPTED = ".accepted.toml"


class Run(TypedDict, total=False):
    """A record may lack any but `book`, `stage`, `fingerprint` and `version`, and before the first commit those too.

    Its file adds `relative`, with book and stage again for a project that has moved, and during a commit `pending`,
    the record as it will be if that is accepted.
    """

    book: str
    stage: str | None
    fingerprint: str  # of all that the build read
    version: str
    message: str  # that version's
    written: str | None  # the book's text as its author last played it
    accepted: str  # the text that was built: the same, or with merged cues
    working: str | None  # the hash of the working file that `play` left
    incoming: str | None  # only until the working file has been replaced: the hash of the new one, once that is known


def record_path(scene: Path) -> Path:
    return scene.parent / ".stagecheck" / f"{scene.stem}.play.json"


def last_run(scene: Path) -> Run:
    """Empty if there is no record that can be read."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if (run := read_json(record_path(scene)))["format"] == RECORD_FORMAT:
            if (pending := run.pop("pending", None)) and _was_accepted(scene, pending):
                run = pending
            places = {key: scene.parent / path for key, path in dict(run.pop("relative", {})).items()}
            return run | {key: os.path.normpath(path) for key, path in places.items() if path.is_file()}
    return {}


def remember(scene: Path, run: Run, pending: Run | None = None) -> None:
    record = _stored(scene, run) | ({"pending": _stored(scene, pending)} if pending else {})
    write_json(record_path(scene), record)


def run_that_wrote(book: Path) -> Run:
    """Empty, unless `book` is the copy that a play left of its accepted book."""
    if not book.name.lower().endswith(ACCEPTED):
        return {}
    return last_run(book.absolute().with_name(f"{book.name[: -len(ACCEPTED)]}.blend"))


def original(book: Path) -> Path:
    """The book from whose folder the paths in `book` lead: itself, unless it is an accepted copy."""
    source = Path(run_that_wrote(book).get("book", book)).absolute()
    return source if source.parent.is_dir() else book.absolute()


def _stored(scene: Path, run: Run) -> dict[str, object]:
    relative = {}
    for key, path in (("book", run.get("book")), ("stage", run.get("stage"))):
        with suppress(ValueError):  # another drive
            if path:
                relative[key] = Path(os.path.relpath(path, scene.parent)).as_posix()
    return {**run, "format": RECORD_FORMAT, "relative": relative}


def _was_accepted(scene: Path, pending: Run) -> bool:
    store = Store.beside(scene)
    with suppress(BadInput):
        version = pending["version"]
        return version in store.history() and store.manifest(version).message == pending["message"]
    return False
