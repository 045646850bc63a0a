"""TOML text as data, without the numbers that Python can neither print nor calculate with."""

import re
import tomllib
from typing import Any

_MOST_DIGITS = 300  # a float ends at 308
_LONG_NUMBER = re.compile(r"[0-9A-Fa-f_]{240}")  # the fewest characters for such a number, which is in hexadecimal


def parse_toml(text: str) -> dict[str, Any]:
    """Raises `ValueError`, whose message gives the line, or `RecursionError`."""
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise
    except ValueError:  # Python's own limit on digits
        data = None
    if data is None or _holds_long_number(data):
        line = _LONG_NUMBER.split(text, maxsplit=1)[0].count("\n") + 1
        raise ValueError(f"A number has more than {_MOST_DIGITS} digits (at line {line})")
    return data


def _holds_long_number(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_long_number, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int) and abs(value) >= 10**_MOST_DIGITS
