"""Verify accepted versions: their files against their hashes, and their playback against what was committed."""

import os
from contextlib import suppress
from pathlib import Path

from ...checks import replay
from ...checks.catalogue import all_checks, judge
from ...checks.replay_limit import REPLAY
from ...checks.trace import Trace
from ...core.findings import Finding, Report
from ...core.limits import Limits
from ...core.progress import Steps, portion
from ...core.scratch import scratch
from ..gate.candidate import play
from ..gate.options import DEFAULTS, Options
from ..gate.sources import blend_path
from ..store import integrity, stable_path
from ..store.manifest import TRACE, DamagedStore
from ..store.store import Store


def verify(
    scene: os.PathLike[str] | str,
    version: str | None = None,
    *,
    playback: bool = True,
    options: Options = DEFAULTS,
) -> Steps[Report]:
    """Hash the files of one version, or of all. Then play that version, or the accepted one, in a fresh process."""
    store = Store.beside(blend_path(scene))
    findings = [] if version else integrity.head_faults(store)
    head = None
    with suppress(DamagedStore):
        head = store.head()
    played = version or head
    versions = [version] if version else store.stored()
    digests: integrity.Digests = {}
    for done, name in enumerate(versions):
        share = (done / len(versions) / 2, (done + 1) / len(versions) / 2)
        findings += yield from portion(integrity.own_files(store, name, digests), *share)
        findings += integrity.remark_faults(store, name)
    if head and not version:
        findings += stable_path.faults(store, digests)
    if played and not any(each.status == "refused" and each.subject.startswith(f"{played}/") for each in findings):
        findings += integrity.outside_files(store, played)
        if playback:
            with scratch() as work:
                findings += yield from portion(replayed(store, played, store.blend(played), work, options), 0.5, 1)
    return Report(tuple(findings), details={"verified": versions, "head": head})


def replayed(
    store: Store, version: str, blend: Path, work: Path, options: Options, only: list[str] | None = None
) -> Steps[tuple[Finding, ...]]:
    """Play the version, or a copy of it, in a fresh process. It is judged by its limits and compared with its trace."""
    record = store.manifest(version)
    limits = Limits.from_json(record.limits)
    checks = [check.id for check in all_checks(only) if check.edition <= limits.edition]
    recording = yield from play(blend, work, options, checks)
    findings = judge(recording, limits, checks)
    if not integrity.is_whole(store, version, TRACE):
        cause = f"{version}/{TRACE} is missing or damaged, so the playback was not compared with the committed one."
        lost = Finding(check=REPLAY.id, status="not_measured", subject=version, cause=cause, stage="reopened")
        return (*findings, lost)
    differences = Trace.load(store.folder / version / TRACE).differences(Trace.of(recording))
    then = f"when {version} was committed with Blender {record.blender}"
    fix = "Play it with that Blender and the outside files of that day, and allow scripts if the commit did."
    return (*findings, *limits.waived(replay.findings_of([differences], recording, limits, then, fix)))
