"""Read and write pipeline files."""

import codecs
import json
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ...core.errors import BadInput
from ...core.toml.text import parse_toml
from .model import Gate, Pipeline, Step
from .problems import Problems

FORMAT = 1
LARGEST_FILE_BYTES = 16_000_000

Rule = tuple[Callable[[Any], bool], str]


def _text(value: Any) -> bool:
    return isinstance(value, str) and "\0" not in value


def _number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def _list_of(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(map(test, value))


def _table_of(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, dict) and all(map(test, value.values()))


_NAME: Rule = (lambda value: _text(value) and bool(value.strip()), "some text in quotes")
_PATHS: Rule = (_list_of(_NAME[0]), 'a list of paths, such as ["model.glb"]')
_TABLE: Rule = (lambda value: isinstance(value, dict), "a table, such as { size = 2 }")
_LIMITS: Rule = (_table_of(_number), "a table of numbers, such as { triangles = 20000 }")
_STEP_RULES: dict[str, Rule] = {
    "name": _NAME,
    "command": (_list_of(_text), 'a list of arguments in quotes, such as ["tool", "in.glb"]; there is no shell'),
    "builtin": _NAME,
    "options": _TABLE,
    "inputs": _PATHS,
    "outputs": _PATHS,
    "gate": (_list_of(_TABLE[0]), "[[step.gate]] tables"),
    "ok_exit": (lambda value: _list_of(lambda each: type(each) is int)(value) and bool(value), "a list such as [0, 4]"),
    "env": (_table_of(_text), 'a table of text, such as { SEED = "7" }'),
    "time_limit": (lambda value: _number(value) and value > 0, "a number of seconds above 0"),
    "memory_limit_mb": (lambda value: _number(value) and value > 0, "a number of megabytes above 0"),
    "threads": (lambda value: type(value) is int and value > 0, "a whole number above 0"),
}
_GATE_RULES: dict[str, Rule] = {"kind": _NAME, "file": _NAME, "min": _LIMITS, "max": _LIMITS, "options": _TABLE}


def load(path: Path) -> Pipeline:
    """Read a pipeline file. Raises `BadInput` that names every unknown key and ill-formed value."""
    content = _parse(path)
    problems = Problems()
    version = content.get("format")
    if type(version) is int and version > FORMAT:
        raise BadInput(f"{path} has format {version}; update Stagecheck to run it.")
    if type(version) is not int or version != FORMAT:
        problems.append(f"it must start with the line `format = {FORMAT}`.")
    problems.unknown("top level", "key", content, ("format", "step"))
    tables = content.get("step")
    if not tables or not _list_of(_TABLE[0])(tables):
        problems.append("it has no steps; start each with the line [[step]].")
        tables = []
    steps = tuple(_step(table, number, problems) for number, table in enumerate(tables, 1))
    problems.raise_any(str(path))
    return Pipeline(path.absolute().parent, path.stem, steps)


def _parse(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            raw = file.read(LARGEST_FILE_BYTES + 1)
        if len(raw) > LARGEST_FILE_BYTES:
            raise BadInput(f"{path} is over {LARGEST_FILE_BYTES // 10**6} MB, too large for a pipeline file.")
        utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return parse_toml(raw.decode("utf-16" if utf16 else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n"))
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from None


def _checked(table: dict[str, Any], rules: dict[str, Rule], where: str, problems: Problems) -> dict[str, Any]:
    """The well-formed entries of a table, with lists as tuples. The rules' first key is required."""
    problems.unknown(where, "key", table, rules)
    if (required := next(iter(rules))) not in table:
        problems.append(f"{where} needs a {required}.")
    good: dict[str, Any] = {required: ""}
    for key, value in table.items():
        if key in rules and rules[key][0](value):
            good[key] = tuple(value) if isinstance(value, list) else value
        elif key in rules:
            problems.append(f"{where}: {key} must be {rules[key][1]}.")
    return good


def _step(table: dict[str, Any], number: int, problems: Problems) -> Step:
    where = f'step "{table["name"]}"' if "name" in table else f"step {number}"
    fields = _checked(table, _STEP_RULES, where, problems)
    gates = [_checked(gate, _GATE_RULES, f"{where}, gate", problems) for gate in fields.pop("gate", ())]
    return Step(
        **fields,
        gates=tuple(Gate(minimum=gate.pop("min", {}), maximum=gate.pop("max", {}), **gate) for gate in gates),
    )


def dumps(pipeline: Pipeline) -> str:
    """The text of a file that `load` reads back as the same steps."""
    lines, usual = [f"format = {FORMAT}"], vars(Step(""))
    for step in pipeline.steps:
        own = {key: value for key, value in vars(step).items() if key != "gates" and value != usual[key]}
        lines += ["", "[[step]]", *(f"{key} = {_toml(value)}" for key, value in own.items())]
        for gate in step.gates:
            own = dict(zip(_GATE_RULES, vars(gate).values(), strict=True))
            lines += ["[[step.gate]]", *(f"{key} = {_toml(value)}" for key, value in own.items() if value)]
    return "\n".join([*lines, ""])


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        pairs = (
            f"{key if key.isascii() and key.isidentifier() else _toml(key)} = {_toml(value[key])}" for key in value
        )
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
