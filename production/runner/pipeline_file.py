"""Read and write pipeline files."""

import math
import sys
from pathlib import Path
from typing import Any

from ...core.toml.document import Dialect, Document, Schema
from ...core.toml.vocabulary import advised, table
from .model import Gate, Pipeline, Step

FORMAT = 1

_LARGEST = sys.float_info.max
_NAME = advised("string", "Write some text in quotes for $name.", pattern=r"^(?![^\0]*\0)\s*\S")
_TEXT = advised("string", '$name must hold text in quotes, such as "7".', pattern=r"^[^\0]*\Z")
_PATHS = advised("array", '$name must be a list of paths, such as ["model.glb"].', items=_NAME)
_OPTIONS = advised("object", "options must be a table, such as { size = 2 }.")


def _limits(key: str) -> Schema:
    advice = f"{key} must be a table of numbers, such as {{ triangles = 20000 }}."
    finite = advised("number", advice, minimum=-_LARGEST, maximum=_LARGEST)
    return advised("object", advice, additionalProperties=finite)


def _above_zero(kind: str, what: str) -> Schema:
    return advised(kind, f"$name must be {what} above 0.", minimum=math.ulp(0), maximum=_LARGEST)


_GATE = table(
    "A measurement of an output.",
    {"kind": {**_NAME, "description": "A gate needs a kind."}},
    {"file": _NAME, "min": _limits("min"), "max": _limits("max"), "options": _OPTIONS},
)
_NO_SHELL = 'command must be a list of arguments in quotes, such as ["tool", "in.glb"]; there is no shell.'
_STEP = table(
    "A command or a builtin.",
    {"name": {**_NAME, "description": "A step needs a name."}},
    {
        "command": advised("array", _NO_SHELL, items=_TEXT),
        "builtin": _NAME,
        "options": _OPTIONS,
        "inputs": _PATHS,
        "outputs": _PATHS,
        "gate": advised("array", "gate must be [[step.gate]] tables.", items=_GATE),
        "ok_exit": advised("array", "ok_exit must be a list such as [0, 4].", items={"type": "integer"}, minItems=1),
        "env": advised("object", 'env must be a table of text, such as { SEED = "7" }.', additionalProperties=_TEXT),
        "time_limit": _above_zero("number", "a number of seconds"),
        "memory_limit_mb": _above_zero("number", "a number of megabytes"),
        "threads": _above_zero("integer", "a whole number"),
    },
)
_START = f"It must start with the line `format = {FORMAT}`. For a later format, update Stagecheck."
_PIPELINE = table(
    "A pipeline.",
    {
        "format": advised("integer", _START, minimum=FORMAT, maximum=FORMAT),
        "step": advised("array", "It has no steps; start each with the line [[step]].", items=_STEP, minItems=1),
    },
)
_DIALECT = Dialect(exact=True, hint='; did you mean "{}"?', most_mb=16)


def load(path: Path) -> Pipeline:
    """Read a pipeline file. Raises `BadInput` that names every unknown key and ill-formed value, with its line."""
    steps = Document(path, _PIPELINE, dialect=_DIALECT).finish()["step"]
    return Pipeline(path.absolute().parent, path.stem, tuple(_step(**each) for each in steps))


def _step(**keys: Any) -> Step:
    gates = [Gate(minimum=each.pop("min", {}), maximum=each.pop("max", {}), **each) for each in keys.pop("gate", ())]
    keys = {key: tuple(value) if isinstance(value, list) else value for key, value in keys.items()}
    return Step(**keys, gates=tuple(gates))


def dumps(pipeline: Pipeline) -> str:
    """The text of a file that `load` reads back as the same steps."""
    import tomlkit

    from ...core.toml.writing import inline

    steps, usual = [], vars(Step(""))
    for step in pipeline.steps:
        own = {key: inline(value) for key, value in vars(step).items() if key != "gates" and value != usual[key]}
        gates = [zip(_GATE["properties"], vars(gate).values(), strict=True) for gate in step.gates]
        tables = [{key: inline(value) for key, value in gate if value} for gate in gates]
        steps.append({**own, "gate": tables} if tables else own)
    return tomlkit.dumps({"format": FORMAT, "step": steps})
