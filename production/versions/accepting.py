"""Accept a stored version, and offer the accepted one to other files."""

from dataclasses import replace

from ...core.files import File
from ...core.findings import Finding, Report
from ...core.progress import Progress, Steps, portion
from ...core.scratch import scratch
from ..gate.options import DEFAULTS, Options
from ..store import integrity
from ..store.records import signature
from ..store.stable_path import follow_head, stable_path
from .choosing import store_of, version_in
from .verify import replayed


def accept(scene: File, version: str, options: Options = DEFAULTS) -> Steps[Report]:
    """Make it the accepted version, if its files are whole and it still plays as it did. The working file stays.

    A texture or a library that has changed since is a warning: the playback tells whether that matters.
    """
    store = store_of(scene)
    version, before = version_in(store, version), store.head()
    findings = yield from portion(integrity.own_files(store, version, {}), 0, 0.1)
    if not Report(tuple(findings)).refusals:
        findings += (replace(each, status="warning") for each in integrity.outside_files(store, version))
        with scratch() as work:
            findings += yield from portion(replayed(store, version, store.blend(version), work, options), 0.1, 0.95)
    if Report(tuple(findings)).refusals:
        return Report(tuple(findings), details={"accepted": None, "before": before, "head": store.head()})
    yield Progress(f"Accepting {version}", 0.95)
    store.choose(version, signature(options.author))
    findings += follow_head(store, anew=True)
    return Report(tuple(findings), details={"accepted": version, "before": before, "head": version})


def link(scene: File) -> Steps[Report]:
    """Make the stable path anew if it is missing, behind or damaged, and say where it is."""
    store = store_of(scene)
    head, digests = store.accepted(), integrity.Digests()
    own = yield from portion(integrity.own_files(store, head, digests), 0, 0.9)
    findings: list[Finding] = [*integrity.head_faults(store), *(each for each in own if each.status == "refused")]
    if not findings and integrity.stable_files(store, head, digests):
        findings += (replace(each, status="refused") for each in follow_head(store, anew=True))
    return Report(tuple(findings), details={"head": head, "path": None if findings else stable_path(store)})
