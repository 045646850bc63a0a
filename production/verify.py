"""Verify accepted versions: their files against their hashes, and their playback against what was committed."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..checks import replay
from ..checks.catalogue import judge
from ..checks.findings import Finding, Report
from ..checks.limits import Limits
from ..checks.progress import Progress, Steps, portion
from ..checks.trace import Trace
from . import manifest
from .commit import scratch
from .files import files_under, sha256
from .gate import DEFAULTS, Options, play
from .manifest import DamagedStore, Manifest
from .sealing import TRACE_FILE
from .sources import blend_path
from .store import Store

ID = "integrity"
_FIX = "Put it back from a backup, or commit the scene again."
_NAMED = 50  # faulty files named in each version


def verify(
    scene: os.PathLike[str] | str,
    version: str | None = None,
    *,
    playback: bool = True,
    options: Options = DEFAULTS,
) -> Steps[Report]:
    """Hash the files of one version, or of all. Then play that version, or the accepted one, in a fresh process."""
    store = Store.beside(blend_path(scene))
    played = version or store.accepted()
    versions = [version] if version else store.history()
    findings: list[Finding] = []
    digests: dict[tuple[int, int], str] = {}
    for done, name in enumerate(versions):
        yield Progress(f"Hashing {name}", done / len(versions) / 2)
        try:
            record = store.manifest(name)
        except DamagedStore as error:
            findings.append(Finding(ID, "refused", f"{name}/{manifest.FILE}", cause=str(error), stage="reopened"))
        else:
            findings += _own_files(store.folder / name, record, digests)
            findings += _outside_files(store.folder / name, record) if name == played else ()
    if playback and not any(each.status == "refused" and each.subject.startswith(f"{played}/") for each in findings):
        findings += yield from portion(_playback(store, played, options), 0.5, 1)
    return Report(tuple(findings), details={"verified": versions, "head": store.head()})


def _own_files(folder: Path, record: Manifest, digests: dict[tuple[int, int], str]) -> list[Finding]:
    """`digests` remembers files by inode, because versions share those that did not change."""
    faults = {}
    for name, wanted in record.files.items():
        try:
            status = (folder / name).stat()
            if not status.st_ino or (status.st_dev, status.st_ino) not in digests:
                digests[status.st_dev, status.st_ino] = sha256(folder / name)
            if digests[status.st_dev, status.st_ino] != wanted:
                faults[name] = "has changed since it was committed"
        except OSError as error:
            faults[name] = "is missing" if isinstance(error, FileNotFoundError) else f"is unreadable ({error.strerror})"
    version = folder.name
    findings = [
        Finding(ID, "refused", f"{version}/{name}", cause=f"{version}/{name} {fault}.", fix=_FIX)
        for name, fault in list(faults.items())[:_NAMED]
    ]
    for name in sorted({*files_under(folder)} - {*record.files, manifest.FILE})[:_NAMED]:
        cause = f"{version}/{name} was not committed with this version."
        findings.append(Finding(ID, "warning", f"{version}/{name}", cause=cause, fix="Move it out of the store."))
    cause = f"{len(record.files) - len(faults)} of the {len(record.files)} files of {version} match their hashes."
    findings.append(Finding(ID, "refused" if faults else "passed", version, None, len(faults), 0, "files", cause))
    return [replace(finding, stage="reopened") for finding in findings]


def _outside_files(folder: Path, record: Manifest) -> Iterator[Finding]:
    for name, wanted in record.outside_files.items():
        path = Path(os.path.normpath(folder / name))
        if not path.is_file() or sha256(path) != wanted:
            fault = "has changed since" if path.is_file() else "is gone, and was there when"
            cause = f"The outside file {path} {fault} {record.version} was committed."
            yield Finding(ID, "refused", str(path), cause=cause, fix=_FIX, stage="reopened")


def _playback(store: Store, version: str, options: Options) -> Steps[tuple[Finding, ...]]:
    record = store.manifest(version)
    limits = Limits.from_json(record.limits)
    with scratch() as work:
        recording = yield from play(store.blend(version), work, options)
        differences = Trace.load(store.folder / version / TRACE_FILE).differences(Trace.of(recording))
        then = f"when it was committed with Blender {record.blender}"
        fix = "Play it with that Blender and the outside files of that day, or commit it again."
        return (*judge(recording, limits), *replay.compare([differences], recording, limits, then, fix))
