"""The kinds of cue. Their fields are the schema's keys; times are seconds from the start of the play."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import layout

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
