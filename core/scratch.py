"""Temporary folders that outlive no owner. By the lock beside each, the next run tells dead from busy."""

import re
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from .errors import StagecheckError
from .files import remove_tree
from .locks import is_held, locked


@contextmanager
def claimed(parent: Path, prefix: str, mode: int = 0o777) -> Iterator[Path]:
    """A new, empty folder. It is removed afterwards, and so is any folder that is named `<its name>.<anything>`."""
    with claimed_name(parent, prefix) as folder:
        folder.mkdir(mode)
        yield folder


@contextmanager
def claimed_name(parent: Path, prefix: str) -> Iterator[Path]:
    """The same without making the folder, which a full disk would not allow."""
    sweep(parent, prefix)
    folder = parent / f"{prefix}{uuid.uuid4().hex[:12]}"
    with locked(_lock_of(folder)):
        try:
            yield folder
        finally:
            _remove(folder)


def scratch() -> AbstractContextManager[Path]:
    """A private folder among the system's temporary files."""
    return claimed(Path(tempfile.gettempdir()), "stagecheck-scratch-", 0o700)


def has_owner(folder: Path) -> bool:
    return is_held(_lock_of(folder))


def sweep(parent: Path, prefix: str) -> None:
    """Remove the folders of dead owners."""
    pattern = re.compile(rf"{re.escape(prefix)}[0-9a-f]{{12}}(?=\.|$)")
    for name in {match[0] for entry in parent.glob(f"{prefix}*") if (match := pattern.match(entry.name))}:
        with suppress(StagecheckError, OSError), locked(_lock_of(parent / name), wait_seconds=0):
            _remove(parent / name)


def _remove(folder: Path) -> None:
    for each in (folder, *folder.parent.glob(f"{folder.name}.*")):
        if each != _lock_of(folder):
            remove_tree(each)


def _lock_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")
