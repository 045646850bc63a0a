"""A project's `stagecheck.toml`: limits, severities and waivers for every scene in its folder and below."""

from pathlib import Path

from .limits import SEVERITIES, Limits, Waiver
from .toml.document import Dialect, Document, Schema
from .toml.vocabulary import advised, table

FILE = "stagecheck.toml"
PROJECT_FORMAT = 1


def _number(more_advice: str = "") -> Schema:
    advice = f"$name is $value. Write a number, with no quotes and no unit.{more_advice}"
    return advised("number", advice, minimum=-1e30, maximum=1e30)


def _table_of(item: Schema) -> Schema:
    return {"type": "object", "additionalProperties": item, "default": {}}


def _words(key: str) -> Schema:
    return advised("string", f"Each [[waiver]] needs a {key}, in quotes.", pattern=r"[^\s./]")


_WAIVER = table(
    "A refusal to excuse.",
    {key: _words(key) for key in ("check", "subject", "reason")},
    {"up_to": _number(), "scene": _words("scene")},
)
_OTHER_FORMAT = f"It has format $value, and this Stagecheck reads format {PROJECT_FORMAT}."
_PROJECT = table(
    "A project's limits.",
    {},
    {
        "format": advised("number", _OTHER_FORMAT, minimum=PROJECT_FORMAT, maximum=PROJECT_FORMAT),
        "limits": _table_of(_number()),
        "severity": _table_of(
            advised(
                "string", '$name is $value. Write "off", "warning" or "refused".', pattern=f"^({'|'.join(SEVERITIES)})$"
            )
        ),
        "subjects": _table_of(_table_of(_number(' Put a name that has a dot in quotes, as in [subjects."Elbow.L"].'))),
        "waiver": advised("array", "Write each waiver under [[waiver]], with two brackets.", items=_WAIVER, default=[]),
    },
)
_DIALECT = Dialect(exact=True, hint=". Did you mean {}?")


def project_file(blend: Path) -> Path | None:
    """The nearest one, in the scene's folder or above it. Its name may be in any letter case."""
    for folder in blend.parents:
        for found in (folder / FILE, *_other_cases(folder)):
            if found.is_file():
                return found
    return None


def project_limits(blend: Path) -> Limits:
    if (path := project_file(blend)) is None:
        return Limits()
    data, scene = Document(path, _PROJECT, dialect=_DIALECT).finish(), blend.relative_to(path.parent)
    waivers = (
        Waiver(row["check"], row["subject"], row["reason"], float(row["up_to"]) if "up_to" in row else None)
        for row in data["waiver"]
        if scene.match(row.get("scene", "*").replace("\\", "/"))
    )
    subjects = {name: _floats(own) for name, own in data["subjects"].items()}
    return Limits(_floats(data["limits"]), subjects, tuple(waivers), severity=data["severity"])


def _floats(numbers: dict[str, float]) -> dict[str, float]:
    return {name: float(value) for name, value in numbers.items()}


def _other_cases(folder: Path) -> list[Path]:
    try:
        return sorted(folder.glob("".join(f"[{letter}{letter.upper()}]" for letter in FILE)))
    except OSError:
        return []
