"""The candidate of the last refused commit: to look at, and for the next commit to take frames from.

It lies at a version's own depth, so its relative paths hold. There is at most one, and an accepted commit removes it.
"""

from contextlib import suppress
from pathlib import Path

from ...cache_io import bake_record
from ...core.files import files_under, patiently, write_atomically, write_json
from ...core.findings import Report
from ...core.protection import protect
from ..reports.attachments import store_marks
from ..store.store import Store
from .own_folder import shelf_of

FOLDER = "last-refused"
REFUSAL = "refusal.json"  # the report that it was refused with
BAKES = "bakes.json"  # the records of its bakes


def refused_candidate(working: Path) -> Path | None:
    """Its `.blend`, which has its caches and `REFUSAL` beside it. All are read-only."""
    blend = Store.beside(working).folder / FOLDER / working.name
    return blend if blend.is_file() else None


def note_bakes(staging: Path, records: bake_record.Records) -> None:
    with suppress(OSError):  # it only saves work
        write_json(staging / BAKES, bake_record.to_json(records))


def keep_candidate(store: Store, staging: Path, report: Report) -> None:
    """Make the staging folder the refused candidate, in place of the one before."""
    write_atomically(staging / REFUSAL, report.dumps())
    store_marks(report, staging)
    protect(staging)
    with store.writing():
        _set_aside(store, staging)
        patiently(lambda: staging.rename(store.folder / FOLDER))


def kept_megabytes(store: Store) -> float:
    """The disk that waits for the next commit: the refused candidate, and the scene's journals."""
    folder = store.folder / FOLDER
    own = sum((folder / name).stat().st_size for name in files_under(folder))
    return round(own / 1e6 + shelf_of(store).megabytes(), 1)


def drop_candidate(store: Store, staging: Path) -> None:
    """With the scene's journals. They only take disk now, so they may stay if another program holds them."""
    shelf_of(store).clear()
    with suppress(OSError), store.writing():
        _set_aside(store, staging)


def _set_aside(store: Store, staging: Path) -> None:
    """It is whole or gone: under this name, it is deleted with the staging folder."""
    if (old := store.folder / FOLDER).exists():
        patiently(lambda: old.rename(staging.with_name(f"{staging.name}.old")))
