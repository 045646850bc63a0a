"""Which versions have been the accepted one, and in what order."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from . import manifest
from .choices import choices_in
from .manifest import DamagedStore, read_manifest


class Origin(NamedTuple):
    parent: str | None
    is_take: bool


def number(version: str) -> int:
    return int(version[1:])


def origin_of(store: Path, version: str) -> Origin | None:
    """None if its manifest is damaged. That of a long shot is large, so it is read once."""
    with suppress(DamagedStore, OSError):
        status = (store / version / manifest.FILE).stat()
        return _origin(store / version, status.st_ctime_ns, status.st_mtime_ns, status.st_size)
    return None


def is_take(store: Path, version: str) -> bool:
    return bool((origin := origin_of(store, version)) and origin.is_take)


def in_order_of_acceptance(store: Path, versions: Sequence[str]) -> list[str]:
    """Those of `versions` that have ever been accepted, by a commit or by a person. The last is the latest."""
    times = {version: (number(version), 0) for version in versions if not is_take(store, version)}
    for place, choice in enumerate(choices_in(store), start=1):
        if choice.version in versions:
            times[choice.version] = number(choice.newest), place
    return sorted(times, key=times.__getitem__)


def ancestry(store: Path, version: str, versions: Sequence[str]) -> Iterator[str]:
    """The version, its parent, and so on. Past one that is lost or damaged, it goes on with the next older commit."""
    yield version
    wanted = _parent(store, version)
    for older in reversed(versions):
        if older == wanted or (number(older) <= number(wanted) and not is_take(store, older)):
            yield older
            wanted = _parent(store, older)


def _parent(store: Path, version: str) -> str:
    origin = origin_of(store, version)
    return (origin.parent or "v0") if origin else f"v{number(version) - 1}"


@lru_cache(maxsize=1024)
def _origin(folder: Path, *changed: int) -> Origin:
    record = read_manifest(folder)
    return Origin(record.parent, record.is_take)
