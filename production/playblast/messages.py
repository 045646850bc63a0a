"""What a playblast asks of a worker."""

from dataclasses import dataclass
from pathlib import Path

from ..movies.messages import Shot
from ..pictures.messages import Engine
from ..workers.job import Job


@dataclass(frozen=True)
class Pane:
    """One version's pictures, one for each frame of its show. `unplayed` are the fluids that they lack."""

    shot: Shot
    pictures: list[Path]
    unplayed: list[str]


@dataclass(frozen=True)
class RenderPane(Job[Pane], function=".jobs:render_pane"):
    """With no `size`, it has the shape of the scene's own picture. With a `rate`, the scene must have that."""

    engine: Engine
    blend: Path
    folder: Path
    label: str
    size: tuple[int, int] | None
    step: int
    rate: tuple[int, float] | None
    scripts: bool


@dataclass(frozen=True)
class JoinPanes(Job[list[Path]], function=".jobs:join_panes"):
    """Side by side, frame number by frame number. A pane is black outside its own show."""

    panes: list[Pane]
    folder: Path
