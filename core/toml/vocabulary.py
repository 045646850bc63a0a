"""Short ways to write the pieces of a JSON Schema that `document.py` understands."""

from collections.abc import Iterable
from typing import Any

from .document import Schema


def number(about: str, least: float, most: float, **more: Any) -> Schema:
    return {"description": about, "type": "number", "minimum": least, "maximum": most, **more}


def whole(about: str, least: int, most: int, **more: Any) -> Schema:
    return {**number(about, least, most, **more), "type": "integer"}


def text(about: str, **more: Any) -> Schema:
    return {"description": about, "type": "string", "title": "some text", "pattern": r"\S", **more}


def word(about: str, words: Iterable[str], **more: Any) -> Schema:
    return {"description": about, "type": "string", "enum": list(words), **more}


def flag(about: str, **more: Any) -> Schema:
    return {"description": about, "type": "boolean", **more}


def colour(about: str, **more: Any) -> Schema:
    return text(about, title='a colour such as "#c0392b"', pattern="^#[0-9a-fA-F]{6}$", **more)


def several(about: str, item: Schema, most: int, **more: Any) -> Schema:
    return {"description": about, "type": "array", "items": item, "maxItems": most, **more}


def exactly(about: str, count: int, item: Schema, **more: Any) -> Schema:
    return several(about, item, count, minItems=count, **more)


def either(about: str, *choices: Schema, **more: Any) -> Schema:
    return {"description": about, "anyOf": list(choices), **more}


def table(about: str, required: dict[str, Schema], optional: dict[str, Schema] | None = None) -> Schema:
    schema = {
        "description": about,
        "type": "object",
        "properties": required | (optional or {}),
        "required": list(required),
        "additionalProperties": False,
    }
    if not required:
        schema["default"] = {key: each["default"] for key, each in (optional or {}).items() if "default" in each}
    return schema


def named(about: str, item: Schema) -> Schema:
    """A table whose keys the user chooses. They become object names, which Blender keeps short."""
    names = {"title": "free of dots, slashes and stars", "pattern": r"^[^./\\*]+$", "maxLength": 30}
    return {"description": about, "type": "object", "propertyNames": names, "additionalProperties": item, "default": {}}


def advised(kind: str, advice: str, **more: Any) -> Schema:
    """A value of a JSON type, with its own words for any mistake in it. They may use `$name` and `$value`."""
    return {"description": advice, "errorMessage": advice, "type": kind, **more}
