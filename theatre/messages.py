"""What the theatre asks of a worker."""

from dataclasses import dataclass
from pathlib import Path

from ..production.workers.job import Job


@dataclass(frozen=True)
class BuildPlay(Job[None], function=".build.play:build"):
    """`text` is the book, read as if it stood at `book`."""

    book: Path
    text: str
    stage: Path | None
    mix: Path | None
    scratch: Path
    output: Path


@dataclass(frozen=True)
class ReadStoredBook(Job[str | None], function=".build.play:stored_book"):
    blend: Path


@dataclass(frozen=True)
class BuildDemo(Job[None], function=".demo:build"):
    output: Path
