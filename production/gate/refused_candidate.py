"""The candidate of the last refused commit: to look at, and for the next commit to take frames from.

It lies at a version's own depth, so its relative paths hold. There is at most one, and an accepted commit removes it.
"""

from contextlib import suppress
from pathlib import Path

from ...core.files import patiently, write_atomically
from ...core.findings import Report
from ...core.protection import protect
from ..reports.attachments import store_marks
from ..store.store import Store

FOLDER = "last-refused"
REFUSAL = "refusal.json"  # the report that it was refused with


def refused_candidate(working: Path) -> Path | None:
    """Its `.blend`, which has its caches and `REFUSAL` beside it. All are read-only."""
    blend = Store.beside(working).folder / FOLDER / working.name
    return blend if blend.is_file() else None


def keep_candidate(store: Store, staging: Path, report: Report) -> None:
    """Make the staging folder the refused candidate, in place of the one before."""
    write_atomically(staging / REFUSAL, report.dumps())
    store_marks(report, staging)
    protect(staging)
    with store.writing():
        _set_aside(store, staging)
        patiently(lambda: staging.rename(store.folder / FOLDER))


def drop_candidate(store: Store, staging: Path) -> None:
    """It only takes disk now, so it may stay if another program holds it."""
    with suppress(OSError), store.writing():
        _set_aside(store, staging)


def _set_aside(store: Store, staging: Path) -> None:
    """It is whole or gone: under this name, it is deleted with the staging folder."""
    if (old := store.folder / FOLDER).exists():
        patiently(lambda: old.rename(staging.with_name(f"{staging.name}.old")))
