"""What `play` remembers of the last play that was accepted in a folder.

    book, stage     the files that it was made from; `relative` has both again, for a project that has moved
    fingerprint     of all that the build read
    version         the version that it became, and that version's `message`
    written         the book's text as its author last played it
    accepted        the text that was built: the same, or with merged cues
    working         the hash of the working file that `play` left
    incoming        only until the working file has been replaced: the hash of the new one, once that is known
    pending         only during a commit: all the above, as they will be if it is accepted

A record may lack any but `book`, `stage`, `fingerprint` and `version`, and before the first commit those too.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.errors import BadInput
from ..core.files import read_json, write_json
from ..production.store.store import Store

RECORD_FORMAT = 1
ACCEPTED = ".accepted.toml"

Run = dict[str, Any]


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


def _stored(scene: Path, run: Run) -> Run:
    relative = {}
    for key in filter(run.get, ("book", "stage")):
        with suppress(ValueError):  # another drive
            relative[key] = Path(os.path.relpath(run[key], scene.parent)).as_posix()
    return {**run, "format": RECORD_FORMAT, "relative": relative}


def _was_accepted(scene: Path, pending: Run) -> bool:
    store = Store.beside(scene)
    with suppress(BadInput):
        version = pending["version"]
        return version in store.history() and store.manifest(version).message == pending["message"]
    return False
