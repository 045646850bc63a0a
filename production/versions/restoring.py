"""Restore: make the working file and its caches those of a version, and keep a backup of what they were."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...cache_io.folders import copy_file, copy_tree
from ...cache_io.names import cache_folder, frames_in
from ...core.errors import StagecheckError
from ...core.files import File, make_folder
from ...core.findings import Finding, Report
from ...core.progress import Progress, Steps, portion
from ...core.scratch import scratch
from ..gate.messages import CopyScene
from ..gate.options import DEFAULTS, Options
from ..gate.renaming import take_name
from ..gate.sources import blend_path
from ..store.swap import finish_interrupted, replacement, swap_in
from ..workers.launch import run_job
from .choosing import store_of, version_in
from .verify import replayed, verify


def restore(
    scene: File,
    version: str | None = None,
    options: Options = DEFAULTS,
    before_replacing: Callable[[], object] = lambda: None,
) -> Steps[Report]:
    """The store does not change. After a refusal, a failure or a cancel, neither does the working file.

    Only damage refuses a restore. What the world outside has done to the version since is a warning.
    """
    target, store = blend_path(scene), store_of(scene)
    version = version_in(store, version)
    hashed = yield from portion(verify(target, version, playback=False), 0, 0.1)
    if damage := [each for each in hashed.refusals if each.subject.startswith(f"{version}/")]:
        return Report(tuple(damage), details={"scene": target, "restored": None, "backup": None})

    make_folder(target.parent)
    with replacement(target) as copy, scratch() as work:
        job = CopyScene(store.blend(version), copy, options.scripts)
        yield from portion(run_job(job, work, options.allowance, "restore"), 0.1, 0.4)
        played = yield from portion(replayed(store, version, copy, work, options), 0.4, 0.9)
        findings = tuple(map(_as_warning, (*hashed.findings, *played)))
        if any(finding.status == "refused" for finding in findings):
            return Report(findings, details={"scene": target, "restored": None, "backup": None})
        yield from portion(take_name(copy, target, work, options), 0.9, 0.9)
        yield Progress("Keeping a backup", 0.9)
        backup, warnings = yield from portion(_back_up(target, work, options), 0.9, 0.95)
        yield Progress("Restoring", 0.95)
        before_replacing()
        swap_in(target, replaced=frames_in(cache_folder(target)).keys())
    return Report(findings + warnings, details={"scene": target, "restored": version, "backup": backup})


def next_backup(working: Path) -> Path:
    """The first free name. A backup lies beside the working file, so that its relative paths still hold."""
    for number in itertools.count(1):
        backup = working.with_name(f"{working.stem}.backup{number}{working.suffix}")
        finish_interrupted(backup)
        if not backup.exists() and not cache_folder(backup).exists():
            break
    return backup


def _back_up(working: Path, work: Path, options: Options) -> Steps[tuple[Path | None, tuple[Finding, ...]]]:
    """The backup, which plays its own copy of the caches, and any warning. Of caches alone, it is their folder."""
    if not working.exists() and not cache_folder(working).exists():
        return None, ()
    backup = next_backup(working)
    warnings = yield from keep_copy(working, backup, work, options)
    return backup if backup.exists() else cache_folder(backup), warnings


def keep_copy(working: Path, backup: Path, work: Path, options: Options) -> Steps[tuple[Finding, ...]]:
    """Copy a file and its caches to a name beside it. Returns a warning if it may still play the original's caches."""
    warnings = []
    with replacement(backup) as copy:
        copy_tree(cache_folder(working), cache_folder(copy))
        if working.exists():
            copy_file(working, copy)
            try:
                yield from take_name(copy, backup, work, options, copy_of=working)
            except StagecheckError as error:  # a file that no longer opens is a good reason to restore
                warnings.append(_plain_copy(working, backup, str(error).replace(str(copy), str(working))))
        swap_in(backup)
    return tuple(warnings)


def _plain_copy(working: Path, backup: Path, reason: str) -> Finding:
    old, new = cache_folder(working).name, cache_folder(backup).name
    cause = f"{backup.name} is a plain copy, and may play the new caches in {old}. {reason}"
    fix = f"If you open it, point its node bakes and other cache paths at {new}, which holds its own."
    return Finding("backup", "warning", backup.name, cause=cause, fix=fix)


def _as_warning(finding: Finding) -> Finding:
    """A cache that did not come along is our fault, and stays a refusal."""
    excused = finding.status == "refused" and finding.check != "cache_state"
    return replace(finding, status="warning") if excused else finding
