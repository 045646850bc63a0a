"""A cue book that has been read. Its fields are the schema's keys; times are seconds from the start of the play."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from .. import layout
from ..puppets.profile import SUBSTEPS, Profile

Place = Sequence[float]


@dataclass(frozen=True, kw_only=True)
class Cue:
    at: float
    duration: float = 0.0
    line: int
    act_start: float

    @property
    def do(self) -> str:
        return type(self).__name__.lower()

    @property
    def end(self) -> float:
        return self.at + self.duration

    @property
    def owner(self) -> str:
        return "stage"


@dataclass(frozen=True, kw_only=True)
class Movement(Cue):
    who: str

    @property
    def owner(self) -> str:
        return self.who


@dataclass(frozen=True, kw_only=True)
class Walk(Movement):
    to: Place
    via: Sequence[Place]
    bob: float


@dataclass(frozen=True, kw_only=True)
class Turn(Movement):
    to: str | float


@dataclass(frozen=True, kw_only=True)
class Incline(Movement):
    to: float


@dataclass(frozen=True, kw_only=True)
class Key:
    """A moment of a path. Its `at` counts from the cue's start, and is stretched to the cue's duration."""

    at: float
    to: str | Place | None = None
    by: Place | None = None
    turn: str | float | None = None
    incline: float | None = None


@dataclass(frozen=True, kw_only=True)
class RodPath(Movement):
    rod: str
    keys: Sequence[Key]

    @property
    def do(self) -> str:
        return "path"


@dataclass(frozen=True, kw_only=True)
class Gesture(Movement):
    hand: str


@dataclass(frozen=True, kw_only=True)
class Arm(Gesture):
    to: str | Place
    via: Sequence[Place]


@dataclass(frozen=True, kw_only=True)
class Reach(Gesture):
    approach: float

    @property
    def end(self) -> float:
        return self.at + self.approach + self.duration


@dataclass(frozen=True, kw_only=True)
class Touch(Reach):
    target: str | Place


@dataclass(frozen=True, kw_only=True)
class Handling(Reach):
    what: str


@dataclass(frozen=True, kw_only=True)
class Take(Handling):
    pass


@dataclass(frozen=True, kw_only=True)
class Put(Handling):
    target: str | Place


@dataclass(frozen=True, kw_only=True)
class Release(Gesture):
    pass


@dataclass(frozen=True, kw_only=True)
class Line(Cue):
    text: str
    screen: str
    who: str | None = None
    voice: Path | Sequence[str] | None = None  # a file, or a generator's command
    gain: float = 0.0

    @property
    def owner(self) -> str:
        return self.who or "stage"

    @property
    def subject(self) -> str:
        """Its name in findings, which stays when the book's lines are numbered anew."""
        return f"{self.owner}.Line at {self.at:g} s" + ("" if self.who else f", {self.screen}")


@dataclass(frozen=True, kw_only=True)
class Cart(Cue):
    what: str
    to: Place
    via: Sequence[Place]

    @property
    def owner(self) -> str:
        return "scenery"


@dataclass(frozen=True, kw_only=True)
class Curtain(Cue):
    to: str | float


@dataclass(frozen=True, kw_only=True)
class Light(Cue):
    lamp: str
    level: float | None = None
    colour: str | None = None


@dataclass(frozen=True, kw_only=True)
class Framing(Cue):
    @property
    def owner(self) -> str:
        return "camera"


@dataclass(frozen=True, kw_only=True)
class Camera(Framing):
    camera: str
    distance: float
    aim: str | None = None


@dataclass(frozen=True, kw_only=True)
class Push(Framing):
    to: float


@dataclass(frozen=True, kw_only=True)
class Pan(Framing):
    to: str | Place


@dataclass(frozen=True, kw_only=True)
class Sound(Cue):
    seed: int
    file: Path | None = None
    command: Sequence[str] | None = None
    gain: float = 0.0

    @property
    def owner(self) -> str:
        return "sound"


@dataclass(frozen=True, kw_only=True)
class Music(Sound):
    tune: str | None = None
    dip: float = layout.MUSIC_DIP_DB


CUES: dict[str, type[Cue]] = {
    kind.__name__.lower(): kind
    for kind in (Walk, Turn, Incline, Arm, Touch, Release, Line, Cart, Curtain, Light, Camera, Push, Pan, Sound, Music)
} | {"path": RodPath, "take": Take, "put": Put}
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
