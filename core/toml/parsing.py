"""TOML text to data, or to an error that gives the line."""

import re
import tomllib
from pathlib import Path
from typing import Any

from ..errors import BadInput

_MOST_DIGITS = 300  # a float ends at 308
_LONG_NUMBER = re.compile(r"[0-9A-Fa-f_]{240}")  # the fewest characters for such a number, which is in hexadecimal


def parse(path: Path, text: str) -> dict[str, Any]:
    try:
        return _parsed(text)
    except (ValueError, RecursionError) as error:
        lines, place = text.split("\n"), re.search(r"at line (\d+)", str(error))
        line = int(place[1]) if place else len(lines)
        hint = _quoting_hint(lines[line - 1], str(error))
        raise BadInput(f"{path}:{line}: this is not valid TOML: {error}{hint}") from error


def _parsed(text: str) -> dict[str, Any]:
    """Without the numbers that Python can neither print nor calculate with."""
    try:
        if not _holds_long_number(data := tomllib.loads(text)):
            return data
    except tomllib.TOMLDecodeError:
        raise
    except ValueError:  # Python's own limit on digits
        pass
    line = _LONG_NUMBER.split(text, maxsplit=1)[0].count("\n") + 1
    raise ValueError(f"A number has more than {_MOST_DIGITS} digits (at line {line})")


def _quoting_hint(line: str, error: str) -> str:
    """For a name with an accent or a space, such as ``[cast.Zoé]``, where the parser stopped inside it."""
    column = int(found[1]) - 1 if (found := re.search(r"column (\d+)", error)) else -1
    for name in re.finditer(r"(?:^|[\[.{,])\s*(\w[\w '-]*?)\s*(?=[\].=])", line):
        if name.start(1) <= column < name.end(1) and re.search(r"[^A-Za-z0-9_-]", name[1]):
            return f'. A name with an accent or a space needs quotes: "{name[1]}".'
    return ""


def _holds_long_number(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_long_number, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int) and abs(value) >= 10**_MOST_DIGITS
