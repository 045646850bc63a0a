"""What an inspection asks of its worker, and what that answers."""

from dataclasses import dataclass
from pathlib import Path

from ...checks.sound.targets import Target
from ...checks.view.choice import CameraEntry
from ...core.limits import Limits
from ..workers.job import Job


@dataclass(frozen=True)
class Opening:
    """The worker opens `source` as `copy`. The `working` file's project gives the limits."""

    source: Path
    working: Path
    copy: Path
    scripts: bool
    subjects: list[str]  # they stand in for the scene's own


@dataclass(frozen=True)
class RecordTrack(Job[Limits], function=".jobs:record_track"):
    """Record one track into `folder`. The answer is the limits in force."""

    opening: Opening
    track: str
    folder: Path
    target: Target | None


@dataclass(frozen=True)
class Catalogue:
    frame: int
    cameras: list[CameraEntry]
    unbaked: list[str]
    limits: Limits


@dataclass(frozen=True)
class ListCameras(Job[Catalogue], function=".jobs:list_cameras"):
    opening: Opening
    frame: int | None
    thumbnails: Path | None
