"""What pictures ask of a worker."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..workers.job import Job

Engine = Literal["BLENDER_WORKBENCH", "CYCLES"]

DRAWS = "draws"  # a worker leaves this file in its folder once its engine has drawn a picture


@dataclass(frozen=True)
class Spot:
    """A place in the space of the object `on`, or in the world's."""

    place: list[float]
    on: str | None = None


@dataclass(frozen=True)
class Fault:
    """It is rendered as `<name> shot.jpg`, and as `<name> close.jpg` if there is something to close in on."""

    name: str
    frame: int
    culprits: list[str]
    spot: Spot | None = None
    faces: Path | None = None


@dataclass(frozen=True)
class RenderStills(Job[None], function=".jobs:render_stills"):
    """`covers` are pictures of the show's middle frame: the longer side of each in pixels, by its file's name."""

    engine: Engine
    blend: Path
    folder: Path
    scripts: bool
    covers: dict[str, int]
    faults: list[Fault] = field(default_factory=list)
