"""Compare what a store holds with what its manifests say. No Blender here."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...core.errors import BadInput
from ...core.files import files_under, sha256
from ...core.findings import Finding, Status
from ...core.limits import Limit
from ...core.litter import is_litter
from ...core.progress import Progress, Steps
from ...core.protection import STABLE
from . import manifest, remarks
from .lineage import number
from .manifest import DamagedStore, Manifest, is_evidence, link_command, way_back
from .store import SET_ASIDE, Store

ID = "integrity"
_LOST = Limit(ID, "Integrity", 0, "files")  # no project can set it
_NAMED = 50  # faulty files that get a finding of their own, in each version
_FILES_A_STEP = 200

Digests = dict[tuple[int, int], str]  # by device and inode, because versions share the files that did not change


def own_files(store: Store, version: str, digests: Digests) -> Steps[list[Finding]]:
    """A finding for each file that is not as it was committed, and last one for the version.

    Only the scene, its caches and the manifest that vouches for them can refuse it.
    """
    try:
        record = store.manifest(version)
    except DamagedStore as error:
        return [_finding("refused", f"{version}/{manifest.FILE}", str(error))]
    folder, faults = store.folder / version, {}
    files = {name: wanted for name, wanted in record.files.items() if not _is_litter(name)}
    for done, (name, wanted) in enumerate(files.items()):
        if done % _FILES_A_STEP == 0:
            yield Progress(f"Hashing {version}", done / len(files))
        if fault := _fault(folder / name, wanted, digests):
            faults[name] = fault
    lost = {f"{version}/{name}": fault for name, fault in faults.items() if not is_evidence(name)}
    findings = [_finding("refused", name, f"{name} {lost[name]}.", way_back(store.folder)) for name in [*lost][:_NAMED]]
    for name in filter(is_evidence, faults):
        cause = f"{version}/{name} {faults[name]}. The scene plays without it."
        findings.append(_finding("warning", f"{version}/{name}", cause, "Put it back from a backup, if you need it."))
    strays = sorted(name for name in {*files_under(folder)} - {*files, manifest.FILE} if not _is_litter(name))
    for name in strays[:_NAMED]:
        cause = f"{version}/{name} was not committed with this version."
        findings.append(_finding("warning", f"{version}/{name}", cause, "Move it out of the store."))
    cause = f"{len(files) - len(faults)} of the {len(files)} files of {version} match their hashes."
    total = _LOST.finding(
        version, len(lost), 0, cause=cause, stage="reopened", details={"faults": lost} if lost else {}
    )
    return [*findings, *_gap_before(store, record), total]


def is_whole(store: Store, version: str, name: str) -> bool:
    """Whether one file of a version is as it was committed."""
    return not _fault(store.folder / version / name, store.manifest(version).files.get(name, ""), {})


def outside_files(store: Store, version: str) -> Iterator[Finding]:
    for name, wanted in store.manifest(version).outside_files.items():
        path = Path(os.path.normpath(store.folder / version / name))
        if fault := _fault(path, wanted, {}):
            cause = f"The outside file {path} {fault}, so {version} may no longer play as it did."
            yield _finding("refused", str(path), cause, "Put it back from a backup, or commit the scene again.")


def stable_files(store: Store, version: str, digests: Digests) -> list[Finding]:
    """A refusal for each file on the stable path that is not the version's."""
    folder = store.folder / STABLE
    fix = f"If {version} itself is sound, make the path anew with `{link_command(store.folder)}`."
    try:
        files = manifest.read_manifest(folder, version).files
    except DamagedStore:
        return [_finding("refused", name := f"{STABLE}/{manifest.FILE}", f"{name} is not that of {version}.", fix)]
    played = (name for name in files if not is_evidence(name) and not _is_litter(name))
    faults = ((f"{STABLE}/{name}", _fault(folder / name, files[name], digests)) for name in played)
    return [_finding("refused", name, f"{name} {fault}.", fix) for name, fault in faults if fault][:_NAMED]


def remark_faults(store: Store, version: str) -> Iterator[Finding]:
    try:
        remarks.remarks_on(store.folder, version)
    except BadInput as error:
        yield _finding("warning", f"{remarks.FOLDER}/{version}.json", str(error))


def head_faults(store: Store) -> list[Finding]:
    """One flipped bit turns v0003 into v0002, so a `HEAD` that is behind is damage too."""
    try:
        ahead = store.ahead() if store.head() or not store.stored() else []
    except DamagedStore as error:
        return [_finding("refused", "HEAD", str(error))]
    if not ahead:
        return []
    cause = f"HEAD names {store.head()}, but {ahead[-1]} was the last to be accepted."
    fix = f"{way_back(store.folder)} To choose a version on purpose, use `stagecheck accept`."
    return [_finding("refused", "HEAD", cause, fix)]


def _gap_before(store: Store, record: Manifest) -> Iterator[Finding]:
    """Pruning takes the oldest first, so it leaves no gap but behind a pin."""
    is_gone = record.parent and not any((store.folder / f"{record.parent}{end}").exists() for end in ("", SET_ASIDE))
    older = (name for name in store.versions() if number(name) < number(record.parent or "v0"))
    if is_gone and not all(_was_ever_pinned(store, name) for name in older):
        cause = f"{record.parent}, the parent of {record.version}, is missing, though older versions are there."
        yield _finding("warning", str(record.parent), cause, "Put it back from a backup, unless it was meant to go.")


def _was_ever_pinned(store: Store, version: str) -> bool:
    with suppress(BadInput):
        return any(each.kind == "pin" for each in remarks.remarks_on(store.folder, version))
    return True


def _is_litter(name: str) -> bool:
    return is_litter(name.rpartition("/")[2])


def _fault(path: Path, wanted: str, digests: Digests) -> str | None:
    try:
        status = path.stat()
        if not path.is_file():
            return "is not a file"
        if not status.st_ino or (status.st_dev, status.st_ino) not in digests:
            digests[status.st_dev, status.st_ino] = sha256(path)
    except (FileNotFoundError, NotADirectoryError):
        return "is missing"
    except OSError as error:
        return f"is unreadable ({error.strerror})"
    return None if digests[status.st_dev, status.st_ino] == wanted else "has changed since the commit"


def _finding(status: Status, subject: str, cause: str, fix: str = "") -> Finding:
    return Finding(ID, status, subject, cause=cause, fix=fix, stage="reopened")
