"""Prune: delete old versions."""

import shutil
from pathlib import Path

from ...checks.errors import BadInput
from ...checks.findings import Report
from ...checks.progress import Progress, Steps
from ..files import files_under, flush
from ..store import Store
from .choosing import File, store_of


def prune(scene: File, keep: int, *, dry_run: bool = False) -> Steps[Report]:
    """Keep the accepted version and those just before it, `keep` in all. The oldest go first.

    A version leaves by one rename, so it is whole or gone, and the next writer sweeps up. That needs no free space.
    """
    if keep < 1:
        raise BadInput(f"Cannot keep {keep} versions: the accepted one always stays. Keep 1 or more.")
    store = store_of(scene)
    old = store.history()[keep:][::-1]
    freed_bytes = _freed_bytes([store.folder / version for version in old])
    if not dry_run:
        old = yield from _delete(store, old)
    kept = [version for version in store.versions() if version not in old]
    details = {"head": store.head(), "pruned": old, "kept": kept, "freed_bytes": freed_bytes, "dry_run": dry_run}
    return Report(details=details)


def _delete(store: Store, versions: list[str]) -> Steps[list[str]]:
    deleted = []
    with store.spare_name() as spare:
        for done, version in enumerate(versions):
            yield Progress(f"Deleting {version}", done / len(versions))
            leaving = spare.with_name(f"{spare.name}.{version}")
            with store.writing():
                if version not in store.history()[1:]:  # another prune was quicker, or HEAD was set back
                    continue
                (store.folder / version).rename(leaving)
                flush(store.folder)
            shutil.rmtree(leaving, ignore_errors=True)
            deleted.append(version)
    return deleted


def _freed_bytes(folders: list[Path]) -> int:
    """Versions share the files that did not change. Such a file frees its space with its last name."""
    names_left: dict[int | Path, int] = {}
    freed = 0
    for path in (folder / name for folder in folders for name in files_under(folder)):
        try:
            status = path.lstat()
        except FileNotFoundError:
            continue
        file = status.st_ino or path
        names_left[file] = names_left.get(file, status.st_nlink) - 1
        freed += 0 if names_left[file] > 0 else status.st_size
    return freed


def summary(report: Report) -> str:
    pruned, kept = report.details["pruned"], report.details["kept"]
    if not pruned:
        return f"Nothing to delete; {len(kept)} kept."
    names = ", ".join(pruned) if len(pruned) <= 4 else f"{len(pruned)} versions, {pruned[0]} to {pruned[-1]}"
    verb = "Would delete" if report.details["dry_run"] else "Deleted"
    return f"{verb} {names}, freeing {report.details['freed_bytes'] / 1e6:.1f} MB; {len(kept)} kept."
