"""A cue book that has been read. Its fields are the schema's keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from .. import layout
from ..puppets.profile import SUBSTEPS, Profile
from .cues import Cue, Place

C = TypeVar("C", bound=Cue)


@dataclass(frozen=True, kw_only=True)
class Actor:
    name: str
    line: int
    at: Place
    facing: str | float
    profile: Profile
    screen: str
    costume: str
    colour: str | None = None
    skin: str | None = None
    voice: Sequence[str] | None = None


@dataclass(frozen=True, kw_only=True)
class Piece:
    """Scenery. `points` are [across, up] shares of the painting."""

    name: str
    line: int
    at: Place
    painting: str | Path
    width: float
    height: float
    points: Mapping[str, Place]


@dataclass(frozen=True, kw_only=True)
class Prop:
    """`at` is written like a touch's target, and `grip` as [across, up] shares of the painting."""

    name: str
    line: int
    at: str | Place
    painting: str | Path
    width: float
    height: float
    grip: Place


@dataclass(frozen=True, kw_only=True)
class Stage:
    backdrop: str | Path | None
    cameras: Sequence[str]
    lamps: Sequence[str]
    fog: float = 0.0
    file: Path | None = None


@dataclass(frozen=True, kw_only=True)
class Film:
    size: Sequence[int]
    samples: int
    denoise: bool
    step: int
    loudness: float


@dataclass(frozen=True, kw_only=True)
class Book:
    path: Path
    text: str
    title: str
    duration: float
    acts: Sequence[tuple[str, float]]  # name and start
    stage: Stage
    film: Film
    cast: Mapping[str, Actor]
    scenery: Mapping[str, Piece]
    props: Mapping[str, Prop]
    cues: Sequence[Cue]

    @property
    def substeps(self) -> int:
        return max((actor.profile.substeps for actor in self.cast.values()), default=SUBSTEPS)

    @property
    def last_frame(self) -> int:
        return round(self.duration * layout.FPS)

    def as_shown(self, stage: Path | None, size: Sequence[int] | None) -> "Book":
        """With a stage and a picture's size in place of its own. Both decide which lines are seen."""
        shown = replace(self.stage, file=stage or self.stage.file)
        return replace(self, stage=shown, film=replace(self.film, size=size or self.film.size))

    def each(self, kind: type[C]) -> list[C]:
        """The cues of one kind, in order of time."""
        return sorted((cue for cue in self.cues if isinstance(cue, kind)), key=lambda cue: cue.at)
