"""A project's `stagecheck.toml`: limits and waivers for every scene in its folder and below."""

import codecs
import difflib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from .errors import BadInput
from .limits import Limits, Waiver
from .toml.text import parse_toml

FILE = "stagecheck.toml"
PROJECT_FORMAT = 1
_LARGEST_BYTES = 1_000_000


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
    try:
        return _limits(_read(path), blend.relative_to(path.parent))
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def _other_cases(folder: Path) -> list[Path]:
    try:
        return sorted(folder.glob("".join(f"[{letter}{letter.upper()}]" for letter in FILE)))
    except OSError:
        return []


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            raise BadInput(f"It is larger than {_LARGEST_BYTES // 1_000_000} MB, which no list of limits needs.")
        content = path.read_bytes()
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if is_wide else "utf-8-sig")
        return parse_toml(text.replace("\r\n", "\n").replace("\r", "\n"))
    except OSError as error:
        raise BadInput(f"It cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput("It is not UTF-8. Save it in that encoding.") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"It is not valid TOML: {error}.") from None


def _limits(data: Mapping[str, Any], scene: Path) -> Limits:
    """`scene` is relative to the project's folder."""
    if (found := data.get("format", PROJECT_FORMAT)) != PROJECT_FORMAT:
        raise BadInput(f"It has format {found!r}, and this Stagecheck reads format {PROJECT_FORMAT}.")
    _only(data, ("format", "limits", "subjects", "waiver"), "The file")
    subjects = _table(data.get("subjects", {}), "[subjects]")
    if not isinstance(rows := data.get("waiver", []), list):
        raise BadInput("Write each waiver under [[waiver]], with two brackets.")
    waivers = [(_waiver(_table(row, "[[waiver]]")), row.get("scene")) for row in rows]
    return Limits(
        _numbers(data.get("limits", {}), "[limits]"),
        {name: _numbers(own, f'[subjects."{name}"]') for name, own in subjects.items()},
        tuple(waiver for waiver, only in waivers if only is None or scene.match(only.replace("\\", "/"))),
    )


def _waiver(row: Mapping[str, Any]) -> Waiver:
    _only(row, ("check", "subject", "reason", "up_to", "scene"), "A [[waiver]]")
    for key in ("check", "subject", "reason", *{"scene"} & {*row}):
        if not isinstance(row.get(key), str) or not row[key].strip(" ./"):
            raise BadInput(f"Each [[waiver]] needs a {key}, in quotes.")
    up_to = _number(row["up_to"], "A waiver's up_to") if "up_to" in row else None
    return Waiver(row["check"], row["subject"], row["reason"], up_to)


def _numbers(table: Any, where: str) -> dict[str, float]:
    return {name: _number(value, f"{name} under {where}") for name, value in _table(table, where).items()}


def _number(value: Any, what: str) -> float:
    if isinstance(value, dict):
        raise BadInput(f'{what} is a table. Put a name that has a dot in quotes, as in [subjects."Elbow.L"].')
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e30:
        raise BadInput(f"{what} is {value!r}. Write a number, with no quotes and no unit.")
    return float(value)


def _table(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput(f"{where} must be a table, and is {value!r}.")
    return value


def _only(table: Mapping[str, Any], keys: Collection[str], where: str) -> None:
    for key in table.keys() - keys:
        raise BadInput(f"{where} has an unknown key, {key}. {_guess(key, keys) or 'It may have ' + ', '.join(keys)}")


def _guess(word: str, words: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower(), words, n=1)
    return f"Did you mean {close[0]}?" if close else ""
