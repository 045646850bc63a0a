"""What a film asks of a worker."""

from dataclasses import dataclass
from pathlib import Path

from ...production.movies.messages import Shot
from ...production.workers.job import Job


@dataclass(frozen=True)
class SurveyShot(Job[Shot], function=".jobs:survey"):
    blend: Path


@dataclass(frozen=True)
class RenderFrames(Job[None], function=".jobs:render"):
    blend: Path
    folder: Path
    frames: list[int]
    size: list[int]
    samples: int | None
    scripts: bool
