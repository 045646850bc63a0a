"""Find the version that a user means."""

import re

from ...core.errors import BadInput
from ...core.files import File
from ...core.protection import STABLE
from ..gate.sources import blend_path
from ..store.store import Store


def store_of(scene: File) -> Store:
    """The store of a working file, which itself may be lost. It has at least one version."""
    path = blend_path(scene)
    if path.suffix.lower() != ".blend":
        raise BadInput(f"{path} does not end in .blend. Name the working file, not its versions.")
    store = Store.beside(path)
    if not store.head() and not store.stored():
        store.accepted()
    return store


def version_in(store: Store, wanted: str | None) -> str:
    """`v0002`, `V2` and `2` are one version. `HEAD`, or nothing, is the accepted one."""
    if not wanted or wanted.lower() in ("head", STABLE):
        return store.accepted()
    number = re.fullmatch(r"[vV]?(\d{1,9})", wanted.strip())
    name = f"v{int(number[1]):04d}" if number else wanted
    if name not in (versions := store.versions()):
        known = ", ".join(versions if len(versions) <= 8 else [*versions[:2], "...", *versions[-4:]])
        raise BadInput(f"{store.folder} has no version {wanted}. It has: {known}.")
    return name
