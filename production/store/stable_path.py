"""The stable path: `accepted/shot.blend` and its caches, which always play the accepted version.

It is a plain folder at a version's own depth, so it needs no symbolic link and relative paths hold in it. Its files are
hard links to the version's, or copies where the disk has none. A new folder is built aside and swapped in whole.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

from ...cache_io.folders import copy_file
from ...core.errors import StagecheckError
from ...core.files import flush, flush_tree, patiently, read_json, remove_tree
from ...core.findings import Finding
from ...core.protection import STABLE, protect
from . import integrity, manifest
from .manifest import DamagedStore, is_evidence, link_command
from .store import Store

_LEAVING = f".{STABLE}-old"


def stable_path(store: Store) -> Path:
    return store.folder / STABLE / store.manifest(store.accepted()).blend


def playing(store: Store) -> str | None:
    """The version that the stable path says it holds."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if (version := read_json(store.folder / STABLE / manifest.FILE)["version"]) in store.versions():
            return version
    return None


def follow_head(store: Store, *, anew: bool = False) -> tuple[Finding, ...]:
    """Make the stable path play the accepted version. That is accepted all the same, so a failure is a warning."""
    try:
        while anew or playing(store) != store.head() or (store.folder / _LEAVING).exists():
            anew = not _put_in_place(store, store.head())
    except (OSError, StagecheckError) as error:
        old = f"still plays {version}" if (version := playing(store)) else "plays no version"
        cause = f"The stable path in {store.folder / STABLE} {old}, because it could not be changed: {error}"
        fix = f"Close whatever has a file open there, and run `{link_command(store.folder)}`."
        return (Finding("stable_path", "warning", STABLE, cause=cause, fix=fix, stage="reopened"),)
    return ()


def faults(store: Store, digests: integrity.Digests) -> list[Finding]:
    """Compare it with the accepted version, after finishing the swap of a writer who died. An old store has none."""
    with suppress(DamagedStore):  # `HEAD`, which has a finding of its own
        head = store.accepted()
        if store.ahead():
            return []
        is_behind = playing(store) not in (head, None) or (store.folder / _LEAVING).exists()
        if is_behind and (warnings := follow_head(store)):
            return list(warnings)
        found = integrity.stable_files(store, head, digests) if (store.folder / STABLE).exists() else []
        return found if store.head() == head else []  # or a writer was at work as we looked
    return []


def _put_in_place(store: Store, version: str | None) -> bool:
    """False if `HEAD` has moved on meanwhile."""
    stable, leaving = store.folder / STABLE, store.folder / _LEAVING
    with store.spare_name() as new:
        if version:
            _mirror(store, version, new)
        with store.writing():
            if store.head() != version:
                return False
            before = playing(store)
            remove_tree(leaving)
            if stable.exists():
                patiently(lambda: stable.rename(leaving))
            try:
                if version:
                    patiently(lambda: new.rename(stable))
            except OSError:
                if leaving.exists():
                    leaving.rename(stable)
                raise
            flush(store.folder)
            if leaving.exists():  # what cannot be deleted now is then the next writer's to sweep
                leaving.rename(spent := new.with_name(f"{new.name}.old"))
                remove_tree(spent)
    if before and sys.platform == "win32":  # which keeps one read-only mark for all names of a file
        protect(store.folder / before)
    return True


def _mirror(store: Store, version: str, folder: Path) -> None:
    source = store.folder / version
    names = [*(name for name in store.manifest(version).files if not is_evidence(name)), manifest.FILE]
    for parent in {(folder / name).parent for name in names}:
        parent.mkdir(parents=True, exist_ok=True)
    for name in names:
        try:
            os.link(source / name, folder / name)
        except OSError:  # a disk without hard links, or another user's file
            copy_file(source / name, folder / name)
    flush_tree(folder, source)
    protect(folder)
