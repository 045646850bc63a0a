"""Prune: delete old versions."""

from functools import partial
from pathlib import Path

from ...core.errors import BadInput
from ...core.files import File, files_under, flush, patiently, remove_tree, writing_in
from ...core.findings import Finding, Report
from ...core.progress import Progress, Steps, portion
from ...core.protection import protect
from ..store import integrity
from ..store.lineage import number
from ..store.remarks import is_pinned, remarks_on
from ..store.store import Store
from .choosing import store_of


def prune(scene: File, keep: int, *, dry_run: bool = False, verifying: bool = True) -> Steps[Report]:
    """Keep the accepted version and those just before it, `keep` in all. If one of them is damaged, none goes.

    Pinned versions stay too, and so do those newer than the accepted one, which may yet be chosen.
    The oldest leave first, each by one rename, so that it is whole or gone. That needs no free space.
    """
    if keep < 1:
        raise BadInput(f"Cannot keep {keep} versions: the accepted one always stays. Keep 1 or more.")
    store = store_of(scene)
    history = _up_to_head(store)
    pinned = [version for version in reversed(history[keep:]) if _is_pinned(store, version)]
    old = [version for version in reversed(history[keep:]) if version not in pinned]
    findings = (yield from portion(_damage(store, history[:keep]), 0, 0.8)) if old and verifying else []
    old = [] if findings else old
    freed_bytes = _freed_bytes([store.folder / version for version in old])
    if not findings and not dry_run:
        old, findings, left_bytes = yield from portion(_delete(store, old), 0.8, 1)
        freed_bytes = max(freed_bytes - left_bytes, 0)
    kept = [version for version in store.versions() if version not in old]
    details = {"head": store.head(), "pruned": old, "kept": kept, "freed_bytes": freed_bytes, "dry_run": dry_run}
    return Report(tuple(findings), details={**details, "pinned": pinned})


def _up_to_head(store: Store) -> list[str]:
    """Newest first."""
    head = store.head()
    return [version for version in store.stored() if head and number(version) <= number(head)]


def _is_pinned(store: Store, version: str) -> bool:
    return is_pinned(remarks_on(store.folder, version))


def _damage(store: Store, versions: list[str]) -> Steps[list[Finding]]:
    findings: list[Finding] = []
    digests: integrity.Digests = {}
    for done, version in enumerate(versions):
        share = done / len(versions), (done + 1) / len(versions)
        findings += yield from portion(integrity.own_files(store, version, digests), *share)
    return [finding for finding in findings if finding.status == "refused"]


def _delete(store: Store, versions: list[str]) -> Steps[tuple[list[str], list[Finding], int]]:
    """Returns those that left the history, a warning for each that left files behind, and the size of these."""
    gone = {}
    with store.spare_name() as spare:
        for done, version in enumerate(versions):
            yield Progress(f"Deleting {version}", done / len(versions))
            leaving = spare.with_name(f"{spare.name}.{version}")
            with store.writing(), writing_in(store.folder / version):
                if version not in _up_to_head(store)[1:] or _is_pinned(store, version):  # someone else was quicker
                    continue
                patiently(partial((store.folder / version).rename, leaving))
                flush(store.folder)
            remove_tree(leaving)
            remove_tree(store.folder / "pictures" / version)
            gone[version] = leaving
    for version in store.versions():  # they may have shared files with those, which had to be made writable
        protect(store.folder / version)
    left = {version: folder for version, folder in gone.items() if folder.exists()}
    return [*gone], [_left_behind(*each) for each in left.items()], _freed_bytes([*left.values()])


def _left_behind(version: str, folder: Path) -> Finding:
    return Finding(
        check="prune",
        status="warning",
        subject=version,
        cause=f"Some files of {version} are in use, or are another user's. They are still in {folder}.",
        fix="The next commit or prune that is able to will delete them.",
    )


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
    if report.refusals:
        return "Nothing was deleted, because a version that would stay is damaged."
    spared = f" Pinned: {', '.join(pinned)}." if (pinned := report.details["pinned"]) else ""
    if not pruned:
        return f"Nothing to delete; {len(kept)} kept.{spared}"
    names = ", ".join(pruned) if len(pruned) <= 4 else f"{len(pruned)} versions, {pruned[0]} to {pruned[-1]}"
    verb = "Would delete" if report.details["dry_run"] else "Deleted"
    return f"{verb} {names}, freeing {report.details['freed_bytes'] / 1e6:.1f} MB; {len(kept)} kept.{spared}"
