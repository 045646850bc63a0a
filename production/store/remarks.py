"""What people say of a version: notes, approvals and pins. They lie beside it, so that its files never change."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, get_args

from .records import read_records, write_records

FOLDER = "notes"

Kind = Literal["note", "approval", "pin", "unpin"]


@dataclass(frozen=True)
class Remark:
    kind: Kind
    author: str
    date: str
    text: str = ""

    def __post_init__(self) -> None:
        datetime.fromisoformat(self.date)
        if self.kind not in get_args(Kind):
            raise ValueError(self.kind)

    def __str__(self) -> str:
        verb = {"note": "Note", "approval": "Approved", "pin": "Pinned", "unpin": "Unpinned"}[self.kind]
        return verb + (f" by {self.author}" if self.author else "") + (f": {self.text}" if self.text else "")


def remarks_file(store: Path, version: str) -> Path:
    return store / FOLDER / f"{version}.json"


def remarks_on(store: Path, version: str) -> list[Remark]:
    """Oldest first."""
    return read_records(remarks_file(store, version), Remark, "Put it back from a backup, or delete it.")


def add_remark(store: Path, version: str, remark: Remark) -> None:
    """Within the store's `writing`."""
    (store / FOLDER).mkdir(exist_ok=True)
    write_records(remarks_file(store, version), [*remarks_on(store, version), remark])


def is_pinned(remarks: Sequence[Remark]) -> bool:
    return [each.kind for each in remarks if each.kind in ("pin", "unpin")][-1:] == ["pin"]
