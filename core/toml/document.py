"""Read a TOML file against a JSON Schema, and collect every mistake with its line and the nearest valid word."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import Template
from typing import Any

from ..errors import BadInput
from ..files import decode
from .parsing import parse
from .positions import Where, line_numbers

Schema = dict[str, Any]

_MOST_CHOICES = 20
_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "object": ((dict,), "a table"),
    "array": ((list,), "a list"),
    "string": ((str,), "text in quotes"),
    "number": ((int, float), "a number"),
    "integer": ((int,), "a whole number"),
    "boolean": ((bool,), "true or false"),
}


@dataclass(frozen=True)
class Dialect:
    """How one kind of file is read. `hint` follows an unknown word, and offers the nearest.

    Unless it is `exact`, letter case counts for nothing in keys and choices, nor how an accent was typed.
    """

    exact: bool = False
    hint: str = '. Did you mean "{}"?'
    most_mb: int = 1


_LENIENT = Dialect()


class Document:
    """A TOML file being checked. ``data`` holds what is valid, with defaults filled in."""

    def __init__(
        self,
        path: Path,
        schema: Schema,
        text: str | None = None,
        folder: Path | None = None,
        dialect: Dialect = _LENIENT,
    ) -> None:
        """Parse ``path``, or ``text`` as if it stood there. Bad TOML raises; other mistakes wait for `finish`.

        The paths in it lead from ``folder``, or else from its own.
        """
        self.path, self.folder, self._dialect = path, folder or path.absolute().parent, dialect
        self.text = read_text(path, dialect) if text is None else text
        self._mistakes: list[tuple[int, str]] = []
        self.data: dict[str, Any] = self._checked(parse(path, self.text), schema, ())

    @cached_property
    def _lines(self) -> dict[Where, int]:
        return line_numbers(self.text)

    def line(self, where: Where) -> int:
        """Return the line of a path, or of the nearest table around it."""
        return self._lines.get(where) or self.line(where[:-1])

    def complain(self, where: Where, message: str) -> None:
        self.complain_at(self.line(where), message)

    def complain_at(self, line: int, message: str) -> None:
        self._mistakes.append((line, message))

    def choose(self, where: Where, word: str, words: Iterable[str], what: str) -> str | None:
        """Return the one of ``words`` that ``word`` spells, in any letter case, or note the nearest."""
        words = list(words)
        if word in words:
            return word
        known = {_folded(each): each for each in words}
        if _folded(word) in known and not self._dialect.exact:
            return known[_folded(word)]
        self.complain(where, f'unknown {what} "{word}"{advice(word, words, self._dialect)}')
        return None

    def finish(self) -> dict[str, Any]:
        """Return the data, or raise all the mistakes at once, one a line, in the file's order."""
        if self._mistakes:
            mistakes = sorted(dict.fromkeys(self._mistakes), key=lambda mistake: mistake[0])
            raise BadInput("\n".join(f"{self.path}:{line}: {message}" for line, message in mistakes))
        return self.data

    def _checked(self, value: Any, schema: Schema, where: Where) -> Any:
        """Return the value as the schema spells it, or None after a complaint."""
        name = next((part for part in reversed(where) if isinstance(part, str)), "the file")

        def refuse(problem: str) -> None:
            message = Template(schema.get("errorMessage", "$name $problem."))
            self.complain(where, message.substitute(name=name, value=f"{value!r:.40}", problem=problem))

        choices = schema.get("anyOf", [schema])
        fitting = [choice for choice in choices if _is_kind(value, choice["type"])]
        if not fitting:
            wanted = " or ".join(_KINDS[choice["type"]][1] for choice in choices)
            return refuse(f"must be {wanted}, not {value!r:.40}")
        schema = fitting[0]
        if isinstance(value, dict):
            return self._table(value, schema, where)
        if "enum" in schema:
            return self.choose(where, value, schema["enum"], name if len(name) > 2 else f"value of {name}:")
        if problem := _out_of_bounds(value, schema):
            return refuse(problem)
        if isinstance(value, list):
            items = [self._checked(item, schema["items"], (*where, index)) for index, item in enumerate(value)]
            return None if None in items and schema["items"].get("type") != "object" else items
        return value

    def _table(self, table: dict[str, Any], schema: Schema, where: Where) -> dict[str, Any] | None:
        if "oneOf" in schema:
            variant = self._variant(table, schema, where)
            return None if variant is None else self._table(table, variant, where)
        if "additionalProperties" not in schema:
            return table
        properties, others = schema.get("properties", {}), schema["additionalProperties"]
        result = {key: each["default"] for key, each in properties.items() if "default" in each}
        meant = set()
        for spelled, value in table.items():
            key = spelled if others else self.choose((*where, spelled), spelled, properties, "key")
            if key is None:
                meant.update(difflib.get_close_matches(spelled.casefold(), properties, n=1))
            elif problem := _out_of_bounds(key, schema.get("propertyNames", {})):
                self.complain((*where, key), f"the name {problem}.")
            else:
                result[key] = self._checked(value, others or properties[key], (*where, spelled))
        for key in schema.get("required", ()):
            if key not in result and key not in meant:
                self.complain(where, f'"{key}" is missing. {properties[key]["description"]}')
            result.setdefault(key, None)
        return result

    def _variant(self, table: dict[str, Any], schema: Schema, where: Where) -> Schema | None:
        """Pick from ``oneOf`` by the one key that all its variants require."""
        [key] = schema["required"]
        variants = {each["properties"][key]["enum"][0]: each for each in schema["oneOf"]}
        word = next((value for spelled, value in table.items() if spelled.casefold() == key), None)
        if word is None:
            self.complain(where, f'"{key}" is missing: one of {", ".join(variants)}.')
            return None
        chosen = self.choose((*where, key), str(word), variants, schema["title"])
        return variants[chosen] if chosen else None


