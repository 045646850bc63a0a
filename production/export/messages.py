"""What an export asks of a worker, and what it is told."""

from dataclasses import dataclass
from pathlib import Path

from ..workers.job import Job

FORMATS = {".abc": "Alembic", ".usdc": "USD"}


@dataclass(frozen=True)
class Sampling:
    """The moments that a file holds: `per_frame` for each frame, evenly spaced, of which `early` lie before it."""

    first: int
    last: int
    per_frame: int
    early: int

    @property
    def times(self) -> list[float]:
        count = (self.last - self.first + 1) * self.per_frame
        return [self.first + (index - self.early) / self.per_frame for index in range(count)]


@dataclass(frozen=True)
class Written:
    """`left_out` says, by subject, what the file does not carry."""

    sampling: Sampling
    rate: tuple[int, float]
    mm_per_unit: float
    subjects: list[str]
    joined: list[str]  # those that a stand-in plays
    changing: list[str]  # those whose number of points changes
    left_out: dict[str, str]
    blender: str


@dataclass(frozen=True)
class WriteExport(Job[Written], function=".jobs:write"):
    """Write `file`, and keep in the folder `rendered` what a render draws at each of its moments."""

    blend: Path
    file: Path
    rendered: Path
    objects: list[str]
    without: list[str]
    subframes: int | None
    scripts: bool


@dataclass
class Match:
    """How one subject of the version came back. Distances are in Blender's units."""

    apart: float = 0.0
    worst_at: float | None = None
    missing_at: float | None = None  # the first moment at which a part of it is absent, or has other points or faces


@dataclass(frozen=True)
class Compared:
    """`strays` are the imported objects that show what the version does not, each with its first moment."""

    matches: dict[str, Match]
    strays: dict[str, float]


@dataclass(frozen=True)
class CompareExport(Job[Compared], function=".jobs:compare"):
    file: Path
    rendered: Path
    written: Written
