"""Pack: one folder with a version and all that it reads, proven by playback after the folder has moved."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ...cache_io.names import names_in
from ...core.errors import BadInput
from ...core.files import (
    File,
    files_under,
    flush,
    flush_tree,
    make_folder,
    patiently,
    sha256,
    write_atomically,
    write_json,
)
from ...core.findings import Finding, Report
from ...core.litter import is_litter
from ...core.locks import Busy, locked
from ...core.path_limit import require_short
from ...core.progress import Progress, Steps, portion
from ...core.protection import require_outside_versions
from ...core.scratch import scratch
from ..gate.options import DEFAULTS, Options
from ..gate.sources import blend_path
from ..reports.report_page import report_page
from ..store.manifest import LONGEST_RECORD
from ..workers.job import Job
from ..workers.launch import run_job
from .choosing import store_of, version_in
from .verify import replayed, verify

PACK_FORMAT = 1
ID = "self_contained"


@dataclass(frozen=True)
class Gather(Job[list[str]], function=".pack_job:gather"):
    """Write `source` as `target`, with all that it reads beside it. The answer is what stayed outside."""

    source: Path
    target: Path
    home: Path


def pack(scene: File, output: File, version: str | None = None, options: Options = DEFAULTS) -> Steps[Report]:
    """`output` must be new or empty. It appears whole and proven, or not at all."""
    working, store, target = blend_path(scene), store_of(scene), blend_path(output)
    version = version_in(store, version)
    _must_be_free(target, store.folder)
    details = {"scene": working, "packed": version, "output": None}
    hashed = yield from portion(verify(working, version, playback=False), 0, 0.1)
    if hashed.refusals:
        return replace(hashed, details=details)

    source = store.blend(version)
    with _staging(target) as staging, scratch() as work:
        built, moved = staging / "built-here", staging / "moved" / "here"  # as long: what fits in one fits in both
        job = Gather(source, built / source.name, working.parent)
        strays = yield from portion(run_job(job, work, options.allowance, "pack"), 0.1, 0.5)
        moved.parent.mkdir()
        patiently(lambda: built.rename(moved))  # at this depth, no path that leaves the folder still holds
        played = yield from portion(replayed(store, version, moved / source.name, work, options), 0.5, 0.9)
        findings = (_renamed(each, moved, target) for each in (*_containment(strays, source.name), *played))
        report = Report((*hashed.findings, *findings), details=details)
        if report.refusals:
            return report
        yield Progress("Hashing the pack", 0.9)
        report = replace(report, details={**details, "output": target, "path": target / source.name})
        _label(moved, source.name, version, report)
        flush_tree(moved)
        if target.exists():
            for litter in filter(lambda each: is_litter(each.name), target.iterdir()):
                litter.unlink()
            target.rmdir()
        patiently(lambda: moved.rename(target))
        flush(target.parent)
    return report


def _must_be_free(target: Path, store: Path) -> None:
    require_outside_versions(target)
    if target.is_relative_to(store):
        raise BadInput(f"{target} is inside the version store. Pack into another folder.")
    if target.is_symlink() or (target.exists() and (not target.is_dir() or names_in(target))):
        raise BadInput(f"{target} already exists. Pack into a new or an empty folder.")


@contextmanager
def _staging(target: Path) -> Iterator[Path]:
    """A hidden folder beside the target. What a dead writer left there goes first."""
    folder = target.with_name(f".{target.name}.stagecheck-pack")
    require_short([folder / "moved" / "here" / LONGEST_RECORD])
    make_folder(target.parent)
    try:
        with locked(folder.with_suffix(".stagecheck-lock"), wait_seconds=0):
            shutil.rmtree(folder, ignore_errors=True)
            try:
                folder.mkdir()
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    except Busy:
        raise BadInput(f"Another Stagecheck is writing {target}. Wait for it to finish.") from None


def _containment(strays: list[str], blend: str) -> Iterator[Finding]:
    for path in strays:
        cause = f"The packed scene would still read {path}, outside the pack."
        fix = "Pack that file into the .blend, or remove what uses it, and commit again."
        yield Finding(ID, "refused", Path(path).name, cause=cause, fix=fix, stage="reopened")
    if not strays:
        cause = f"{blend} and its libraries read no file outside the pack."
        yield Finding(ID, "passed", blend, measured=0, limit=0, unit="files", cause=cause, stage="reopened")


def _renamed(finding: Finding, played_in: Path, target: Path) -> Finding:
    """Findings name files where the user will find them."""

    def moved(text: str) -> str:
        return text.replace(str(played_in), str(target))

    details = {key: moved(value) if isinstance(value, str) else value for key, value in finding.details.items()}
    return replace(finding, cause=moved(finding.cause), details=details)


def _label(folder: Path, blend: str, version: str, report: Report) -> None:
    write_atomically(folder / "report.html", report_page(report))
    hashes = {name: sha256(folder / name) for name in files_under(folder) if not is_litter(Path(name).name)}
    write_json(folder / "pack.json", {"format": PACK_FORMAT, "blend": blend, "version": version, "files": hashes})