def advice(word: str, words: Iterable[str], dialect: Dialect = _LENIENT) -> str:
    """What follows an unknown word: a known one that is near it, or else the choice."""
    known = {_folded(each): each for each in words}
    if nearest := difflib.get_close_matches(_folded(word), known, n=1):
        return dialect.hint.format(known[nearest[0]])
    choice, more = list(known.values())[:_MOST_CHOICES], len(known) - _MOST_CHOICES
    if not choice:
        return ". There is none to choose from."
    return f". Choose from {', '.join(choice)}{f' and {more} more' if more > 0 else ''}."


def read_text(path: Path, dialect: Dialect = _LENIENT) -> str:
    """Return a small text file's content, however an editor encoded it and ended its lines."""
    most_bytes = dialect.most_mb * 10**6
    try:
        with path.open("rb") as file:
            raw = file.read(most_bytes + 1)
        if len(raw) > most_bytes:
            raise BadInput(f"{path} is larger than {dialect.most_mb} MB, the most that such a file may be.")
        text = re.sub(r"\r\n?", "\n", decode(raw))
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise BadInput(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from error
    return text if dialect.exact else unicodedata.normalize("NFC", text)


def _folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word).strip().casefold()


def _is_kind(value: object, kind: str) -> bool:
    return isinstance(value, _KINDS[kind][0]) and isinstance(value, bool) == (kind == "boolean")


def _out_of_bounds(value: str | float | list[Any], schema: Schema) -> str | None:
    if isinstance(value, str):
        if len(value) > schema.get("maxLength", math.inf):
            return f"has {len(value)} characters; the most is {schema['maxLength']}"
        return None if re.search(schema.get("pattern", ""), value) else f'must be {schema.get("title")}, not "{value}"'
    if isinstance(value, list):
        least, most = schema.get("minItems", 0), schema.get("maxItems", math.inf)
        wanted = least if least == most else f"at least {least}" if len(value) < least else f"at most {most}"
        return None if least <= len(value) <= most else f"must have {wanted} items, not {len(value)}"
    least, most = schema.get("minimum", -math.inf), schema.get("maximum", math.inf)
    if value % schema.get("multipleOf", 1) and "multipleOf" in schema:
        return f"must be a multiple of {schema['multipleOf']}, not {value}"
    wanted = least if least == most else f"from {least} to {most}"
    return None if least <= value <= most else f"must be {wanted}, not {value}"
