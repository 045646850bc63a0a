"""Turn a proven candidate into a version: its evidence, its hashes and its manifest."""

import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ... import __version__
from ...cache_io import bake_record
from ...cache_io.names import BODIES_FILE
from ...checks.catalogue import in_force
from ...checks.missing_file import FILES
from ...checks.trace import Trace
from ...core.files import files_under, flush_tree, sha256, shared_files, write_atomically
from ...core.findings import Report
from ...core.litter import is_litter
from ...core.protection import protect
from ...core.recording import Recording
from ..reports.attachments import store_marks
from ..reports.report_page import report_page
from ..store import manifest
from ..store.records import now, signature
from ..store.store import Store
from .options import Options
from .prove import Proof


def seal(
    store: Store, candidate: Path, proof: Proof, parent: str | None, message: str, logs: Path, options: Options
) -> Report:
    """Make the candidate's folder a whole version, ready to be accepted, and return the report with its name."""
    assert proof.playback, "only a candidate that was reopened can be accepted"
    staging, version = candidate.parent, store.next_version()
    signed = {"message": message, "author": signature(options.author), "date": now(), "take": options.take}
    report = replace(proof.report, version=version, details={**proof.report.details, **signed})
    shutil.copytree(logs, staging / manifest.LOGS)
    if proof.prepared.bodies:
        with suppress(FileNotFoundError):  # it was the parent's, and that has been pruned: the race is lost
            shutil.copyfile(proof.prepared.bodies, staging / BODIES_FILE)
    Trace.of(proof.playback).save(staging / manifest.TRACE)
    store_marks(report, staging)
    _write_report(staging, report)
    # If the race is lost, the parent may be gone.
    inherited = store.manifest(parent).files if parent and parent == store.head() else {}
    before = store.folder / (parent or "")
    names = [name for name in files_under(staging) if not is_litter(name.rpartition("/")[2])]
    reused = shared_files(staging, before, inherited.keys() & names)  # they were hashed when they were linked
    new = {name: sha256(staging / name) for name in names if name not in reused}
    record = manifest.Manifest(
        version=version,
        parent=parent,
        message=message,
        date=report.details["date"],
        blend=candidate.name,
        blender=report.details["blender"],
        stagecheck=__version__,
        limits=in_force(proof.prepared.limits).to_json(),
        files={name: new.get(name) or inherited[name] for name in names},
        outside_files=dict(_outside_hashes(proof.playback, staging)),
        bakes=bake_record.to_json(proof.prepared.bakes),
        author=report.details["author"],
        is_take=options.take,
    )
    _share_unchanged(staging, new, before, inherited)
    write_atomically(staging / manifest.FILE, record.dumps())
    flush_tree(staging, before if parent else None)
    protect(staging)
    return report


def renumber(staging: Path, report: Report, version: str) -> Report:
    """Give a sealed folder another name, because another version has got its own."""
    record = manifest.read_manifest(staging, report.version)
    report, named = replace(report, version=version), (manifest.REPORT, manifest.REPORT_PAGE)
    for name in (*named, manifest.FILE):
        (staging / name).chmod(stat.S_IRUSR | stat.S_IWUSR)  # Windows replaces no read-only file
    _write_report(staging, report)
    files = {**record.files, **{name: sha256(staging / name) for name in named}}
    write_atomically(staging / manifest.FILE, replace(record, version=version, files=files).dumps())
    protect(staging)
    return report


def _write_report(staging: Path, report: Report) -> None:
    write_atomically(staging / manifest.REPORT, report.dumps())
    write_atomically(staging / manifest.REPORT_PAGE, report_page(report))


def _outside_hashes(playback: Recording, staging: Path) -> Iterator[tuple[str, str]]:
    """A path that the scene gives as relative stays so, and holds after the project folder has moved."""
    for file in playback.facts(FILES)["files"]:
        for path in file.found if file.is_used else ():
            if not path.is_relative_to(staging):
                kept = Path(os.path.relpath(path, staging)) if file.follows_scene else path
                yield kept.as_posix(), sha256(path)


def _share_unchanged(staging: Path, hashes: Mapping[str, str], parent: Path, parent_hashes: Mapping[str, str]) -> None:
    """Replace each file that the parent version also has by a hard link to the parent's, if that is still sound."""
    link = staging / ".link"
    for name, digest in hashes.items():
        if parent_hashes.get(name) == digest:
            ours, theirs = staging / name, parent / name
            with suppress(OSError):  # no hard links here, or the parent's file is gone: keep our copy
                if sha256(theirs) == digest:
                    link.hardlink_to(theirs)
                    link.replace(ours)
    link.unlink(missing_ok=True)
