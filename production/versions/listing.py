"""The versions as a list shows them, and where an open file stands among them."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from ...core import summary
from ...core.errors import BadInput
from ..store.manifest import DamagedStore
from ..store.store import Store


@dataclass(frozen=True)
class Entry:
    version: str
    message: str
    date: str  # in local time
    verdict: str
    is_clean: bool  # it passed with no warning, and can be read
    thumbnail: Path | None = None


def working_file_of(blend: Path) -> Path | None:
    """If `blend` is the file of a version: the working file that it was committed from."""
    store = blend.parent.parent
    is_version = store == Store.beside(store.parent / blend.name).folder if blend.name and store.name else False
    return store.parent / blend.name if is_version else None


def entry(store: Store, version: str) -> Entry:
    """A panel may ask on every redraw: a version never changes, so it is read once."""
    try:
        return _entry(store, version, (store.folder / version).stat().st_mtime_ns)
    except (BadInput, OSError, ValueError, LookupError, TypeError):
        return Entry(version, "Verify it to see what is wrong.", "", "Cannot be read", is_clean=False)


@lru_cache(maxsize=256)
def _entry(store: Store, version: str, changed_at: int) -> Entry:
    record, verdict, others = store.manifest(version), "Passed; its report is lost", []
    with suppress(DamagedStore):
        report = store.report(version)
        others = [each for each in summary.readable(report.findings) if each.status != "passed"]
        verdict = ", ".join(filter(None, (report.status.capitalize(), summary.tally(others))))
    thumbnail = store.folder / version / summary.THUMBNAIL
    return Entry(
        version,
        record.message,
        f"{datetime.fromisoformat(record.date).astimezone():%Y-%m-%d %H:%M}",
        verdict,
        is_clean=all(each.status != "warning" for each in others),
        thumbnail=thumbnail if thumbnail.is_file() else None,
    )
