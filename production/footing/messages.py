"""What a solve asks of its workers, and what they answer."""

from dataclasses import dataclass
from pathlib import Path

from ...checks.footing.row import Row
from ...core.findings import Finding
from ...core.limits import Limits
from ...scene.footing.character import Character
from ..workers.job import Job
from .request import Request


@dataclass(frozen=True)
class Found:
    """What the rig and its action hold. These are report fields, as are those of `Proposed` and `Rendered`."""

    character: Character
    move: list[float]
    cuts: list[int]
    support: dict[str, list[list[int]]]  # each foot's stances, by their first and last frame


@dataclass(frozen=True)
class Proposed(Found):
    protocol_sha256: str
    method: str
    proposal: str
    methods: dict[str, Row]
    limits: Limits
    search_cpu_seconds: float


@dataclass(frozen=True)
class Searched:
    findings: tuple[Finding, ...]
    source_sha256: str
    proposed: Proposed | None = None  # None if the character could not be measured
    render: bool = False  # the scene's settings can ask for it too


@dataclass(frozen=True)
class Rendered:
    folder: Path
    panes: list[str]


@dataclass(frozen=True)
class ReadCharacter(Job[tuple[Found | None, tuple[Finding, ...]]], function=".jobs:read"):
    """The answer is what was found, or else the refusal."""

    blend: Path
    candidate: Path
    request: Request
    scripts: bool


@dataclass(frozen=True)
class SearchMove(Job[Searched], function=".jobs:search"):
    """Solve, and save the scene with its layer as `candidate` if the live playback passes."""

    blend: Path
    working: Path  # its project sets limits and waivers
    candidate: Path
    evidence: Path
    request: Request
    scripts: bool


@dataclass(frozen=True)
class ReopenMove(Job[tuple[Finding, ...]], function=".jobs:reopen"):
    """Play the saved result, judge it by the sealed protocol, and compare it with the playback before saving."""

    candidate: Path
    evidence: Path
    proposed: Proposed
    scripts: bool


@dataclass(frozen=True)
class BakeMove(Job[str], function=".jobs:bake"):
    """Save the candidate with one action in place of the rig's layer. The answer is that action's name."""

    candidate: Path
    rig: str
    scripts: bool


@dataclass(frozen=True)
class FilmMoves(Job[Rendered], function=".jobs:film"):
    """Render the source and the methods' answers side by side."""

    candidate: Path
    evidence: Path
    proposed: Proposed
    scripts: bool
