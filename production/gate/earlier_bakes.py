"""The bakes that a scene has had before, whose frames a new bake may take."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...cache_io import bake_record
from ...cache_io.bake_record import Records
from ...cache_io.names import cache_folder
from ...core.errors import BadInput
from ..store.store import Store
from . import comparisons
from .refused_candidate import BAKES, refused_candidate


@dataclass(frozen=True)
class EarlierBakes:
    origin: str  # in the report's words
    records: Records
    folder: Path  # of their frames


def stored_bakes(working: Path) -> Iterator[EarlierBakes]:
    """Those of the accepted version, of a newer one, and of the last refused commit. Their files are read-only."""
    store = Store.beside(working)
    for version in dict.fromkeys(filter(None, (store.head(), *store.versions()[-1:]))):
        with suppress(BadInput):  # whoever needs a sound manifest says so
            records = bake_record.from_json(store.manifest(version).bakes)
            yield EarlierBakes(version, records, cache_folder(store.blend(version)))
    if blend := refused_candidate(working):
        yield EarlierBakes("the last refused commit", comparisons.recall(blend.with_name(BAKES)), cache_folder(blend))
