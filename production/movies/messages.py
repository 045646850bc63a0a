"""What an MP4 asks of a worker. A `rate` is Blender's pair, frames and base; `pictures` has one for each frame."""

from dataclasses import dataclass
from pathlib import Path

from ..runner.toolbox import Figures
from ..workers.job import Job


@dataclass(frozen=True)
class Shot:
    first: int
    last: int
    step: int
    rate: tuple[int, float]
    size: list[int]
    has_sound: bool


@dataclass(frozen=True)
class MixDown(Job[None], function=".jobs:mix_down"):
    blend: Path
    output: Path
    scripts: bool


@dataclass(frozen=True)
class EncodeFilm(Job[None], function=".jobs:encode"):
    pictures: list[Path]
    sound: Path | None
    size: list[int]
    rate: tuple[int, float]
    output: Path


@dataclass(frozen=True)
class DecodeFilm(Job[Figures], function=".jobs:decode"):
    film: Path
    pictures: list[Path]
    rate: tuple[int, float]
