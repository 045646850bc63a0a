"""The versions as a list shows them, and where an open file stands among them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from ...core import summary
from ...core.errors import BadInput
from ..store.manifest import DamagedStore
from ..store.remarks import is_pinned, remarks_on
from ..store.store import Store


@dataclass(frozen=True)
class Entry:
    version: str
    message: str
    date: str  # in local time
    verdict: str
    author: str = ""
    is_take: bool = False
    is_pinned: bool = False
    remarks: tuple[str, ...] = ()  # notes and approvals, newest first


def working_file_of(blend: Path) -> Path | None:
    """If `blend` is the file of a version: the working file that it was committed from."""
    store = blend.parent.parent
    is_version = store == Store.beside(store.parent / blend.name).folder if blend.name and store.name else False
    return store.parent / blend.name if is_version else None


def entry(store: Store, version: str) -> Entry:
    """A version never changes, so it is read once. What people say of it is read each time."""
    try:
        found = _entry(store, version, (store.folder / version).stat().st_mtime_ns)
    except (BadInput, OSError, ValueError, LookupError, TypeError):
        return Entry(version, "Verify it to see what is wrong.", "", "Cannot be read")
    try:
        remarks = remarks_on(store.folder, version)
    except (BadInput, OSError) as error:
        return replace(found, remarks=(str(error),))
    said = (str(each) for each in reversed(remarks) if each.kind in ("note", "approval"))
    return replace(found, is_pinned=is_pinned(remarks), remarks=tuple(said))


@lru_cache(maxsize=256)
def _entry(store: Store, version: str, changed_at: int) -> Entry:
    record, verdict, others = store.manifest(version), "Passed; its report is lost", []
    with suppress(DamagedStore):
        report = store.report(version)
        others = [each for each in summary.readable(report.findings) if each.status != "passed"]
        verdict = ", ".join(filter(None, (report.status.capitalize(), summary.tally(others))))
    return Entry(
        version,
        record.message,
        f"{datetime.fromisoformat(record.date).astimezone():%Y-%m-%d %H:%M}",
        verdict,
        author=record.author,
        is_take=record.is_take,
    )
