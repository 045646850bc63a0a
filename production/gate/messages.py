"""What the gate asks of its workers, and what they answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...cache_io.bake_record import Records
from ...cache_io.journal import Shelf
from ...cache_io.kept_frames import Kept
from ...core.limits import Limits
from ..workers.job import Job
from .earlier_bakes import EarlierBakes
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
    kept: Mapping[str, Kept]  # of those that were baked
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
    stored_bakes: list[EarlierBakes]
    shelf: Shelf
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
class BakeOrder:
    """What every process that bakes has to know."""

    earlier: list[EarlierBakes]
    shelf: Shelf
    limits: Limits
    scripts: bool = False
    is_afresh: bool = False  # take no frame from an earlier bake
    is_strict: bool = False


@dataclass(frozen=True)
class Baked:
    """By subject."""

    frame_inputs: dict[str, str] = field(default_factory=dict)
    kept: dict[str, Kept] = field(default_factory=dict)

    def __or__(self, other: "Baked") -> "Baked":
        return Baked(self.frame_inputs | other.frame_inputs, self.kept | other.kept)


@dataclass(frozen=True)
class BakeShare(Job[tuple[Baked, list[Path]]], function=".baking:bake_share"):
    """Bake some simulations of a scratch copy of the scene. The answer has their frames."""

    blend: Path
    subjects: list[str]
    order: BakeOrder


@dataclass(frozen=True)
class CheckStretch(Job[int], function=".stretches:check_stretch"):
    """Simulate a stretch of some bakes of a scratch copy again. The answer is the last frame that came out the same."""

    blend: Path
    subjects: list[str]
    after: int  # the frame before the stretch
    last: int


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
