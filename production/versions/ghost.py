"""A ghost: what moves in a version, frame by frame, for the viewport to draw over the open scene."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...core.errors import BadInput
from ...core.files import File
from ...core.progress import Steps
from ..gate.options import Options
from ..workers.job import Job
from ..workers.launch import run_job
from .choosing import store_of, version_in
from .diff import preceding, trace_of


@dataclass(frozen=True)
class Ghost:
    """Each frame has a file of world-space points, and names a file of triangles, which frames can share."""

    version: str
    subjects: list[str]
    folder: Path
    triangles: Mapping[int, str]  # by frame

    def at(self, frame: int) -> tuple[Array, Array] | None:
        """`(points, 3)` and `(triangles, 3)`. Points that no triangle uses are particles, or strands."""
        if frame not in self.triangles:
            return None
        return np.load(self.folder / f"{frame}.npy"), np.load(self.folder / f"{self.triangles[frame]}.npy")


@dataclass(frozen=True)
class RecordGhost(Job[Ghost], function=".diff_jobs:record_ghost"):
    blend: Path
    subjects: list[str]
    folder: Path
    scripts: bool


def ghost(scene: File, version: str | None, subjects: list[str], folder: Path, options: Options) -> Steps[Ghost]:
    """Without `subjects`, of those that differ from the accepted version's; or if none does, of all that move."""
    store = store_of(scene)
    version = version_in(store, version)
    if not subjects:
        trace, other = trace_of(store, version), store.head()
        if other == version:
            other = preceding(store, version) if version != store.versions()[0] else None
        apart = trace.differences(trace_of(store, other)) if other else {}
        subjects = [name for name, each in apart.items() if each.mm > 0 and name in trace.places]
        subjects = subjects or [name for name, places in trace.places.items() if len(places) > 1]
    if not subjects:
        raise BadInput(f"Nothing moves in {version}, or lies elsewhere than in the accepted version.")
    job = RecordGhost(store.blend(version), subjects, folder, options.scripts)
    return (yield from run_job(job, folder / "logs", options.allowance))
