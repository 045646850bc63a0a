"""The small lists that people add to a store, beside its versions: who wrote an entry, and when."""

import getpass
import os
from collections.abc import Callable, Iterable
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from ...core.errors import BadInput
from ...core.files import patiently, read_json, write_json
from .manifest import DamagedStore

T = TypeVar("T")

RECORDS_FORMAT = 1


def signature(author: str = "") -> str:
    """The name that is given; or else STAGECHECK_AUTHOR; or else the login's, if there is one."""
    try:
        return author.strip() or os.environ.get("STAGECHECK_AUTHOR", "").strip() or getpass.getuser()
    except (OSError, KeyError, ImportError):  # a container's user may have no name
        return ""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def read_records(path: Path, record: Callable[..., T], fix: str) -> list[T]:
    """Empty if there is no such file. Every field of a record is text."""
    try:
        data = patiently(lambda: read_json(path))
        if data["format"] > RECORDS_FORMAT:
            raise BadInput(f"{path} has format {data['format']}; update Stagecheck to read it.")
        if all(isinstance(value, str) for each in data["entries"] for value in each.values()):
            return [record(**each) for each in data["entries"]]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (ValueError, TypeError, KeyError, AttributeError, IsADirectoryError, RecursionError):
        pass
    raise DamagedStore(f"{path} is damaged. {fix}")


def write_records(path: Path, records: Iterable[Any]) -> None:
    write_json(path, {"format": RECORDS_FORMAT, "entries": [asdict(each) for each in records]})
