"""What the writer asks of a worker about proposals of actions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..workers.job import Job


@dataclass(frozen=True)
class Animation:
    """A file by subject. For each of a subject's data-blocks, `parts` has a fingerprint, `users` action and slot."""

    blend: Path
    parts: dict[str, dict[str, str]]
    users: dict[str, dict[str, tuple[str, str]]]
    fixed: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class ReadAnimation(Job[Animation], function=".jobs:read"):
    blend: Path


@dataclass(frozen=True)
class MergeActions(Job[None], function=".jobs:merge"):
    """`takes` are the files, each with the subjects to take from it."""

    accepted: Path
    takes: list[tuple[Animation, list[str]]]
    merged: Path
