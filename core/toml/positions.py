"""The line on which each key and array item of a TOML text stands. `tomllib` keeps none."""

import re
import tomllib

Where = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""
    (?P<skip>[ \t\r\n]+|\#[^\n]*)
    | \"\"\"(?:\\.|[^\\])*?\"{3,5} | '''.*?'{3,5} | "(?:\\.|[^"\\])*" | '[^']*'
    | [\[\]{}=,] | [^\[\]{}=,"'\#\n]+
    """,
    re.VERBOSE | re.DOTALL,
)


def line_numbers(text: str) -> dict[Where, int]:
    """Map every path in a valid TOML text, such as ``("act", 0, "cues", 3, "to")``, to its line."""
    return _Scanner(text).document()


class _Scanner:
    def __init__(self, text: str) -> None:
        self.lines: dict[Where, int] = {(): 1}
        self.table_counts: dict[Where, int] = {}
        self.tokens: list[tuple[str, int]] = []
        line = 1
        for match in _TOKEN.finditer(text):
            if not match["skip"]:
                self.tokens.append((match[0], line))
            line += match[0].count("\n")
        self.tokens.reverse()

    def document(self) -> dict[Where, int]:
        table: Where = ()
        while self.tokens:
            if self.take("["):
                table = self.header()
            else:
                self.pair(table)
        return self.lines

    def take(self, token: str) -> bool:
        found = self.tokens[-1][0] == token
        if found:
            self.tokens.pop()
        return found

    def header(self) -> Where:
        line = self.tokens[-1][1]
        is_array = self.take("[")
        *parents, last = self.key("]")
        path: Where = ()
        for name in parents:
            path = (*path, name)
            if path in self.table_counts:
                path = (*path, self.table_counts[path] - 1)
        path = (*path, last)
        if is_array:
            self.take("]")
            self.table_counts[path] = self.table_counts.get(path, 0) + 1
            path = (*path, self.table_counts[path] - 1)
        self.note(path, line)
        return path

    def key(self, closer: str) -> list[str]:
        spelled = ""
        while not self.take(closer):
            spelled += self.tokens.pop()[0]
        if spelled.strip().isidentifier():
            return [spelled.strip()]
        names, level = [], tomllib.loads(f"{spelled} = 0")
        while level:
            name, level = level.popitem()
            names.append(name)
        return names

    def pair(self, table: Where) -> None:
        line = self.tokens[-1][1]
        path = (*table, *self.key("="))
        self.note(path, line)
        self.value(path)

    def value(self, path: Where) -> None:
        if self.take("{"):
            while not self.take("}"):
                self.pair(path)
                self.take(",")
        elif self.take("["):
            index = 0
            while not self.take("]"):
                self.note((*path, index), self.tokens[-1][1])
                self.value((*path, index))
                self.take(",")
                index += 1
        else:
            self.tokens.pop()

    def note(self, path: Where, line: int) -> None:
        for length in range(1, len(path) + 1):
            self.lines.setdefault(path[:length], line)
