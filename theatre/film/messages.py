"""What a film asks of a worker."""

from dataclasses import dataclass
from pathlib import Path

from ...production.movies.messages import Shot
from ...production.movies.subtitles import Subtitle
from ...production.workers.job import Job


@dataclass(frozen=True)
class Survey:
    shot: Shot
    subtitles: list[Subtitle]


@dataclass(frozen=True)
class SurveyShot(Job[Survey], function=".jobs:survey"):
    blend: Path


@dataclass(frozen=True)
class RenderFrames(Job[None], function=".jobs:render"):
    blend: Path
    folder: Path
    frames: list[int]
    size: list[int]
    samples: int | None
    scripts: bool
