"""What a play's builder leaves on the scene for its audience: the lines, the puppets, and which sound it mixed."""

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import Any

from ..checks.lines import PromisedLine
from ..core.errors import BadInput

PLAYBILL = "stagecheck_playbill"
PLAYBILL_FORMAT = 1


@dataclass(frozen=True)
class Projection:
    """The objects that show a line, by name, and the projector's usual strength."""

    slide: str
    projector: str
    screen: str
    watts: float


@dataclass(frozen=True)
class Playbill:
    lines: list[tuple[PromisedLine, Projection | None]]
    bodies: dict[str, str]  # each puppet's main card
    mix: str | None  # the hash of the packed sound in which the voices were measured


def write_playbill(scene: Any, playbill: Playbill) -> None:
    scene[PLAYBILL] = json.dumps({"format": PLAYBILL_FORMAT, **asdict(playbill)})


def playbill_of(scene: Any) -> Playbill | None:
    from cattrs import structure

    if PLAYBILL not in scene:
        return None
    stored = json.loads(scene[PLAYBILL])
    if stored["format"] > PLAYBILL_FORMAT:
        raise BadInput(f"This scene's lines have format {stored['format']}; update Stagecheck to read them.")
    return structure(stored, Playbill)


def packed_hash(sound: Any) -> str | None:
    return hashlib.sha256(sound.packed_file.data).hexdigest() if sound and sound.packed_file else None
