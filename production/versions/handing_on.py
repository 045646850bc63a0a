"""What is asked before anything is made from a version: where it may go, and whether the version is still itself."""

from collections.abc import Collection
from pathlib import Path

from ...checks.replay_limit import REPLAY
from ...core.errors import BadInput
from ...core.files import File
from ...core.findings import Finding, Report
from ...core.path_limit import require_short
from ...core.progress import Steps, portion
from ...core.protection import require_outside_versions
from ...core.scratch import scratch
from ..gate.options import Options
from ..gate.sources import blend_path
from ..store.store import Store
from .choosing import store_of
from .verify import replayed, verify


def output_file(output: File, endings: Collection[str], store: Store) -> Path:
    path = blend_path(output)
    require_short([path])
    if path.suffix.lower() not in endings or path.is_dir():
        raise BadInput(f"{path} must be a file whose name ends in {' or '.join(endings)}.")
    require_outside_versions(path)
    if path.resolve().is_relative_to(store.folder.resolve()):
        raise BadInput(f"{path} is inside the version store. Write it in another folder.")
    return path


def faults_of(scene: File, version: str, options: Options) -> Steps[tuple[Finding, ...]]:
    """What is wrong with its files or its playback. Without its scripts, say, a whole version plays another take."""
    findings = (yield from portion(verify(scene, version, playback=False), 0, 0.3)).findings
    if not Report(findings).refusals:
        with scratch() as work:
            store = store_of(scene)
            playing = replayed(store, version, store.blend(version), work, options, only=[REPLAY.id])
            findings += yield from portion(playing, 0.3, 1)
    return tuple(each for each in findings if each.status != "passed")
