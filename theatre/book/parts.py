"""A cue book taken apart by subject, and put together again.

A book's subjects are its owners: each puppet's name, "scenery", "camera", "sound", and "stage" for all the rest.
"""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import tomlkit

from ...core.errors import BadInput
from ...core.toml.document import Document
from ...core.toml.writing import inline, rows
from .schema import BOOK

Part = dict[str, Any]

_OWN_CUES = {"scenery": ("cart",), "camera": ("camera", "push", "pan"), "sound": ("music", "sound")}
_DEPARTMENTS = {do: owner for owner, own in _OWN_CUES.items() for do in own}


def parts_of(path: Path, text: str) -> dict[str, Part]:
    """A valid book by subject. Defaults are filled in and cues sorted, so only a change of meaning shows."""
    data = Document(path, BOOK, text).data
    parts: dict[str, Part] = defaultdict(dict)
    names = {name.casefold(): name for name in data["cast"]}
    for name, actor in data["cast"].items():
        parts[name]["cast"] = actor
    parts["scenery"]["scenery"] = data["scenery"]
    parts["stage"] = {key: data[key] for key in data if key not in ("cast", "scenery", "act")}
    parts["stage"]["order"] = list(data["cast"])
    parts["stage"]["acts"] = [{key: act[key] for key in act if key != "cues"} for act in data["act"]]
    for number, act in enumerate(data["act"]):
        for cue in sorted(act["cues"], key=lambda each: (each["at"], json.dumps(each, sort_keys=True))):
            department = _DEPARTMENTS.get(cue["do"], "stage")
            owner = names[cue["who"].strip().casefold()] if "who" in cue else department
            parts[owner].setdefault("cues", []).append((number, cue))
    return dict(parts)


def text_of(parts: dict[str, Part]) -> str:
    stage = parts["stage"]
    cues = sorted((each for part in parts.values() for each in part.get("cues", ())), key=lambda each: each[1]["at"])
    if any(number >= len(stage["acts"]) for number, _ in cues):
        raise BadInput("Some cues belong to an act that the accepted book no longer has.")
    head = {key: inline(value) for key, value in stage.items() if key not in ("order", "acts", "cues")}
    cast = {name: inline(parts[name]["cast"]) for name in stage["order"] if "cast" in parts.get(name, {})}
    scenery = {name: inline(piece) for name, piece in parts["scenery"]["scenery"].items()}
    acts = [
        {**act, "cues": rows({"at": cue["at"], "do": cue["do"], **cue} for its, cue in cues if its == number)}
        for number, act in enumerate(stage["acts"])
    ]
    return tomlkit.dumps({"format": stage["format"], **head, "cast": cast, "scenery": scenery, "act": acts})
