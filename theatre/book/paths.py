"""The `path` cue: its schema, and what a schema cannot say about its keys."""

from typing import Any

from ...core.toml.document import Document
from ...core.toml.positions import Where
from ...core.toml.vocabulary import either, number, several, table, word
from .. import layout
from .cue_schema import DURATION, FACING, INCLINE, METRES, WHO, cue
from .cues import Key

_LEAST_STEP = 0.04
_PLACE = several("[x, y, z] for the main rod; for a hand, [forward, up] from the shoulder.", METRES, 3, minItems=2)
_KEY = table(
    "Where the rod is at one moment.",
    {"at": number("Seconds from the start of the cue.", _LEAST_STEP, layout.LONGEST_PLAY)},
    {
        "to": either("A place.", _PLACE, word("A hand as painted.", ["rest"])),
        "by": {**_PLACE, "description": "A place, counted from where the cue starts."},
        "turn": either("Where the puppet faces.", *FACING),
        "incline": INCLINE,
    },
)
PATH = cue(
    "path",
    "Take a rod through timed places and turns.",
    {"who": WHO, "keys": several("Its keys, in order of time.", _KEY, 1000, minItems=1)},
    {
        "rod": word("The main rod, or a hand's.", ("main", *layout.HANDS), default="main"),
        "duration": {**DURATION, "description": "Stretches the keys' times, so that the last falls here."},
    },
)


def read_keys(document: Document, where: Where, path: dict[str, Any]) -> None:
    """Turn a path's tables into keys, and give it its duration. After a mistake its keys are None."""
    tables, path["keys"] = path["keys"], None
    if not tables or not path["rod"] or any(not each or None in each.values() for each in tables):
        return
    keys = [Key(**each) for each in tables]
    problems = [_problem(key, before, path["rod"]) for key, before in zip(keys, [Key(at=0), *keys], strict=False)]
    for index, problem in enumerate(problems):
        if problem:
            document.complain((*where, "keys", index), problem)
    if not any(problems):
        path["keys"] = keys
        path.setdefault("duration", keys[-1].at)


def _problem(key: Key, before: Key, rod: str) -> str | None:
    place, is_angled = key.to or key.by, key.turn is not None or key.incline is not None
    if key.at < before.at + _LEAST_STEP - 1e-9:
        return (
            f"the key at {key.at:g} s must come at least {_LEAST_STEP} s after the one before it, at {before.at:g} s."
        )
    if key.to and key.by:
        return "a key takes either to or by, not both."
    if rod == "main":
        if not place and not is_angled:
            return "a key needs one of to, by, turn and incline."
        if place and (isinstance(place, str) or len(place) != 3):
            return 'a place of the main rod is [x, y, z]. For a hand, add rod = "right" or "left".'
    elif is_angled:
        return "a hand's rod neither turns nor inclines. Give those keys to a path of the main rod."
    elif not place or (not isinstance(place, str) and len(place) != 2):
        return "a hand's key needs to or by, as [forward, up]."
    return None
