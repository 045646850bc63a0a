"""What the gate asks of its workers, and what they answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...cache_io.bake_record import Records
from ...core.limits import Limits
from ..workers.job import Job
from .options import Options, Treatment

SAVED = "saved"  # appears in the work folder when the candidate can be reopened, and lists the checks that are off

Frames = Mapping[str, Mapping[int, Path]]  # subject -> frame -> file


@dataclass(frozen=True)
class Prepared:
    """The lists name subjects."""

    recording: Path
    limits: Limits
    blender: str
    found: Mapping[str, Any]  # the report's field of that name
    repairs: list[str]  # sentences for the report
    baked: list[str]
    reused: list[str]
    fresh: list[str]  # they play from a new bake
    changed: list[str]  # they may move otherwise than in the source
    relative: list[str]  # the outside files whose paths are relative in the source
    exported: Frames
    bakes: Records
    bodies: Path | None  # the rigid bodies' frames, for the next commit to reuse


@dataclass(frozen=True)
class Prepare(Job[Prepared], function=".jobs:prepare"):
    """Open the source in the candidate's place, repair and bake it, save it, and record it as it is in memory."""

    source: Path
    working: Path
    candidate: Path
    work: Path
    tracks: list[str]
    options: Options
    treatment: Treatment
    accepted_bakes: Records  # those of the accepted version,
    accepted_caches: Path  # and their folder
    comparisons: Path  # the file that keeps what earlier runs simulated again


@dataclass(frozen=True)
class Reopen(Job[Path], function=".jobs:reopen"):
    """Open a saved file as any user would, and record it. The answer is the recording's folder."""

    blend: Path
    work: Path
    tracks: list[str]
    scripts: bool
    figures: Path | None = None  # the file that keeps what earlier runs measured of fabric


@dataclass(frozen=True)
class BakeShare(Job[list[Path]], function=".baking:bake_share"):
    """Bake some simulations of a scratch copy of the scene. The answer is their frames."""

    blend: Path
    subjects: list[str]
    scripts: bool


@dataclass(frozen=True)
class CopyScene(Job[None], function=".copy_jobs:copy_scene"):
    """The copy has the caches, and relative paths that lead from its own folder."""

    source: Path
    target: Path
    scripts: bool


@dataclass(frozen=True)
class Rename(Job[None], function=".copy_jobs:rename"):
    """Point the paths into the cache folder of `old_name` at that of `name`. A file with none is left as it is."""

    blend: Path
    old_name: Path
    name: Path
