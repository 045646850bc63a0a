"""Prove that a copy of a version plays what the version played when it was committed."""

from pathlib import Path

from ...checks import replay
from ...checks.catalogue import judge
from ...checks.findings import Finding
from ...checks.limits import Limits
from ...checks.progress import Steps
from ...checks.trace import Trace
from ..gate import Options, play
from ..sealing import TRACE_FILE
from ..store import Store

_FIX = "Use the Blender and the outside files of that day, and allow scripts if the commit did."


def replayed(store: Store, version: str, copy: Path, work: Path, options: Options) -> Steps[tuple[Finding, ...]]:
    """Play `copy` in a fresh process. It is judged by the version's limits, and compared with its trace."""
    limits = Limits.from_json(store.manifest(version).limits)
    recording = yield from play(copy, work, options)
    differences = Trace.load(store.folder / version / TRACE_FILE).differences(Trace.of(recording))
    return (*judge(recording, limits), *replay.compare([differences], recording, limits, f"in {version}", _FIX))
