"""What the cast asks of its workers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.findings import Finding
from ..core.limits import Limits
from ..production.workers.job import Job


@dataclass(frozen=True)
class Perform(Job[list[Finding]], function=".jobs:perform"):
    """`step` names a function beside `perform`, and `options` are its keywords."""

    step: str
    inputs: tuple[Path, ...]
    outputs: tuple[Path, ...]
    options: dict[str, Any]


@dataclass(frozen=True)
class Measured:
    figures: dict[str, int | float]
    findings: list[Finding]


@dataclass(frozen=True)
class Likeness(Job[Measured], function=".proof:likeness"):
    """`picture` is where to show how `file` differs from the drawing.

    `views` is a sheet that someone supplied, whose side view a model must match. `part` is "body" or "head" while
    those are separate models.
    """

    file: Path
    drawing: Path
    picture: Path
    limits: Limits
    landmarks: Path | None = None
    views: Path | None = None
    part: str = ""


@dataclass(frozen=True)
class ProveCharacter(Job[Measured], function=".proof:character"):
    likeness: Likeness
    pose_picture: Path
    still_arms: list[str]
