"""Each time that a person accepted a stored version. By this, a `HEAD` that was set back is told from a damaged one.

A new list waits under a hidden name while `HEAD` is written, and counts from the moment that `HEAD` agrees with it.
"""

from dataclasses import dataclass
from pathlib import Path

from ...core.files import flush, patiently
from ...core.protection import VERSION
from .head_file import read_head
from .manifest import way_back
from .records import read_records, write_records

FILE = "choices.json"
_WAITING = ".choosing"


@dataclass(frozen=True)
class Choice:
    version: str
    newest: str  # of the versions that the store had then
    author: str
    date: str

    def __post_init__(self) -> None:
        if not (VERSION.fullmatch(self.version) and VERSION.fullmatch(self.newest)):
            raise ValueError(self)


def choices_in(store: Path) -> list[Choice]:
    """Oldest first."""
    return _agreed(store) or read_records(store / FILE, Choice, way_back(store))


def announce(store: Path, choice: Choice) -> None:
    """Within the store's `writing`, before `HEAD` is written. `settle` follows."""
    write_records(store / _WAITING, [*choices_in(store), choice])


def settle(store: Path) -> None:
    """Within the store's `writing`."""
    if _agreed(store):
        patiently(lambda: (store / _WAITING).replace(store / FILE))
        flush(store)
    elif (store / _WAITING).exists():
        (store / _WAITING).unlink()


def _agreed(store: Path) -> list[Choice]:
    waiting = read_records(store / _WAITING, Choice, "Delete it.")
    return waiting if waiting and waiting[-1].version == read_head(store) else []
