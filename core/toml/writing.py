"""Layouts for `tomlkit.dumps`. tomlkit is slow to import, so whatever only reads stays clear of this module."""

from collections.abc import Iterable, Mapping

import tomlkit
from tomlkit.items import Array, Item, Trivia


def inline(value: object) -> Item:
    """The value on one line, even if it is a table."""
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update({key: inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(inline, value))
        return array
    return tomlkit.item(value)


def rows(values: Iterable[object]) -> Array:
    """A list with a line for each value."""
    return Array([inline(value) for value in values], Trivia(), multiline=True)
